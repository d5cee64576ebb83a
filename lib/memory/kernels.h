/* The kernels that a context has compiled, found by a fingerprint of what they were made from. */
#ifndef MEMORY_KERNELS_H
#define MEMORY_KERNELS_H

#include "core/hash.h"
#include "device/device.h"

#include <pthread.h>

enum { KERNEL_BUCKETS = 256 };

typedef struct kernel_cache {
    pthread_mutex_t lock;
    struct cached_kernel *buckets[KERNEL_BUCKETS];
} kernel_cache;

void kernel_cache_init(kernel_cache *cache);
void kernel_cache_free(kernel_cache *cache, device *owner);

/* NULL if there is none. */
device_kernel *kernel_cache_find(kernel_cache *cache, hash key);
vxg_status kernel_cache_compile(kernel_cache *cache, device *owner, hash key, const char *source,
                                const char *entry, device_kernel **kernel);

#endif
