/* A fence stands for the work that a stream was given between two waits. Memory remembers the
 * fences that use it, and so knows whether it is busy and whether what was written to it arrived.
 */
#ifndef MEMORY_FENCE_H
#define MEMORY_FENCE_H

#include "memory/backlog.h"
#include "memory/batch.h"

typedef struct fence fence;

/* While it is open, each wait adds to both counters. */
fence *fence_new(device *owner, device_stream *stream, _Atomic int64_t *const waits[2]);
/* Replaces the reference in `slot`. Either may be NULL. */
void fence_set(fence **slot, fence *value);

/* Adds launches to a batch, which counts as queued: any wait for the fence launches it first. */
vxg_status fence_defer(fence *self, launch_batch *deferred, int count, const device_call *calls,
                       hash contents);
/* The same for work that waits for the compiler. There must be no batch. */
vxg_status fence_postpone(fence *self, postponed_work work);

/* All of these accept NULL, which stands for no work. */
bool fence_is_open(const fence *self);
bool fence_has_failed(const fence *self);
bool fence_has_batch(const fence *self);
bool fence_has_backlog(const fence *self);
/* Launches what was deferred or postponed. Other work may go to the stream only after this. */
vxg_status fence_flush(fence *self);
/* Waits for what has been queued so far. Any thread may. */
vxg_status fence_wait(fence *self);
/* The stream's owner waits, and queues nothing more under this fence. */
vxg_status fence_close(fence *self);
/* In place of that, after a flush: leaves it open until anyone's next wait. The stream must be the
 * context's default one, and the first counter need not last. */
void fence_detach(fence *self);
/* And still open. */
bool fence_is_detached(const fence *self);
/* Whether their stream alone sees to it that work under `later` follows this fence's. */
bool fence_precedes(const fence *self, const fence *later);
/* Notes that queued work may be lost, unless `status` is VXG_OK. Returns `status`. */
vxg_status fence_check(fence *self, vxg_status status);
/* That, for a download into memory that is not locked, which has waited for the stream. */
vxg_status fence_check_download(fence *self, vxg_status status);
/* How often these were called: once for each piece of work but a launch. */
int64_t fence_operations(const fence *self);

#endif
