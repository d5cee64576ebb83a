/* The memory that a plan needs for its images. Scratch is not known before a hook asks for it. */
#ifndef STREAMING_FOOTPRINT_H
#define STREAMING_FOOTPRINT_H

#include "streaming/streamer.h"

/* In bytes, for each side. They are reals so that no sum overflows. */
typedef struct footprint {
    double peak[SIDES];
    double total[SIDES];  /* if nothing were freed on the way */
    node *fullest[SIDES]; /* whose step reaches the peak */
    bool is_fed;          /* some filter goes through all of its input, slab by slab */
} footprint;

double region_bytes(const node_output *of, const vxg_region *region);
/* Whether a result is, or will be, on that side. */
bool lies_on(const streamer *run, const node_output *output, side where);

/* Of the steps that the plan runs. `run` is NULL for a plan in one piece. */
footprint footprint_of_plan(const plan *planned, const streamer *run);
/* Adds work that comes after that of `sum`, while `held` bytes are taken besides. */
void footprint_add(footprint *sum, const footprint *next, const double held[SIDES]);
/* Whether the plan can run as it is. A plan that is far from any limit is told quickly. */
bool plan_fits(const update *current);

#endif
