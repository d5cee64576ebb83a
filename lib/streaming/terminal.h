/* A terminal is the last filter of a stage: one whose results are to be stored, or one that is to
 * be fed in slabs. */
#ifndef STREAMING_TERMINAL_H
#define STREAMING_TERMINAL_H

#include "streaming/pass.h"

enum { UNCUT = -1 };

typedef struct terminal {
    node *node;
    bool is_fed;
    vxg_region extent; /* of its outputs, or of input 0 if it is fed */
    vxg_region made;   /* of the outputs of one that is fed */
    int axis;          /* along which the extent is cut, or UNCUT */
    bool narrows;      /* a piece needs only a part of input 0 */
} terminal;

/* For the regions that the node has now. */
terminal terminal_of_feeding(node *fed);
/* Picks the last axis, or the longest, along which a piece takes less of input 0, or else less
 * work. It spoils the node's regions. */
vxg_status terminal_choose_axis(const streamer *run, terminal *self, bool longest);
int64_t terminal_slices(const terminal *self);

/* These three take `count` of its slices, from its `first` on. */
/* Lists what a pass must compute. */
vxg_status terminal_list_tiles(const terminal *self, int64_t first, int64_t count,
                               tile_list *tiles);
/* Adds what it takes to hand that over. */
void terminal_estimate(const streamer *run, const terminal *self, int64_t first, int64_t count,
                       footprint *cost);
/* Hands it over, from the outputs that hold it. */
vxg_status terminal_take(streamer *run, terminal *self, int64_t first, int64_t count,
                         span progress);

/* Gets the memory in which pieces are assembled. */
vxg_status terminal_open(const streamer *run, terminal *self);
/* Makes the assembled images the filter's stored results. */
void terminal_complete(const streamer *run, terminal *self);
/* A filter that has been fed some slabs must then start again from the first. */
void terminal_stop_feeding(terminal *self);
void terminal_abandon(const streamer *run, terminal *self);

/* Computes and stores a terminal that is not cut. */
vxg_status terminal_run_uncut(streamer *run, terminal *self, span progress);

#endif
