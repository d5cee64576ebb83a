/* The kernels that a context has compiled or is compiling, found by a fingerprint of what they are
 * made from. Beyond a limit, those that have been unused for longest are dropped. */
#ifndef MEMORY_KERNELS_H
#define MEMORY_KERNELS_H

#include "core/hash.h"
#include "memory/compiler.h"

#include <pthread.h>
#include <stdatomic.h>

enum { KERNEL_BUCKETS = 256, MOST_KERNELS = 512 };

typedef struct cached_kernel {
    hash key;
    uint64_t number; /* unlike its address, never that of another */
    uint64_t update; /* that asked for it first */
    uint64_t last_use;
    atomic_int users;
    compilation work;
    atomic_bool is_loaded;
    struct kernel_cache *cache;
    struct cached_kernel *next;
} cached_kernel;

typedef struct kernel_cache {
    pthread_mutex_t lock, loading;
    int count, most;
    uint64_t clock;
    cached_kernel *buckets[KERNEL_BUCKETS];
} kernel_cache;

void kernel_cache_init(kernel_cache *cache);
void kernel_cache_free(kernel_cache *cache);

/* These two retain what they give. NULL if there is none, or if it has failed to compile. */
cached_kernel *kernel_cache_find(kernel_cache *cache, hash key);
/* Compiles nothing yet. NULL for want of memory. */
cached_kernel *kernel_cache_add(kernel_cache *cache, device *owner, hash key, uint64_t update,
                                const char *source, const char *entry);
bool kernel_cache_has_failure(kernel_cache *cache, hash key);

cached_kernel *cached_kernel_retain(cached_kernel *self);
/* Work that is queued on the device need not retain its kernel. Accepts NULL. */
void cached_kernel_release(cached_kernel *self);
bool cached_kernel_is_compiled(const cached_kernel *self);
/* Waits for the compiler, and readies `work.kernel` for launches. */
vxg_status cached_kernel_load(cached_kernel *self);

#endif
