#include "memory/lane.h"

#include "core/error.h"
#include "core/lock.h"
#include "memory/pool.h"

#include <string.h>

void lane_open(lane *self, vxg_context *context)
{
    *self = (lane){.context = context_ref(context)};
    lock_take(&context->lock);
    self->id = ++context->last_lane_id;
    self->next = context->lanes;
    context->lanes = self;
    lock_release(&context->lock);
}

static void close_stream(lane *self)
{
    device *owner = self->context->device;
    if (self->stream)
        owner->functions->close_stream(owner, self->stream);
    self->stream = NULL;
}

void lane_close(lane *self)
{
    vxg_context *context = self->context;
    text_memo_free(&self->kernel_texts);
    for (int i = 0; i < TRACKS; i++) {
        lane_switch(self, i);
        lane_wait(self);
        close_stream(self);
    }
    if (self->upload_stream)
        context->device->functions->close_stream(context->device, self->upload_stream);

    lock_take(&context->lock);
    lane **link = &context->lanes;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    bool unused = context->freed && !context->lanes;
    lock_release(&context->lock);
    if (unused)
        pool_trim(context);
    context_unref(context);
}

vxg_status lane_adopt_stream(lane *self, void *handle)
{
    device *owner = self->context->device;
    device_stream *adopted = NULL;
    if (owner)
        TRY(owner->functions->open_stream(owner, true, handle, &adopted));
    close_stream(self);
    self->stream = adopted;
    return VXG_OK;
}

void lane_begin(lane *self)
{
    context_release_postponed(self->context);
    self->round++;
    memset(self->counters, 0, sizeof self->counters);
    self->counters[VXG_PEAK_DEVICE_BYTES] = self->context->counters[VXG_DEVICE_BYTES];
    self->counters[VXG_PEAK_HOST_BYTES] = self->context->counters[VXG_HOST_BYTES];
}

void lane_end(lane *self)
{
    if (self->has_allocated)
        pool_age(self);
    self->has_allocated = false;
    self->counters[VXG_DEVICE_BYTES] = self->context->counters[VXG_DEVICE_BYTES];
    self->counters[VXG_HOST_BYTES] = self->context->counters[VXG_HOST_BYTES];
}

void lane_count(lane *self, vxg_counter counter, int64_t amount)
{
    self->counters[counter] += amount;
    atomic_fetch_add_explicit(&self->context->counters[counter], amount, memory_order_relaxed);
}

vxg_status lane_queue(lane *self)
{
    device *owner = self->context->device;
    if (!self->stream) {
        device_stream *opened = NULL;
        TRY(owner->functions->open_stream(owner, false, NULL, &opened));
        self->stream = opened;
    }
    if (!self->fence)
        self->fence = fence_new(owner, self->stream);
    return self->fence ? VXG_OK : VXG_ERROR_MEMORY;
}

vxg_status lane_wait(lane *self)
{
    vxg_status status = fence_close(self->fence);
    fence_set(&self->fence, NULL);
    return status;
}

void lane_switch(lane *self, int to)
{
    self->parked[self->track] = (track){self->stream, self->fence};
    self->stream = self->parked[to].stream;
    self->fence = self->parked[to].fence;
    self->track = to;
}

vxg_status lane_gather(lane *self)
{
    saved_error failure;
    failure.status = VXG_OK;
    for (int i = TRACKS - 1; i >= 0; i--) {
        lane_switch(self, i);
        error_save(&failure, lane_wait(self));
    }
    return error_restore(&failure);
}

vxg_status lane_run_short(lane *self, side where, vxg_status status)
{
    self->is_short = true;
    self->short_side = where;
    return status;
}

vxg_status lane_open_upload_stream(lane *self)
{
    device *owner = self->context->device;
    if (!self->upload_stream) {
        device_stream *opened = NULL;
        TRY(owner->functions->open_stream(owner, false, NULL, &opened));
        self->upload_stream = opened;
    }
    return VXG_OK;
}

vxg_status lane_upload_now(lane *self, void *to, const void *from, size_t bytes, bool locked)
{
    device *owner = self->context->device;
    TRY(lane_open_upload_stream(self));
    saved_error failure;
    failure.status = VXG_OK;
    error_save(&failure,
               owner->functions->upload(owner, self->upload_stream, to, from, bytes, locked));
    error_save(&failure, owner->functions->wait(owner, self->upload_stream));
    return error_restore(&failure);
}
