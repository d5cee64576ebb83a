#include "memory/pool.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/machine.h"
#include "core/region.h"
#include "memory/recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OLDEST_AGE = 4 };

static vxg_counter held_on(side where)
{
    return where == ON_DEVICE ? VXG_DEVICE_BYTES : VXG_HOST_BYTES;
}

static void note_peak(queue *taker, side where)
{
    vxg_context *context = taker->context;
    vxg_counter peak = where == ON_DEVICE ? VXG_PEAK_DEVICE_BYTES : VXG_PEAK_HOST_BYTES;
    int64_t now = context->counters[held_on(where)];
    int64_t highest = context->counters[peak];
    while (highest < now && !atomic_compare_exchange_weak(&context->counters[peak], &highest, now))
        ;
    if (taker->counters[peak] < now)
        taker->counters[peak] = now;
}

static vxg_status allocate_on_host(size_t bytes, void **memory)
{
    if (!(*memory = machine_allocate(bytes)))
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory: %zu bytes are not to be had", bytes);
    return VXG_OK;
}

/* Under a limit the pages go back to the system, since malloc would keep them. */
static void free_on_host(const vxg_context *context, char *memory, size_t bytes)
{
    size_t page = (size_t)getpagesize(), skipped = -(uintptr_t)memory % page;
    if (context->limit[ON_HOST] && bytes >= skipped + page)
        madvise(memory + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
    free(memory);
}

static size_t guard_bytes_of(const vxg_context *context, const recipe *wanted)
{
    return context->checks && !wanted->make ? GUARD_BYTES : 0;
}

static vxg_status allocate(vxg_context *context, const recipe *wanted, void **memory)
{
    if (wanted->make)
        return wanted->make(context->device, wanted->details, memory);
    size_t room = wanted->bytes + 2 * guard_bytes_of(context, wanted);
    if (wanted->side == ON_HOST)
        return allocate_on_host(room, memory);
    return context->device->functions->allocate(context->device, room, memory);
}

vxg_status block_wait_for_others(block *used, const vxg_context *context)
{
    if (used->was_exported)
        TRY(context_wait_for_others(context));
    used->was_exported = false;
    return VXG_OK;
}

static void release_all(vxg_context *context, block *list)
{
    for (block *next; list; list = next) {
        next = list->next;
        block_wait_for_others(list, context);
        fence_wait(list->user);
        fence_set(&list->user, NULL);
        fence_set(&list->filler, NULL);
        void *start = (char *)list->memory - list->guard_bytes;
        if (list->release)
            list->release(context->device, list->memory);
        else if (list->side == ON_HOST)
            free_on_host(context, start, list->bytes);
        else
            context->device->functions->release(context->device, start);
        context->counters[held_on(list->side)] -= (int64_t)list->bytes;
        free(list);
    }
}

static bool is_available(const block *idle, const queue *taker)
{
    if (idle->queue_id == taker->id)
        return true;
    for (const queue *other = taker->context->queues; other; other = other->next)
        if (other->id == idle->queue_id)
            return false;
    return true;
}

static bool has_served(const block *idle, const queue *taker)
{
    return idle->queue_id == taker->id && idle->passing_in == taker->round;
}

/* A larger block must have served in this update. The next update then has the same choices as this
 * one, and finds an unused block of the right size wherever this one allocates. */
static bool fits(const block *idle, const queue *taker, const recipe *wanted)
{
    bool is_roomy = taker->takes_larger_blocks && has_served(idle, taker) && !wanted->make &&
                    !idle->guard_bytes && idle->bytes > wanted->bytes &&
                    idle->bytes / 2 <= wanted->bytes;
    return idle->side == wanted->side && (idle->bytes == wanted->bytes || is_roomy) &&
           idle->guard_bytes == guard_bytes_of(taker->context, wanted) &&
           hash_equal(idle->key, wanted->key) &&
           (idle->purpose == wanted->purpose || idle->queue_id != taker->id);
}

/* The stream's order protects a device block that this queue's own work still uses. */
static bool is_ready(const block *idle, const queue *taker)
{
    return !fence_is_open(idle->user) ||
           (idle->side == ON_DEVICE && fence_precedes(idle->user, taker->fence));
}

/* For an idle block that detached work, or the consumer of an export, may still use. */
static vxg_status make_ready(block *taken, queue *taker)
{
    device *owner = taker->context->device;
    if (taken->was_exported && taker->loan.is_active && owner->functions->follow_all) {
        TRY(owner->functions->follow_all(owner, taker->stream));
        taken->was_exported = false;
    }
    TRY(block_wait_for_others(taken, taker->context));
    return is_ready(taken, taker) ? VXG_OK : fence_wait(taken->user);
}

enum { UNSUITED = -1, BEST_SUITED = 2 };

/* A block is best used as it was before: a new frame so takes the place of the last one. */
static int suitability(const block *idle, const queue *taker, bool is_lasting)
{
    if (is_lasting)
        return has_served(idle, taker) ? UNSUITED : idle->passing_in < 0 ? BEST_SUITED : 0;
    return has_served(idle, taker) ? BEST_SUITED : idle->passing_in >= 0;
}

/* The smallest is best. Of equal blocks, the host takes the last that was given back, which may be
 * in a cache. A device takes the lowest, so that the same work gets the same addresses, and can be
 * replayed. */
static bool is_better(const block *idle, const block *best)
{
    if (idle->bytes != best->bytes)
        return idle->bytes < best->bytes;
    return idle->side == ON_DEVICE && (uintptr_t)idle->memory < (uintptr_t)best->memory;
}

static block *take_idle(queue *taker, const recipe *wanted)
{
    vxg_context *context = taker->context;
    lock_take(&context->lock);
    block **best = NULL;
    int highest = UNSUITED;
    for (block **link = &context->idle; *link; link = &(*link)->next) {
        const block *idle = *link;
        if (!fits(idle, taker, wanted) || !is_available(idle, taker) ||
            !(is_ready(idle, taker) || fence_is_detached(idle->user)))
            continue;
        int suits = suitability(idle, taker, wanted->is_lasting);
        if (suits > highest || (best && suits == highest && is_better(idle, *best))) {
            best = link;
            highest = suits;
        }
        if (highest == BEST_SUITED && wanted->side == ON_HOST && (*best)->bytes == wanted->bytes)
            break;
    }
    block *found = best ? *best : NULL;
    if (found)
        *best = found->next;
    lock_release(&context->lock);
    return found;
}

/* Returns whether there was anything to free. */
static bool release_idle(vxg_context *context)
{
    lock_take(&context->lock);
    block *idle = context->idle;
    context->idle = NULL;
    lock_release(&context->lock);
    bool any = idle != NULL;
    release_all(context, idle);
    return any;
}

static int64_t idle_bytes(vxg_context *context, side where)
{
    int64_t bytes = 0;
    lock_take(&context->lock);
    for (const block *idle = context->idle; idle; idle = idle->next)
        bytes += idle->side == where ? (int64_t)idle->bytes : 0;
    lock_release(&context->lock);
    return bytes;
}

/* Of what `ulimit` allows, a quarter stays for stacks, libraries and malloc's slack. */
int64_t pool_limit(const vxg_context *context, side where)
{
    int64_t chosen = context->limit[where];
    int64_t mappable = where == ON_HOST ? machine_mappable_bytes() : INT64_MAX;
    if (mappable == INT64_MAX)
        return chosen;
    int64_t allowed = (context->counters[VXG_HOST_BYTES] / 4 + mappable / 4) * 3;
    return max_i64(min_i64(allowed, chosen ? chosen : machine_memory()), 1);
}

/* Codecs keep their buffers outside the pool, so a limit bounds those separately. */
task_budget pool_codec_budget(const vxg_context *context)
{
    return (task_budget){context->threads, divide_up(pool_limit(context, ON_HOST), 8)};
}

/* Counts the bytes as held, if the limit allows that once idle blocks have made way. */
static vxg_status reserve(queue *taker, side where, int64_t bytes)
{
    vxg_context *context = taker->context;
    _Atomic int64_t *counter = &context->counters[held_on(where)];
    for (;;) {
        int64_t limit = pool_limit(context, where), held = *counter;
        if (bytes <= (limit ? limit : INT64_MAX) - held || bytes == 0) {
            if (atomic_compare_exchange_weak(counter, &held, held + bytes))
                return VXG_OK;
            continue;
        }
        int64_t idle = idle_bytes(context, where), room = max_i64(limit - held + idle, 0);
        if (bytes > room)
            return queue_run_short(taker, where,
                                   vxg_fail(VXG_ERROR_MEMORY,
                                            "out of %s memory: it needs %" PRId64
                                            " more bytes, and the limit leaves %" PRId64,
                                            side_name(where), bytes, room));
        pool_shed(context, where, room - bytes);
    }
}

static vxg_status allocate_within_limit(queue *taker, const recipe *wanted, void **memory)
{
    vxg_context *context = taker->context;
    int64_t bytes = (int64_t)wanted->bytes;
    TRY(reserve(taker, wanted->side, bytes));
    vxg_status status = allocate(context, wanted, memory);
    if (status == VXG_ERROR_MEMORY && release_idle(context))
        status = allocate(context, wanted, memory);
    if (status == VXG_OK)
        return VXG_OK;
    context->counters[held_on(wanted->side)] -= bytes;
    /* A real card may refuse what seems to fit: its free memory is in pieces, or others took it.
     * When sim or the host does, that is a fault. */
    bool is_card = wanted->side == ON_DEVICE && !context->device->functions->simulate;
    bool is_full =
        status == VXG_ERROR_MEMORY && (pool_room(context, wanted->side) < bytes || is_card);
    return is_full ? queue_run_short(taker, wanted->side, status) : status;
}

static vxg_status take_new(queue *taker, const recipe *wanted, block **taken)
{
    block *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return error_no_memory();
    vxg_status status = allocate_within_limit(taker, wanted, &fresh->memory);
    if (status != VXG_OK) {
        free(fresh);
        return status;
    }
    fresh->guard_bytes = guard_bytes_of(taker->context, wanted);
    fresh->memory = (char *)fresh->memory + fresh->guard_bytes;
    fresh->bytes = wanted->bytes;
    fresh->side = wanted->side;
    fresh->key = wanted->key;
    fresh->release = wanted->release;
    vxg_counter allocations =
        fresh->side == ON_DEVICE ? VXG_DEVICE_ALLOCATIONS : VXG_HOST_ALLOCATIONS;
    queue_count(taker, wanted->make && !wanted->bytes ? VXG_FFT_PLANS : allocations, 1);
    note_peak(taker, fresh->side);
    taker->has_allocated = true;
    *taken = fresh;
    return VXG_OK;
}

vxg_status pool_take(queue *taker, side where, size_t bytes, block **taken)
{
    return pool_take_object(taker, &(recipe){.side = where, .bytes = bytes}, taken);
}

vxg_status pool_take_object(queue *taker, const recipe *wanted, block **taken)
{
    side where = wanted->side;
    if (where == ON_DEVICE) {
        TRY(queue_prepare(taker));
        TRY(queue_flush_replays(taker));
    }
    device *owner = taker->context->device;
    block *found = take_idle(taker, wanted);
    vxg_status waited = found ? make_ready(found, taker) : VXG_OK;
    if (waited != VXG_OK) {
        pool_give(taker->context, found);
        return waited;
    }
    if (!found)
        TRY(take_new(taker, wanted, &found));
    else if (where == ON_DEVICE && !wanted->make && owner->functions->poison)
        owner->functions->poison(owner, queue_stream(taker), found->memory, wanted->bytes);
    fence_set(&found->user, where == ON_DEVICE ? taker->fence : NULL);
    found->queue_id = taker->id;
    found->purpose = wanted->purpose;
    found->passing_in = wanted->is_lasting ? -1 : taker->round;
    found->age = 0;
    found->next = NULL;
    recording_add_block(taker->recording, found);
    *taken = found;
    return VXG_OK;
}

block *pool_take_again(queue *taker, const void *memory, size_t bytes)
{
    vxg_context *context = taker->context;
    lock_take(&context->lock);
    block **link = &context->idle;
    while (*link && ((*link)->memory != memory || (*link)->side != ON_DEVICE))
        link = &(*link)->next;
    block *found = *link;
    bool is_free = found && found->queue_id == taker->id && is_ready(found, taker) &&
                   fits(found, taker, &(recipe){.side = ON_DEVICE, .bytes = bytes});
    if (is_free)
        *link = found->next;
    lock_release(&context->lock);
    if (!is_free)
        return NULL;
    if (make_ready(found, taker) != VXG_OK) {
        pool_give(context, found);
        return NULL;
    }
    fence_set(&found->user, taker->fence);
    if (found->passing_in >= 0)
        found->passing_in = taker->round;
    found->age = 0;
    found->next = NULL;
    return found;
}

void pool_give(vxg_context *context, block *given)
{
    fence_set(&given->writer, NULL);
    lock_take(&context->lock);
    bool wanted = !context->freed || context->queues;
    if (wanted) {
        given->next = context->idle;
        context->idle = given;
    }
    lock_release(&context->lock);
    if (!wanted)
        release_all(context, given);
}

int64_t pool_room(vxg_context *context, side where)
{
    device *owner = context->device;
    int64_t held = context->counters[held_on(where)], limit = pool_limit(context, where),
            capacity = 0;
    if (where == ON_HOST)
        capacity = machine_memory();
    else if (context_uses_device(context))
        capacity = held + (int64_t)owner->functions->room(owner);
    /* The host may swap, so there a limit is believed. */
    if (limit && (where == ON_HOST || limit < capacity))
        capacity = limit;
    context->capacity[where] = capacity;
    return max_i64(capacity - held + idle_bytes(context, where), 0);
}

bool pool_could_hold(vxg_context *context, side where, double bytes)
{
    const double fits_any_machine = 1 << 28;
    int64_t limit = pool_limit(context, where);
    if (bytes <= fits_any_machine || (limit && bytes > (double)limit))
        return !limit || bytes <= (double)limit;
    if (bytes > (double)context->capacity[where])
        pool_room(context, where);
    return bytes <= (double)context->capacity[where];
}

bool pool_has_ample_room(const vxg_context *context, side where, double bytes)
{
    return bytes <= (double)(context->capacity[where] - context->counters[held_on(where)]);
}

bool pool_has_room(vxg_context *context, side where, double bytes)
{
    return pool_has_ample_room(context, where, bytes - (double)idle_bytes(context, where)) ||
           bytes <= (double)pool_room(context, where);
}

void pool_shed(vxg_context *context, side where, int64_t most)
{
    block *old = NULL;
    lock_take(&context->lock);
    for (block **link = &context->idle; *link;) {
        block *idle = *link;
        if (idle->side == where && (int64_t)idle->bytes > most) {
            *link = idle->next;
            idle->next = old;
            old = idle;
        } else {
            most -= idle->side == where ? (int64_t)idle->bytes : 0;
            link = &idle->next;
        }
    }
    lock_release(&context->lock);
    release_all(context, old);
}

void pool_trim(vxg_context *context)
{
    release_idle(context);
}

void pool_age(queue *owner)
{
    vxg_context *context = owner->context;
    block *old = NULL;
    lock_take(&context->lock);
    for (block **link = &context->idle; *link;) {
        block *idle = *link;
        if (is_available(idle, owner) && ++idle->age > OLDEST_AGE) {
            *link = idle->next;
            idle->next = old;
            old = idle;
        } else {
            link = &idle->next;
        }
    }
    lock_release(&context->lock);
    release_all(context, old);
}
