#ifndef TESTS_BENCH_BODIES_H
#define TESTS_BENCH_BODIES_H

#include <stdbool.h>

/* Registers the filters whose names start with body_. */
bool register_bodies(void);

#endif
