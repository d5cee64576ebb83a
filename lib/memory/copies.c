#include "memory/copies.h"

#include "core/error.h"
#include "memory/recording.h"

#include <stdlib.h>

vxg_status copy_check_mapped(const buffer *self)
{
    if (self->is_unmapped)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the image is not mapped: call vxg_opengl_map first");
    return VXG_OK;
}

bool copy_is_valid(const copy *one)
{
    return one && one->current && !fence_has_failed(one->block->writer);
}

copy *copy_find(buffer *self, const vxg_context *context)
{
    if (!context)
        return &self->host;
    copy *found = self->host.next;
    while (found && found->context != context)
        found = found->next;
    return found;
}

copy *copy_find_valid(buffer *self)
{
    copy *found = &self->host;
    while (found && !copy_is_valid(found))
        found = found->next;
    return found;
}

copy *copy_add_on_device(buffer *self, vxg_context *context)
{
    copy *added = malloc(sizeof *added);
    if (!added) {
        error_no_memory();
        return NULL;
    }
    *added = (copy){.context = context_ref(context), .next = self->host.next};
    self->host.next = added;
    return added;
}

void copy_make_sole_valid(buffer *self, copy *kept)
{
    self->contents = stamp_now();
    for (copy *one = &self->host; one; one = one->next) {
        one->current = one == kept;
        one->filled = 0;
    }
}

vxg_status copy_check_intent(const buffer *self, intent purpose)
{
    if (purpose != TO_READ && self->is_read_only)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the image's memory is read-only");
    return VXG_OK;
}

vxg_status copy_wait_for_others(buffer *self)
{
    for (copy *one = self->host.next; one; one = one->next)
        if (one->block && context_uses_device(one->context))
            TRY(block_wait_for_others(one->block, one->context));
    return VXG_OK;
}

static vxg_status give_memory(const buffer *self, copy *one, queue *user)
{
    if (one->block)
        return VXG_OK;
    recipe wanted = {.side = one == &self->host ? ON_HOST : ON_DEVICE, .bytes = self->bytes};
    wanted.is_lasting = self->home || self->sources > 0 || self->is_lasting;
    TRY(pool_take_object(user, &wanted, &one->block));
    if (!one->context)
        one->context = context_ref(user->context);
    return VXG_OK;
}

/* Work on the device need not wait for earlier work in its own stream. */
static vxg_status wait_for(fence *work, const queue *user, side where)
{
    return where == ON_DEVICE && fence_precedes(work, user->fence) ? VXG_OK : fence_wait(work);
}

void block_note_use(block *used, fence *work, bool writes)
{
    if (work || writes)
        fence_set(&used->user, work);
    if (writes)
        fence_set(&used->writer, work);
}

/* ---- Transfers. `host_side` is the buffer whose host copy takes part. ---- */

vxg_status copy_transfer(buffer *host_side, queue *user, side destination, void *to,
                         const void *from, size_t bytes)
{
    device *owner = user->context->device;
    bool locked = buffer_is_locked(host_side, user->context), up = destination == ON_DEVICE;
    TRY(queue_prepare(user));
    TRY(queue_flush(user));
    if (locked)
        block_note_use(host_side->host.block, user->fence, !up);
    vxg_status status = (up ? owner->functions->upload : owner->functions->download)(
        owner, user->stream, to, from, bytes, locked);
    TRY((up || locked ? fence_check : fence_check_download)(user->fence, status));
    if (fence_has_failed(user->fence))
        return fence_wait(user->fence);
    if (host_side->is_image) {
        if (up)
            recording_add_upload(user->recording);
        queue_count(user, up ? VXG_UPLOADS : VXG_DOWNLOADS, 1);
        queue_count(user, up ? VXG_UPLOADED_BYTES : VXG_DOWNLOADED_BYTES, (int64_t)bytes);
    }
    return VXG_OK;
}

