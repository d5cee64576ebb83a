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
    bool has_allocated;    /* since queue_end */
    text_memo kernel_texts;
    launch_batch batch;
    struct recording *recording; /* NULL unless its work is being recorded */
    struct queue *next;

    bool is_adopted;    /* its stream is the caller's */
    bool has_caught_up; /* with the work that the caller queued there before this update */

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

/* These bracket an update. */
void queue_begin(queue *self);
void queue_end(queue *self);
void queue_count(queue *self, vxg_counter counter, int64_t amount);

/* Readies the stream and the fence for more work. */
vxg_status queue_prepare(queue *self);
/* Launches the batch. Whatever uses the stream directly calls this first. */
vxg_status queue_flush(queue *self);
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
