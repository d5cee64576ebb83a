/* A lane is one user's way into a context: its stream, its share of the pool and its counters.
 * Each pipeline has one. It belongs to one thread at a time. */
#ifndef MEMORY_LANE_H
#define MEMORY_LANE_H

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

typedef struct lane {
    vxg_context *context;
    uint64_t id;
    device_stream *stream; /* opened at first use */
    device_stream *upload_stream;
    fence *fence; /* NULL while nothing is queued */
    int64_t counters[COUNTER_COUNT];
    int64_t round;      /* how many updates have begun */
    bool has_allocated; /* since lane_end */
    text_memo kernel_texts;
    struct recording *recording; /* NULL unless its work is being recorded */
    struct lane *next;

    bool is_streaming, overlaps;
    int track; /* whose stream and fence are the ones above */
    track parked[TRACKS];
    bool is_short; /* an allocation was refused for want of room, so a smaller one may succeed */
    side short_side;
} lane;

void lane_open(lane *self, vxg_context *context);
/* Waits first. */
void lane_close(lane *self);
/* Replaces the stream by the caller's. Nothing may be queued. */
vxg_status lane_adopt_stream(lane *self, void *handle);

/* These bracket an update. */
void lane_begin(lane *self);
void lane_end(lane *self);
void lane_count(lane *self, vxg_counter counter, int64_t amount);

/* Readies the stream and the fence for more work. */
vxg_status lane_queue(lane *self);
vxg_status lane_wait(lane *self);
/* Later work goes to that track. Track 0 is the lane's own stream. */
void lane_switch(lane *self, int to);
/* Waits for all tracks, and returns to track 0. */
vxg_status lane_gather(lane *self);
/* Notes the shortage, and returns `status`. */
vxg_status lane_run_short(lane *self, side where, vxg_status status);

vxg_status lane_open_upload_stream(lane *self);
/* Uploads beside the queued work, which must not use those bytes, and waits for the upload alone.
 */
vxg_status lane_upload_now(lane *self, void *to, const void *from, size_t bytes, bool locked);

#endif
