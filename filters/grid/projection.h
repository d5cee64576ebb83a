/* A projection gives one voxel for each line along an axis. The axis stays, as one thick slice at
 * the same origin. */
#ifndef FILTERS_GRID_PROJECTION_H
#define FILTERS_GRID_PROJECTION_H

#include "block_reduction.h"

#include "kernels/grid/lines.h"

#define PROJECTION_DIMENSION                                                                       \
    {                                                                                              \
        "projection_dimension", VXG_INTEGER, 0, "0", "[0, 3]",                                     \
            .help = "The axis along which to project."                                             \
    }

/* Sets the output's grid, and the filter's state, which is a block_reduction. */
vxg_status describe_projection(vxg_job *job, int operation);
lines projected_lines(vxg_job *job, const vxg_view *in);
/* The most samples that a kernel can load at once where runs have this length. */
int64_t samples_in_a_load(const vxg_view *in, int64_t run);

vxg_hook projection_on_device;

#endif
