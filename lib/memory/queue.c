#include "memory/queue.h"

#include "core/error.h"
#include "core/lock.h"
#include "memory/recording.h"

#include <string.h>

void queue_open(queue *self, vxg_context *context)
{
    *self = (queue){.context = context_ref(context)};
    lock_take(&context->lock);
    self->id = ++context->last_queue_id;
    self->next = context->queues;
    context->queues = self;
    lock_release(&context->lock);
}

static void close_stream(queue *self)
{
    device *owner = self->context->device;
    if (self->stream)
        owner->functions->close_stream(owner, self->stream);
    self->stream = NULL;
}

void queue_close(queue *self)
{
    vxg_context *context = self->context;
    text_memo_free(&self->kernel_texts);
    for (int i = 0; i < TRACKS; i++) {
        queue_switch(self, i);
        queue_wait(self);
        close_stream(self);
    }
    batch_free(&self->batch, context->device);
    if (self->upload_stream)
        context->device->functions->close_stream(context->device, self->upload_stream);

    lock_take(&context->lock);
    queue **link = &context->queues;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    bool unused = context->freed && !context->queues;
    lock_release(&context->lock);
    if (unused)
        pool_trim(context);
    context_unref(context);
}

vxg_status queue_adopt_stream(queue *self, void *handle)
{
    TRY(opening_outcome(self->context));
    device *owner = self->context->device;
    device_stream *adopted = NULL;
    if (owner)
        TRY(owner->functions->open_stream(owner, true, handle, &adopted));
    close_stream(self);
    self->stream = adopted;
    self->is_adopted = adopted != NULL;
    return VXG_OK;
}

vxg_status queue_borrow_default_stream(queue *self, void *callers)
{
    device_stream *lent = NULL;
    TRY(queue_wait(self));
    TRY(context_default_stream(self->context, &lent));
    TRY(context_order_streams(self->context, callers, NULL));
    self->loan.own = self->stream;
    self->loan.was_adopted = self->is_adopted;
    self->stream = lent;
    self->loan.is_active = self->is_adopted = true;
    return VXG_OK;
}

vxg_status queue_return_default_stream(queue *self, void *callers)
{
    self->stream = self->loan.own;
    self->is_adopted = self->loan.was_adopted;
    self->loan.is_active = false;
    return context_order_streams(self->context, NULL, callers);
}

vxg_status queue_detach(queue *self)
{
    if (queue_flush(self) != VXG_OK || fence_has_failed(self->fence))
        return queue_wait(self);
    fence_detach(self->fence);
    fence_set(&self->fence, NULL);
    return VXG_OK;
}

void queue_share_blocks(queue *self)
{
    lock_take(&self->context->lock);
    self->id = ++self->context->last_queue_id;
    lock_release(&self->context->lock);
}

void queue_begin(queue *self)
{
    context_release_postponed(self->context);
    self->round++;
    self->waits = 0;
    self->has_caught_up = false;
    memset(self->counters, 0, sizeof self->counters);
    self->counters[VXG_PEAK_DEVICE_BYTES] = self->context->counters[VXG_DEVICE_BYTES];
    self->counters[VXG_PEAK_HOST_BYTES] = self->context->counters[VXG_HOST_BYTES];
}

void queue_end(queue *self)
{
    if (self->has_allocated)
        pool_age(self);
    self->has_allocated = false;
    self->counters[VXG_DEVICE_BYTES] = self->context->counters[VXG_DEVICE_BYTES];
    self->counters[VXG_HOST_BYTES] = self->context->counters[VXG_HOST_BYTES];
}

void queue_count(queue *self, vxg_counter counter, int64_t amount)
{
    self->counters[counter] += amount;
    atomic_fetch_add_explicit(&self->context->counters[counter], amount, memory_order_relaxed);
}

vxg_status queue_prepare(queue *self)
{
    device *owner = self->context->device;
    if (!self->stream) {
        device_stream *opened = NULL;
        TRY(owner->functions->open_stream(owner, false, NULL, &opened));
        self->stream = opened;
    }
    if (!self->fence)
        self->fence =
            fence_new(owner, self->stream,
                      (_Atomic int64_t *[]){&self->waits, &self->context->counters[VXG_WAITS]});
    return self->fence ? VXG_OK : VXG_ERROR_MEMORY;
}

vxg_status queue_flush(queue *self)
{
    return fence_flush(self->fence);
}

vxg_status queue_flush_replays(queue *self)
{
    return fence_has_batch(self->fence) ? fence_flush(self->fence) : VXG_OK;
}

device_stream *queue_stream(queue *self)
{
    fence_flush(self->fence);
    return self->stream;
}

vxg_status queue_upload_small(queue *self, void *to, const void *from, size_t bytes)
{
    device *owner = self->context->device;
    TRY(queue_flush_replays(self));
    const postponed_work upload = {.launch = {.arguments = from, .argument_bytes = bytes},
                                   .destination = to};
    return fence_check(self->fence,
                       fence_has_backlog(self->fence)
                           ? fence_postpone(self->fence, upload)
                           : owner->functions->upload(owner, self->stream, to, from, bytes, false));
}

vxg_status queue_catch_up(queue *self)
{
    if (!self->is_adopted || self->has_caught_up || !context_uses_device(self->context))
        return VXG_OK;
    TRY(queue_prepare(self));
    TRY(fence_wait(self->fence));
    self->has_caught_up = true;
    return VXG_OK;
}

vxg_status queue_wait(queue *self)
{
    recording_spoil(self->recording);
    vxg_status status = fence_close(self->fence);
    fence_set(&self->fence, NULL);
    return status;
}

void queue_switch(queue *self, int to)
{
    self->parked[self->track] = (track){self->stream, self->fence};
    self->stream = self->parked[to].stream;
    self->fence = self->parked[to].fence;
    self->track = to;
}

vxg_status queue_gather(queue *self)
{
    saved_error failure;
    failure.status = VXG_OK;
    for (int i = TRACKS - 1; i >= 0; i--) {
        queue_switch(self, i);
        error_save(&failure, queue_wait(self));
    }
    return error_restore(&failure);
}

vxg_status queue_run_short(queue *self, side where, vxg_status status)
{
    self->is_short = true;
    self->short_side = where;
    return status;
}

vxg_status queue_open_upload_stream(queue *self)
{
    device *owner = self->context->device;
    if (!self->upload_stream) {
        device_stream *opened = NULL;
        TRY(owner->functions->open_stream(owner, false, NULL, &opened));
        self->upload_stream = opened;
    }
    return VXG_OK;
}

vxg_status queue_upload_now(queue *self, void *to, const void *from, size_t bytes, bool locked)
{
    device *owner = self->context->device;
    TRY(queue_catch_up(self));
    TRY(queue_open_upload_stream(self));
    saved_error failure;
    failure.status = VXG_OK;
    error_save(&failure,
               owner->functions->upload(owner, self->upload_stream, to, from, bytes, locked));
    error_save(&failure, owner->functions->wait(owner, self->upload_stream));
    return error_restore(&failure);
}
