#include "memory/kernels.h"

#include "core/error.h"
#include "core/lock.h"

#include <stdlib.h>

typedef struct cached_kernel {
    hash key;
    device_kernel *kernel;
    struct cached_kernel *next;
} cached_kernel;

void kernel_cache_init(kernel_cache *cache)
{
    pthread_mutex_init(&cache->lock, NULL);
}

void kernel_cache_free(kernel_cache *cache, device *owner)
{
    for (int bucket = 0; bucket < KERNEL_BUCKETS; bucket++) {
        for (cached_kernel *entry = cache->buckets[bucket], *next; entry; entry = next) {
            next = entry->next;
            owner->functions->free_kernel(owner, entry->kernel);
            free(entry);
        }
    }
    pthread_mutex_destroy(&cache->lock);
}

device_kernel *kernel_cache_find(kernel_cache *cache, hash key)
{
    lock_take(&cache->lock);
    const cached_kernel *entry = cache->buckets[key.low % KERNEL_BUCKETS];
    while (entry && !hash_equal(entry->key, key))
        entry = entry->next;
    lock_release(&cache->lock);
    return entry ? entry->kernel : NULL;
}

/* The lock is not held while compiling, so other threads go on launching. Two that want the same
 * new kernel both compile it, which is harmless. */
vxg_status kernel_cache_compile(kernel_cache *cache, device *owner, hash key, const char *source,
                                const char *entry_name, device_kernel **kernel)
{
    cached_kernel *entry = malloc(sizeof *entry);
    if (!entry)
        return error_no_memory();
    vxg_status status = owner->functions->compile(owner, source, entry_name, kernel);
    if (status != VXG_OK) {
        free(entry);
        return status;
    }
    lock_take(&cache->lock);
    cached_kernel **bucket = &cache->buckets[key.low % KERNEL_BUCKETS];
    *entry = (cached_kernel){key, *kernel, *bucket};
    *bucket = entry;
    lock_release(&cache->lock);
    return VXG_OK;
}