static vxg_status download(buffer *self, const copy *from, queue *user)
{
    TRY(wait_for(from->block->writer, user, ON_DEVICE));
    TRY(give_memory(self, &self->host, user));
    block *to = self->host.block;
    TRY(fence_wait(to->user));
    self->host.current = false;
    fence_set(&to->writer, NULL);
    TRY(copy_transfer(self, user, ON_HOST, to->memory, from->block->memory, self->bytes));
    TRY(fence_wait(to->writer));
    fence_set(&to->writer, NULL);
    self->host.current = true;
    return VXG_OK;
}

/* `user` may be NULL, or belong to another device than the one that has the voxels. */
vxg_status copy_refresh_host(buffer *self, queue *user)
{
    if (copy_is_valid(&self->host))
        return fence_wait(self->host.block->writer);
    const copy *from = copy_find_valid(self);
    if (!from)
        return vxg_fail(VXG_ERROR_DEVICE, "the voxels are lost: the update that wrote them failed");
    if (user && user->context == from->context)
        return download(self, from, user);
    queue own;
    queue_open(&own, from->context);
    vxg_status status = download(self, from, &own);
    if (status == VXG_OK)
        status = queue_wait(&own);
    queue_close(&own);
    return status;
}

/* A reader of slices gets the bytes up to its last, through the queue's second stream. When it goes
 * through an image slice by slice, each upload so overlaps the work on the slices before. */
static vxg_status upload_start(buffer *self, copy *to, queue *user, size_t end)
{
    if (to->filled == 0) {
        TRY(fence_wait(to->block->user));
        fence_set(&to->block->writer, NULL);
    }
    if (end > to->filled) {
        size_t bytes = end - to->filled;
        TRY(queue_upload_now(user, (char *)to->block->memory + to->filled,
                             (const char *)self->host.block->memory + to->filled, bytes,
                             buffer_is_locked(self, user->context)));
        queue_count(user, VXG_UPLOADS, 1);
        queue_count(user, VXG_UPLOADED_BYTES, (int64_t)bytes);
        to->filled = end;
    }
    to->current = to->filled == self->bytes;
    return VXG_OK;
}

static vxg_status refresh_device(buffer *self, copy *to, queue *user, size_t end)
{
    if (copy_is_valid(to))
        return wait_for(to->block->writer, user, ON_DEVICE);
    TRY(copy_refresh_host(self, user));
    TRY(give_memory(self, to, user));
    to->current = false;
    if (end < self->bytes || to->filled > 0)
        return upload_start(self, to, user, end);
    TRY(wait_for(to->block->user, user, ON_DEVICE));
    block_note_use(to->block, user->fence, true);
    TRY(copy_transfer(self, user, ON_DEVICE, to->block->memory, self->host.block->memory,
                      self->bytes));
    to->current = true;
    return VXG_OK;
}

vxg_status copy_acquire(buffer *self, queue *user, side where, intent purpose, size_t end,
                        copy **acquired)
{
    TRY(copy_check_intent(self, purpose));
    copy *one = copy_find(self, where == ON_DEVICE ? user->context : NULL);
    TRY(copy_check_mapped(self));
    TRY(copy_wait_for_others(self));
    if (!one && !(one = copy_add_on_device(self, user->context)))
        return VXG_ERROR_MEMORY;
    if (where == ON_DEVICE)
        TRY(queue_prepare(user));
    if (purpose == TO_WRITE)
        TRY(give_memory(self, one, user));
    else
        TRY(where == ON_DEVICE ? refresh_device(self, one, user, end)
                               : copy_refresh_host(self, user));
    /* Nobody else waits for a detached reader, so the block must not forget one. */
    if (purpose != TO_READ || (where == ON_DEVICE && fence_is_detached(one->block->user)))
        TRY(wait_for(one->block->user, user, where));
    if (purpose != TO_READ)
        copy_make_sole_valid(self, one);
    block_note_use(one->block, where == ON_DEVICE ? user->fence : NULL, purpose != TO_READ);
    *acquired = one;
    return VXG_OK;
}
