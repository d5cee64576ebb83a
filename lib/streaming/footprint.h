/* The memory that a plan needs for its images. Scratch is not known before a hook asks for it. */
#ifndef STREAMING_FOOTPRINT_H
#define STREAMING_FOOTPRINT_H

#include "pipeline/graph.h"

/* In bytes, for each side. They are reals so that no sum overflows. */
typedef struct footprint {
    double peak[SIDES];
    double total[SIDES];        /* if nothing were freed on the way */
    vxg_filter *fullest[SIDES]; /* whose step reaches the peak */
    bool is_fed;                /* some filter goes through all of its input, slab by slab */
} footprint;

double region_bytes(const outlet *of, const vxg_region *region);
/* Whether a result is, or will be, on that side. */
bool lies_on(const outlet *output, side where);
/* What memory is blamed on in the step of `root`. */
vxg_filter *heart_of_step(vxg_filter *root);

/* Of the steps that the plan runs. */
footprint footprint_of_plan(vxg_pipeline *planner);
/* Adds work that comes after that of `sum`, while `held` bytes are taken besides. */
void footprint_add(footprint *sum, const footprint *next, const double held[SIDES]);
/* Whether the plan can run as it is. A plan that is far from any limit is told quickly. */
bool plan_fits(vxg_pipeline *planner);

#endif
