/* The traversal of filters that weigh every voxel in a box, and are not separable. */
#ifndef FILTERS_WINDOW_H
#define FILTERS_WINDOW_H

#include "family.h"

#include "kernels/common/window.h"

/* A box of `size` taps that starts `before` voxels ahead of each voxel of `out`. */
window window_between(const vxg_view *in, const vxg_view *out, const int64_t size[VXG_AXES],
                      const int64_t before[VXG_AXES], int boundary);

typedef struct window_row {
    /* The input under each row of taps, y fastest, from the first tap of the first voxel on. */
    const void *const *inputs;
    int64_t offset, length; /* the samples of output to compute */
    void *lines[2];         /* room for `length` samples each */
} window_row;

typedef void window_function(const void *data, const window_row *row);

/* Calls `compute` on the CPU threads for all rows of the piece, with samples of the type `real`. */
vxg_status window_on_host(vxg_job *job, const window *box, const vxg_view *in, vxg_type real,
                          window_function *compute, const void *data);

#endif
