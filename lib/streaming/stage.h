/* A stage goes through some terminals together, piece by piece, so that they share their common
 * work.
 */
#ifndef STREAMING_STAGE_H
#define STREAMING_STAGE_H

#include "streaming/terminal.h"

/* A terminal that is not cut has a stage to itself. */
typedef struct stage {
    terminal *terminals;
    int count;
} stage;

/* The most slices that one of its terminals has. Pieces are counted in these, and the other
 * terminals keep pace. */
int64_t stage_length(const stage *self);
/* What a piece of `thickness` slices takes, apart from what is stored. */
vxg_status stage_estimate(streamer *run, const stage *self, int64_t thickness, footprint *cost);
/* Picks pieces that fit, and thinner ones whenever memory is refused. Nothing is queued afterwards.
 */
vxg_status stage_run(streamer *run, const stage *self, span progress);

#endif
