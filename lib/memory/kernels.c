#include "memory/kernels.h"

#include "core/lock.h"

#include <stdlib.h>
#include <string.h>

void kernel_cache_init(kernel_cache *cache)
{
    pthread_mutex_init(&cache->lock, NULL);
    pthread_mutex_init(&cache->loading, NULL);
    cache->most = MOST_KERNELS;
}

static void free_kernels(cached_kernel *list)
{
    for (cached_kernel *next; list; list = next) {
        next = list->next;
        compilation_free(&list->work);
        free(list);
    }
}

void kernel_cache_free(kernel_cache *cache)
{
    for (int bucket = 0; bucket < KERNEL_BUCKETS; bucket++)
        for (cached_kernel *one = cache->buckets[bucket]; one; one = one->next)
            compilation_unschedule(&one->work);
    for (int bucket = 0; bucket < KERNEL_BUCKETS; bucket++)
        free_kernels(cache->buckets[bucket]);
    pthread_mutex_destroy(&cache->lock);
    pthread_mutex_destroy(&cache->loading);
}

static bool has_failed(const cached_kernel *self)
{
    return self->work.state == COMPILED && !self->work.kernel;
}

cached_kernel *kernel_cache_find(kernel_cache *cache, hash key)
{
    lock_take(&cache->lock);
    cached_kernel *found = cache->buckets[key.low % KERNEL_BUCKETS];
    while (found && (!hash_equal(found->key, key) || has_failed(found)))
        found = found->next;
    if (found)
        cached_kernel_retain(found)->last_use = ++cache->clock;
    lock_release(&cache->lock);
    return found;
}

bool kernel_cache_has_failure(kernel_cache *cache, hash key)
{
    lock_take(&cache->lock);
    const cached_kernel *found = cache->buckets[key.low % KERNEL_BUCKETS];
    while (found && !(hash_equal(found->key, key) && has_failed(found)))
        found = found->next;
    lock_release(&cache->lock);
    return found;
}

static cached_kernel *take_oldest(kernel_cache *cache)
{
    cached_kernel **oldest = NULL;
    for (int bucket = 0; bucket < KERNEL_BUCKETS; bucket++)
        for (cached_kernel **link = &cache->buckets[bucket]; *link; link = &(*link)->next)
            if ((*link)->users == 0 && (*link)->work.state != COMPILING &&
                (!oldest || (*link)->last_use < (*oldest)->last_use))
                oldest = link;
    cached_kernel *taken = oldest ? *oldest : NULL;
    if (taken) {
        *oldest = taken->next;
        cache->count--;
    }
    return taken;
}

/* Several go at once, because a card must first finish any launch of them. */
static void make_room(kernel_cache *cache, device *owner)
{
    cached_kernel *dropped = NULL, *one;
    bool was_loaded = false;
    lock_take(&cache->lock);
    int kept = cache->count < cache->most ? cache->count : cache->most - 1 - cache->most / 64;
    while (cache->count > kept && (one = take_oldest(cache))) {
        was_loaded |= one->is_loaded;
        one->next = dropped;
        dropped = one;
    }
    lock_release(&cache->lock);
    if (was_loaded && owner->functions->wait_for_all)
        owner->functions->wait_for_all(owner); /* if it fails, so does the next launch */
    free_kernels(dropped);
}

/* Two threads that want the same new kernel may both add it, which is harmless. */
cached_kernel *kernel_cache_add(kernel_cache *cache, device *owner, hash key, uint64_t update,
                                const char *source, const char *entry)
{
    make_room(cache, owner);
    cached_kernel *added = malloc(sizeof *added);
    char *texts[] = {strdup(source), strdup(entry)};
    if (!added || !texts[0] || !texts[1]) {
        free(added);
        free(texts[0]);
        free(texts[1]);
        error_no_memory();
        return NULL;
    }
    *added = (cached_kernel){key, .update = update, .users = 1, .cache = cache};
    added->work = (compilation){owner, texts[0], .entry = texts[1]};
    lock_take(&cache->lock);
    cached_kernel **bucket = &cache->buckets[key.low % KERNEL_BUCKETS];
    added->number = added->last_use = ++cache->clock;
    added->next = *bucket;
    *bucket = added;
    cache->count++;
    lock_release(&cache->lock);
    return added;
}

cached_kernel *cached_kernel_retain(cached_kernel *self)
{
    self->users++;
    return self;
}

void cached_kernel_release(cached_kernel *self)
{
    if (self)
        self->users--;
}

bool cached_kernel_is_compiled(const cached_kernel *self)
{
    return self->work.state == COMPILED && self->work.kernel;
}

vxg_status cached_kernel_load(cached_kernel *self)
{
    if (self->is_loaded)
        return VXG_OK;
    TRY(compilation_finish(&self->work));
    device *owner = self->work.device;
    lock_take(&self->cache->loading);
    vxg_status status = self->is_loaded || !owner->functions->load
                            ? VXG_OK
                            : owner->functions->load(owner, self->work.kernel);
    self->is_loaded = status == VXG_OK;
    lock_release(&self->cache->loading);
    return status;
}
