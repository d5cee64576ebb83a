#include "memory/fence.h"

#include "core/error.h"
#include "core/lock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct fence {
    atomic_int references;
    atomic_bool open, failed, detached;
    pthread_mutex_t lock;
    device *device; /* these three are alive while the fence is open */
    device_stream *stream;
    _Atomic int64_t *waits[2];
    saved_error failure;
    int64_t operations;
    backlog backlog; /* which comes before the batch */
    atomic_bool has_backlog;
    launch_batch *_Atomic deferred;
};

fence *fence_new(device *owner, device_stream *stream, _Atomic int64_t *const waits[2])
{
    fence *self = malloc(sizeof *self);
    if (!self) {
        error_no_memory();
        return NULL;
    }
    atomic_init(&self->references, 1);
    atomic_init(&self->open, true);
    atomic_init(&self->failed, false);
    atomic_init(&self->detached, false);
    pthread_mutex_init(&self->lock, NULL);
    self->operations = 0;
    self->backlog = (backlog){0};
    atomic_init(&self->has_backlog, false);
    atomic_init(&self->deferred, NULL);
    self->device = owner;
    self->stream = stream;
    self->waits[0] = waits[0];
    self->waits[1] = waits[1];
    self->failure.status = VXG_OK;
    return self;
}

void fence_set(fence **slot, fence *value)
{
    fence *old = *slot;
    if (old == value)
        return;
    if (value)
        atomic_fetch_add(&value->references, 1);
    *slot = value;
    if (old && atomic_fetch_sub(&old->references, 1) == 1) {
        pthread_mutex_destroy(&old->lock);
        free(old);
    }
}

bool fence_is_open(const fence *self)
{
    return self && self->open;
}

bool fence_has_failed(const fence *self)
{
    return self && self->failed;
}

vxg_status fence_defer(fence *self, launch_batch *deferred, int count, const device_call *calls,
                       hash contents)
{
    lock_take(&self->lock);
    vxg_status status = batch_add(deferred, count, calls, contents);
    self->deferred = deferred;
    lock_release(&self->lock);
    return status;
}

vxg_status fence_postpone(fence *self, postponed_work work)
{
    enum { LONGEST_BACKLOG = 256 };
    lock_take(&self->lock);
    vxg_status status = backlog_add(&self->backlog, work);
    self->has_backlog = true;
    bool is_full = self->backlog.count >= LONGEST_BACKLOG;
    lock_release(&self->lock);
    return status == VXG_OK && is_full ? fence_flush(self) : status;
}

bool fence_has_backlog(const fence *self)
{
    return self && self->has_backlog;
}

bool fence_has_batch(const fence *self)
{
    return self && self->deferred;
}

static void launch_deferred(fence *self)
{
    if (self->has_backlog && error_save(&self->failure, backlog_run(&self->backlog, self->device,
                                                                    self->stream)) != VXG_OK)
        self->failed = true;
    self->has_backlog = false;
    if (self->deferred && error_save(&self->failure, batch_launch(self->deferred, self->device,
                                                                  self->stream)) != VXG_OK)
        self->failed = true;
    self->deferred = NULL;
}

vxg_status fence_flush(fence *self)
{
    if (!fence_has_batch(self) && !fence_has_backlog(self))
        return VXG_OK;
    lock_take(&self->lock);
    launch_deferred(self);
    vxg_status status = error_restore(&self->failure);
    lock_release(&self->lock);
    return status;
}

static void count_wait(const fence *self)
{
    if (!self->detached)
        ++*self->waits[0];
    ++*self->waits[1];
}

static vxg_status drain(fence *self, bool closing)
{
    if (!fence_is_open(self))
        return VXG_OK;
    lock_take(&self->lock);
    if (self->open) {
        launch_deferred(self);
        count_wait(self);
        vxg_status waited = self->device->functions->wait(self->device, self->stream);
        if (error_save(&self->failure, waited) != VXG_OK)
            self->failed = true;
        self->open = !closing && !self->detached;
    }
    vxg_status status = error_restore(&self->failure);
    lock_release(&self->lock);
    return status;
}

vxg_status fence_wait(fence *self)
{
    return drain(self, false);
}

vxg_status fence_close(fence *self)
{
    return drain(self, true);
}

void fence_detach(fence *self)
{
    if (!self)
        return;
    lock_take(&self->lock);
    self->detached = true;
    lock_release(&self->lock);
}

bool fence_is_detached(const fence *self)
{
    return fence_is_open(self) && self->detached;
}

bool fence_precedes(const fence *self, const fence *later)
{
    return self == later || (fence_is_detached(self) && later && self->stream == later->stream);
}

int64_t fence_operations(const fence *self)
{
    return self ? self->operations : 0;
}

vxg_status fence_check(fence *self, vxg_status status)
{
    if (self)
        self->operations++;
    if (self && status != VXG_OK) {
        lock_take(&self->lock);
        error_save(&self->failure, status);
        self->failed = true;
        lock_release(&self->lock);
    }
    return status;
}

vxg_status fence_check_download(fence *self, vxg_status status)
{
    if (fence_is_open(self))
        count_wait(self);
    return fence_check(self, status);
}
