/* Watches the heap memory of this program's own code, which includes the library's. */
#ifndef TESTS_HEAP_H
#define TESTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* The Nth allocation from now fails, once. 0 means none. */
void heap_fail(int64_t number);
/* Whether that has happened. */
bool heap_has_failed(void);
/* Of the blocks that have not been freed. */
int64_t heap_bytes(void);

#endif
