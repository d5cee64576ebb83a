/* What the parts of one streamed run share, beside the plan. */
#ifndef STREAMING_STREAMER_H
#define STREAMING_STREAMER_H

#include "plan/update.h"

typedef struct streamed_node {
    bool is_stored; /* pieces take from its results, and never make it run */
    bool is_terminal;
    node *stored_for;
    int made_in, last_read_in; /* stages */
} streamed_node;

typedef struct streamed_output {
    vxg_region extent; /* all that the update needs of it */
    side home;         /* where it is stored */
    bool stays;        /* stored beyond its last reader */
    window window;
    vxg_image *assembly; /* filled piece by piece, at `assembly_memory` */
    char *assembly_memory;
} streamed_output;

typedef struct streamer {
    update *update;
    streamed_node *nodes; /* by the numbers that the plan gives */
    streamed_output *outputs;
    side home;        /* where results are stored */
    bool is_frugal;   /* nothing is stored for longer than it must be */
    bool cuts_across; /* slices are too large, so terminals are cut along their longest axis */
    int64_t thickest; /* the most slices in a piece, or 0 for as many as fit */
    node *culprit;    /* for which memory last ran short */

    /* While stages are scheduled. */
    node *probed;    /* the terminal whose pieces show what else must be stored */
    int stage;       /* whose reads are noted, or -1 */
    int latest_read; /* the last stage that made something that was read */
} streamer;

static inline streamed_node *node_state(const streamer *run, const node *one)
{
    return &run->nodes[one->number];
}

static inline streamed_output *output_state(const streamer *run, const node_output *output)
{
    return &run->outputs[output->number];
}

/* False without a streamer. */
static inline bool is_stored(const streamer *run, const node *one)
{
    return run && node_state(run, one)->is_stored;
}

static inline void set_stored(const streamer *run, node *one, bool stored)
{
    node_state(run, one)->is_stored = stored;
    FOR_EACH_OUTPUT (output, one->first)
        output->window = stored ? &output_state(run, output)->window : NULL;
}

/* A part of the update's progress. */
typedef struct span {
    double from, to;
} span;

static inline span span_part(span whole, double from, double to, double of)
{
    double length = whole.to - whole.from;
    return (span){whole.from + length * from / of, whole.from + length * to / of};
}

/* Whether something failed for want of room, so that another way may succeed. */
static inline bool is_shortage(const queue *used, vxg_status status)
{
    return status == VXG_ERROR_MEMORY && used->is_short;
}

#endif
