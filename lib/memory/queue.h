/* A queue is one user's way into a context, as OpenCL's command queue is: its streams, its share
 * of the pool and its counters. Each pipeline has one. It belongs to one thread at a time. */
#ifndef MEMORY_QUEUE_H
#define MEMORY_QUEUE_H

#include "core/text_memo.h"
#include "memory/context.h"
#include "memory/fence.h"

/* Pieces of a large job take turns on tracks, so that one comes up to the device while the second
 * is computed and the third goes down. */
enum { TRACKS = 3 };

typedef struct track {
    device_stream *stream;
    fence *fence;
} track;

typedef struct queue {
    vxg_context *context;
    uint64_t id;
    device_stream *stream; /* opened at first use */
    device_stream *upload_stream;
    fence *fence; /* NULL while nothing is queued */
    int64_t counters[COUNTER_COUNT];
    _Atomic int64_t waits; /* apart from those, since any thread may wait */
    int64_t round;         /* how many updates have begun */
    uint64_t update;       /* the latest one's number in the whole process */
    bool has_allocated;    /* since queue_end */
    text_memo kernel_texts;
    launch_batch batch;
    struct recording *recording; /* NULL unless its work is being recorded */
    struct queue *next;

    bool is_adopted;    /* its stream is the caller's */
    bool has_caught_up; /* with the work that the caller queued there before this update */

    /* While the context's default stream stands in for its own. */
    struct {
        bool is_active, was_adopted;
        device_stream *own;
    } loan;
    bool keeps_nothing; /* from one update to the next, so it records nothing either */

    bool takes_larger_blocks; /* from the pool, because its images keep shrinking */
    bool is_streaming, overlaps;
    bool writes_behind; /* there is room to write a piece while the next is computed */
    int track;          /* whose stream and fence are the ones above */
    track parked[TRACKS];
    bool is_short; /* an allocation was refused for want of room, so a smaller one may succeed */
    side short_side;
} queue;

void queue_open(queue *self, vxg_context *context);
/* Waits first. */
void queue_close(queue *self);
/* Replaces the stream by the caller's. Nothing may be queued. */
vxg_status queue_adopt_stream(queue *self, void *handle);

/* Between these two, work goes to the default stream, after and before that in the caller's. */
vxg_status queue_borrow_default_stream(queue *self, void *callers);
vxg_status queue_return_default_stream(queue *self, void *callers);
/* In between, in place of queue_wait: leaves the work to whoever next needs its results. */
vxg_status queue_detach(queue *self);
/* Lets other queues have its idle blocks. */
void queue_share_blocks(queue *self);

/* These bracket an update. */
void queue_begin(queue *self);
void queue_end(queue *self);
void queue_count(queue *self, vxg_counter counter, int64_t amount);

/* Readies the stream and the fence for more work. */
vxg_status queue_prepare(queue *self);
/* Launches the backlog and the batch. Whatever uses the stream directly calls this first. */
vxg_status queue_flush(queue *self);
/* That, if there is a batch. A backlog alone stays, so that more kernels are found meanwhile. */
vxg_status queue_flush_replays(queue *self);
/* The stream after queue_flush, whose failure the next wait reports. */
device_stream *queue_stream(queue *self);
/* Queues an upload of a few bytes, which waits in the backlog if there is one. */
vxg_status queue_upload_small(queue *self, void *to, const void *from, size_t bytes);
vxg_status queue_wait(queue *self);
/* Before work in our other streams: waits for what the caller has queued in an adopted one. */
vxg_status queue_catch_up(queue *self);
/* Later work goes to that track. Track 0 is the queue's own stream. */
void queue_switch(queue *self, int to);
/* Waits for all tracks, and returns to track 0. */
vxg_status queue_gather(queue *self);
/* Notes the shortage, and returns `status`. */
vxg_status queue_run_short(queue *self, side where, vxg_status status);

vxg_status queue_open_upload_stream(queue *self);
/* Uploads beside the queued work, which must not use those bytes, and waits for the upload alone.
 */
vxg_status queue_upload_now(queue *self, void *to, const void *from, size_t bytes, bool locked);

#endif
