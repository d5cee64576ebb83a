/* The traversal of resample and warp: each output voxel looks its value up in the input. */
#ifndef FILTERS_LOOKUP_H
#define FILTERS_LOOKUP_H

#include "grid/geometry.h"

#include "kernels/resampling/resampling_plan.h"

/* The output's point p shows the input at after(q + field(q)), where q = before(p). */
typedef struct lookup {
    vxg_info output;
    affine_map before, after;
    int interpolator, field_rule;
    bool extrapolates; /* outside the input, takes the nearest voxel rather than `outside` */
    uint64_t outside;  /* the bytes of one output sample */
} lookup;

/* In generate_pipeline: makes the output from input 0, and from `field` unless that is NULL. */
vxg_status lookup_graft(vxg_job *job, const lookup *settings, vxg_filter *field);

/* ---- Its parts ---- */

typedef struct lookup_work {
    const lookup *settings;
    /* `original` is the image whose B-spline coefficients `in` holds. It and `field` are `in` where
     * they are not needed. */
    const vxg_view *in, *field, *original, *out;
    vxg_type real; /* in which to interpolate linearly */
    resampling_plan plan;
} lookup_work;

vxg_status lookup_on_host(vxg_job *job, lookup_work *work);
/* The voxels of `image` that linear interpolation reads for a piece of output. */
vxg_region lookup_reach(const double map[3][4], const vxg_region *piece, const vxg_info *image);

extern const vxg_filter_type spline_prefilter;

#endif
