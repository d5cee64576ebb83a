/* The traversal of resample and warp: each output voxel looks its value up in the input. */
#ifndef FILTERS_LOOKUP_H
#define FILTERS_LOOKUP_H

#include "grid/geometry.h"

#include <voxgraft/point_map.h>
#include <voxgraft/transform.h>

#include "kernels/resampling/resampling_plan.h"

typedef struct lookup {
    vxg_info output;
    vxg_object *transform; /* NULL for none */
    int interpolator, field_rule;
    bool extrapolates; /* outside the input, takes the nearest voxel rather than `outside` */
    uint64_t outside;  /* the bytes of one output sample */
} lookup;

/* In generate_pipeline: makes the output from input 0, and for FIELD_CONTINUES from input 1. */
vxg_status lookup_graft(vxg_job *job, const lookup *settings);

/* ---- Its parts ---- */

typedef struct lookup_work {
    const lookup *settings;
    /* `original` is the image whose B-spline coefficients `in` holds. It and `field` are `in` where
     * they are not needed. */
    const vxg_view *in, *field, *original, *out;
    vxg_type real; /* in which to interpolate linearly */
    resampling_plan plan;
    vxg_point_map map;
} lookup_work;

vxg_status lookup_on_host(vxg_job *job, lookup_work *work);
/* The voxels of `image` that linear interpolation reads for a piece of output. */
vxg_region lookup_reach(const double map[3][4], const vxg_region *piece, const vxg_info *image);

extern const vxg_filter_type spline_prefilter;

#endif
