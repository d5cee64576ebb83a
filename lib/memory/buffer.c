#include "memory/buffer.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/threads.h"
#include "memory/copies.h"

#include <stdlib.h>

uint64_t stamp_now(void)
{
    static _Atomic uint64_t clock;
    return atomic_fetch_add(&clock, 1) + 1;
}

/* ---- Life ---- */

buffer *buffer_new(size_t bytes, bool is_image)
{
    buffer *self = calloc(1, sizeof *self);
    if (!self) {
        error_no_memory();
        return NULL;
    }
    self->references = 1;
    self->contents = stamp_now();
    self->bytes = bytes;
    self->is_image = is_image;
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

buffer *buffer_wrap(vxg_context *context, void *memory, size_t bytes, vxg_release *release,
                    void *user)
{
    buffer *self = buffer_new(bytes, true);
    if (!self)
        return NULL;
    copy *home = context ? copy_add_on_device(self, context) : &self->host;
    if (!home) {
        buffer_unref(self);
        return NULL;
    }
    self->wrapped = (block){.memory = memory, .bytes = bytes};
    self->is_unmapped = !memory;
    home->block = &self->wrapped;
    home->current = home->lent = true;
    self->home = self->edited = home;
    self->release = release;
    self->release_user = user;
    return self;
}

void buffer_make_lasting(buffer *self)
{
    self->is_lasting = true;
}

vxg_status buffer_adopt(buffer *self, queue *user, block *filled)
{
    copy *added = copy_add_on_device(self, user->context);
    if (!added)
        return VXG_ERROR_MEMORY;
    added->block = filled;
    added->current = true;
    block_note_use(filled, user->fence, true);
    return VXG_OK;
}

void buffer_make_read_only(buffer *self)
{
    self->is_read_only = true;
}

void buffer_allow_late_release(buffer *self)
{
    self->may_release_late = true;
}

void buffer_release_in_order(buffer *self)
{
    self->is_released_in_order = true;
}

buffer *buffer_ref(buffer *self)
{
    atomic_fetch_add(&self->references, 1);
    return self;
}

static void unlock_host(buffer *self)
{
    vxg_context *context = self->locked_for;
    if (!context)
        return;
    fence_wait(self->host.block->user);
    if (self->must_unlock)
        context->device->functions->unlock(context->device, self->host.block->memory);
    self->locked_for = NULL;
    context_unref(context);
}

static void release_wrapped(buffer *self)
{
    if (!self->is_released_in_order || !fence_is_detached(self->wrapped.user))
        fence_wait(self->wrapped.user);
    block_note_use(&self->wrapped, NULL, true);
    if (self->wrapped.was_exported) {
        vxg_context *context = self->home->context;
        if (self->may_release_late &&
            context_postpone_release(context, self->release, self->release_user))
            return;
        context_wait_for_others(context);
    }
    if (self->release)
        self->release(self->release_user);
}

void buffer_unref(buffer *self)
{
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    unlock_host(self);
    release_wrapped(self);
    for (copy *one = &self->host, *next; one; one = next) {
        next = one->next;
        if (one->block && one != self->home)
            pool_give(one->context, one->block);
        context_unref(one->context);
        if (one != &self->host)
            free(one);
    }
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* ---- Questions ---- */

size_t buffer_bytes(const buffer *self)
{
    return self->bytes;
}

uintptr_t buffer_wrapped_address(const buffer *self)
{
    return (uintptr_t)self->wrapped.memory;
}

bool buffer_is_result(const buffer *self)
{
    return !self->home;
}

bool buffer_is_spare(const buffer *self)
{
    return !self->home && self->references == 1;
}

uint64_t buffer_stamp(const buffer *self)
{
    return self->stamp;
}

uint64_t buffer_contents(const buffer *self)
{
    return self->contents;
}

bool buffer_is_valid_on(buffer *self, const vxg_context *context)
{
    lock_take(&self->lock);
    bool valid = copy_is_valid(copy_find(self, context));
    lock_release(&self->lock);
    return valid;
}

const void *buffer_address_on(buffer *self, const vxg_context *context)
{
    lock_take(&self->lock);
    const copy *one = copy_find(self, context);
    const void *memory = copy_is_valid(one) ? one->block->memory : NULL;
    lock_release(&self->lock);
    return memory;
}

bool buffer_has_memory_on(buffer *self, const vxg_context *context)
{
    lock_take(&self->lock);
    const copy *one = copy_find(self, context);
    bool has_memory = one && one->block;
    lock_release(&self->lock);
    return has_memory;
}

bool buffer_is_guarded(buffer *self, const vxg_context *context)
{
    lock_take(&self->lock);
    const copy *one = copy_find(self, context);
    bool guarded = one && one->block && one->block->guard_bytes > 0;
    lock_release(&self->lock);
    return guarded;
}

bool buffer_is_lost(buffer *self)
{
    lock_take(&self->lock);
    bool lost = !copy_find_valid(self);
    lock_release(&self->lock);
    return lost;
}

vxg_context *buffer_home(const buffer *self)
{
    const copy *exported = self->exported, *home = exported ? exported : self->home;
    return home && home != &self->host ? home->context : NULL;
}

bool buffer_is_locked(const buffer *self, const vxg_context *context)
{
    return self->locked_for == context;
}

/* ---- Access ---- */

static vxg_status acquire_memory(buffer *self, queue *user, side where, intent purpose, size_t end,
                                 void **memory)
{
    copy *one = NULL;
    lock_take(&self->lock);
    vxg_status status = copy_acquire(self, user, where, purpose, end, &one);
    if (one)
        *memory = one->block->memory;
    lock_release(&self->lock);
    return status;
}

vxg_status buffer_acquire(buffer *self, queue *user, side where, intent purpose, void **memory)
{
    return acquire_memory(self, user, where, purpose, self->bytes, memory);
}

vxg_status buffer_read_start(buffer *self, queue *user, side where, size_t bytes, void **memory)
{
    return acquire_memory(self, user, where, TO_READ, bytes, memory);
}

/* The exported copy is stale only after a hook has edited another, which is newer then. */
static bool take_export_as_changed(buffer *self)
{
    if (!copy_is_valid(self->exported))
        return false;
    copy_make_sole_valid(self, self->exported);
    self->stamp = stamp_now();
    return true;
}

static vxg_status notice_exports(buffer *self)
{
    return take_export_as_changed(self) ? context_wait_for_others(buffer_home(self)) : VXG_OK;
}

/* Other copies become stale only once nothing can fail any more. */
static vxg_status lend(buffer *self, queue *user, intent purpose, void **memory)
{
    TRY(copy_check_mapped(self));
    side where = user ? ON_DEVICE : ON_HOST;
    copy *one = copy_find(self, user ? user->context : NULL);
    TRY(copy_check_intent(self, purpose));
    if (purpose != TO_READ && self->exported && one != self->exported)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the image cannot be changed here while a writable export of it lives on "
                        "%s",
                        buffer_home(self) ? "a device" : "the host");
    TRY(notice_exports(self));
    TRY(copy_wait_for_others(self));
    if (copy_is_valid(one) && fence_is_detached(one->block->writer))
        TRY(fence_wait(one->block->writer)); /* which needs no stream of the queue's */
    bool ready = copy_is_valid(one) && !fence_is_open(one->block->writer);
    if (!ready)
        TRY(copy_acquire(self, user, where, TO_READ, self->bytes, &one));
    if (user)
        TRY(queue_wait(user));
    if (purpose != TO_READ) {
        TRY(fence_wait(one->block->user));
        block_note_use(one->block, NULL, true);
        copy_make_sole_valid(self, one);
        self->stamp = stamp_now();
    }
    if (purpose != TO_READ || one == self->home)
        self->edited = one;
    one->lent = true;
    *memory = one->block->memory;
    return VXG_OK;
}

static vxg_status lend_to_caller(buffer *self, vxg_context *context, intent purpose, bool exports,
                                 void **memory)
{
    fork_block(); /* a child's list of queues must not lead into another thread's stack */
    queue own;
    if (context)
        queue_open(&own, context);
    lock_take(&self->lock);
    vxg_status status = lend(self, context ? &own : NULL, purpose, memory);
    if (status == VXG_OK && exports) {
        self->exported = copy_find(self, context);
        self->exports++;
    }
    lock_release(&self->lock);
    if (context)
        queue_close(&own);
    fork_unblock();
    return status;
}

vxg_status buffer_lend(buffer *self, vxg_context *context, intent purpose, void **memory)
{
    return lend_to_caller(self, context, purpose, false, memory);
}

vxg_status buffer_lend_in_stream(buffer *self, vxg_context *context, void *stream, void **memory)
{
    lock_take(&self->lock);
    copy *one = copy_find(self, context);
    bool is_on_its_way = context && !self->home && !self->exported && copy_is_valid(one) &&
                         fence_is_detached(one->block->writer);
    if (is_on_its_way) {
        one->lent = true;
        *memory = one->block->memory;
    }
    lock_release(&self->lock);
    /* Other code has no way into the streams of sim. */
    return is_on_its_way && context->device->functions->order_streams
               ? context_order_streams(context, NULL, stream)
               : buffer_lend(self, context, TO_READ, memory);
}

vxg_status buffer_wait(buffer *self)
{
    vxg_status status = VXG_OK;
    lock_take(&self->lock);
    for (const copy *one = &self->host; one && status == VXG_OK; one = one->next)
        if (one->current)
            status = fence_wait(one->block->writer);
    lock_release(&self->lock);
    return status;
}

vxg_status buffer_begin_export(buffer *self, vxg_context *context, void **memory)
{
    return lend_to_caller(self, context, TO_EDIT, true, memory);
}

/* Wrapped memory gets what was written elsewhere. If that fails, it stays stale until it is read.
 */
void buffer_end_export(buffer *self, const vxg_context *context, bool was_writable)
{
    lock_take(&self->lock);
    if (context)
        copy_find(self, context)->block->was_exported = true;
    if (was_writable)
        take_export_as_changed(self);
    bool is_last = was_writable && --self->exports == 0;
    if (is_last) {
        self->exported = NULL;
        if (copy_is_valid(self->home))
            self->edited = self->home;
    }
    bool is_home_stale = is_last && self->home && !copy_is_valid(self->home);
    lock_release(&self->lock);
    void *memory = NULL;
    if (is_home_stale)
        buffer_lend(self, buffer_home(self), TO_READ, &memory);
}

vxg_status buffer_notice_exports(buffer *self)
{
    if (!self->exported)
        return VXG_OK;
    lock_take(&self->lock);
    vxg_status status = notice_exports(self);
    lock_release(&self->lock);
    return status;
}

vxg_status buffer_edit(buffer *self, queue *user, side where, void **memory)
{
    TRY(buffer_notice_exports(self));
    TRY(buffer_acquire(self, user, where, TO_EDIT, memory));
    self->stamp = stamp_now();
    return VXG_OK;
}

vxg_status buffer_modified(buffer *self)
{
    lock_take(&self->lock);
    copy *edited = self->exported ? self->exported : self->edited;
    if (edited) {
        fence_set(&edited->block->writer, NULL);
        copy_make_sole_valid(self, edited);
        self->stamp = stamp_now();
    }
    lock_release(&self->lock);
    return edited ? VXG_OK
                  : vxg_fail(VXG_ERROR_ARGUMENT,
                             "the image is a filter's output: change it through vxg_image_edit");
}

static vxg_status lock_host(buffer *self, vxg_context *context)
{
    TRY(copy_check_mapped(self));
    if (self->locked_for)
        return VXG_OK;
    TRY(copy_wait_for_others(self));
    if (!self->host.block)
        TRY(copy_refresh_host(self, NULL));
    TRY(context->device->functions->lock(context->device, self->host.block->memory, self->bytes,
                                         &self->must_unlock));
    self->locked_for = context_ref(context);
    return VXG_OK;
}

vxg_status buffer_lock(buffer *self, vxg_context *context)
{
    lock_take(&self->lock);
    vxg_status status = lock_host(self, context);
    lock_release(&self->lock);
    return status;
}

void buffer_add_source(buffer *self)
{
    lock_take(&self->lock);
    self->sources++;
    lock_release(&self->lock);
}

void buffer_drop_source(buffer *self, const vxg_context *context)
{
    lock_take(&self->lock);
    copy *one = context ? copy_find(self, context) : NULL;
    bool spare = --self->sources == 0 && self->home == &self->host && copy_is_valid(&self->host);
    if (spare && one && one->block && !one->lent) {
        pool_give(one->context, one->block);
        one->block = NULL;
        one->current = false;
        one->filled = 0;
    }
    lock_release(&self->lock);
}

/* ---- Memory that comes and goes ---- */

void *buffer_owner(const buffer *self, vxg_release *release)
{
    return self->release == release ? self->release_user : NULL;
}

void buffer_map(buffer *self, void *memory)
{
    lock_take(&self->lock);
    self->wrapped.memory = memory;
    self->is_unmapped = false;
    self->edited = self->home;
    copy_make_sole_valid(self, self->home);
    self->stamp = stamp_now();
    lock_release(&self->lock);
}

vxg_status buffer_unmap(buffer *self)
{
    bool on_host = self->home == &self->host;
    vxg_context *home = on_host ? NULL : self->home->context;
    void *memory = NULL;
    vxg_status status = buffer_is_lost(self) ? VXG_OK : buffer_lend(self, home, TO_READ, &memory);
    lock_take(&self->lock);
    if (on_host)
        unlock_host(self);
    fence_wait(self->wrapped.user);
    block_note_use(&self->wrapped, NULL, true);
    self->wrapped.memory = NULL;
    self->is_unmapped = true;
    lock_release(&self->lock);
    return status;
}

/* ---- Bound outputs ---- */

vxg_status buffer_acquire_home(buffer *self, queue *user, size_t bytes, void **memory)
{
    TRY(buffer_notice_exports(self));
    intent purpose = bytes == self->bytes || buffer_is_lost(self) ? TO_WRITE : TO_EDIT;
    self->stamp = stamp_now();
    return buffer_acquire(self, user, buffer_home(self) ? ON_DEVICE : ON_HOST, purpose, memory);
}

vxg_status buffer_deliver(buffer *to, size_t to_offset, buffer *from, size_t from_offset,
                          size_t bytes, queue *user)
{
    void *memory = NULL;
    TRY(buffer_acquire_home(to, user, bytes, &memory));
    return buffer_copy_into(to, buffer_home(to) ? ON_DEVICE : ON_HOST, (char *)memory + to_offset,
                            from, from_offset, bytes, user);
}

vxg_status buffer_copy_into(buffer *to, side destination, void *target, buffer *from,
                            size_t from_offset, size_t bytes, queue *user)
{
    device *owner = user->context->device;
    bool on_device = owner && buffer_is_valid_on(from, user->context);
    bool from_host = !on_device || (destination == ON_HOST && buffer_is_valid_on(from, NULL));
    void *source_memory = NULL;
    TRY(buffer_acquire(from, user, from_host ? ON_HOST : ON_DEVICE, TO_READ, &source_memory));
    const char *source = (const char *)source_memory + from_offset;

    if (from_host && destination == ON_HOST) {
        threads_copy(user->context->threads, target, source, bytes);
        return VXG_OK;
    }
    TRY(queue_flush(user));
    if (!from_host && destination == ON_DEVICE)
        return fence_check(user->fence,
                           owner->functions->copy(owner, user->stream, target, source, bytes));
    buffer *host_side = from_host ? from : to;
    lock_take(&host_side->lock);
    vxg_status status = copy_transfer(host_side, user, destination, target, source, bytes);
    lock_release(&host_side->lock);
    return status;
}
