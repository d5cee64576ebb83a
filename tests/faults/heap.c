/* The linker's --wrap sends the calls here. */
#include "faults/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void *__real_malloc(size_t bytes), *__wrap_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t bytes), *__wrap_realloc(void *old, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes);
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes);
char *__wrap_strdup(const char *string), *__wrap_strndup(const char *string, size_t most);
void __real_free(void *memory), __wrap_free(void *memory);

typedef struct record {
    uintptr_t inverted_address; /* so that a leak checker does not take it for a reference */
    size_t bytes;
    struct record *next;
} record;

enum { BUCKETS = 1021 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static record *buckets[BUCKETS];
static _Atomic int64_t live_bytes, calls, failing_call;

void heap_fail(int64_t number)
{
    calls = 0;
    failing_call = number;
}

bool heap_has_failed(void)
{
    return failing_call > 0 && calls >= failing_call;
}

int64_t heap_bytes(void)
{
    return live_bytes;
}

static bool is_refused(void)
{
    if (failing_call == 0 || ++calls != failing_call)
        return false;
    errno = ENOMEM;
    return true;
}

static void *remember(void *memory, size_t bytes)
{
    record *added = memory ? __real_malloc(sizeof *added) : NULL;
    if (!added)
        return memory;
    pthread_mutex_lock(&lock);
    record **bucket = &buckets[(uintptr_t)memory % BUCKETS];
    *added = (record){~(uintptr_t)memory, bytes, *bucket};
    *bucket = added;
    pthread_mutex_unlock(&lock);
    live_bytes += (int64_t)bytes;
    return memory;
}

/* Memory that another library allocated is not on record. */
static void forget(const void *memory)
{
    pthread_mutex_lock(&lock);
    record **link = &buckets[(uintptr_t)memory % BUCKETS];
    while (*link && (*link)->inverted_address != ~(uintptr_t)memory)
        link = &(*link)->next;
    record *found = *link;
    if (found) {
        *link = found->next;
        live_bytes -= (int64_t)found->bytes;
    }
    pthread_mutex_unlock(&lock);
    __real_free(found);
}

void *__wrap_malloc(size_t bytes)
{
    return is_refused() ? NULL : remember(__real_malloc(bytes), bytes);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : remember(__real_calloc(count, size), count * size);
}

void *__wrap_realloc(void *old, size_t bytes)
{
    if (is_refused())
        return NULL;
    forget(old);
    return remember(__real_realloc(old, bytes), bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return is_refused() ? NULL : remember(__real_aligned_alloc(alignment, bytes), bytes);
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    int error = is_refused() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    if (!error)
        remember(*memory, bytes);
    return error;
}

char *__wrap_strndup(const char *string, size_t most)
{
    size_t length = strnlen(string, most);
    char *copy = __wrap_calloc(length + 1, 1);
    return copy ? memcpy(copy, string, length) : NULL;
}

char *__wrap_strdup(const char *string)
{
    return __wrap_strndup(string, strlen(string));
}

void __wrap_free(void *memory)
{
    forget(memory);
    __real_free(memory);
}
