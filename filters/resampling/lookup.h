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
    int interpolator, window, field_rule;
    bool prefilters;            /* turns the voxels into a B-spline's coefficients first */
    double variances[VXG_AXES]; /* in voxels squared, of a Gaussian before all else */
    bool extrapolates; /* outside the input, takes the nearest voxel rather than `outside` */
    uint64_t outside;  /* the bytes of one output sample */
} lookup;

/* In generate_pipeline: makes the output from input 0, and for FIELD_CONTINUES from input 1. */
vxg_status lookup_graft(vxg_job *job, const lookup *settings);

/* The axes of space. A fourth is time, along which nothing is interpolated. */
static inline int space_axes(const vxg_info *info)
{
    return (int)smaller(info->dimension, 3);
}

/* ---- Its parts ---- */

typedef struct lookup_work {
    const lookup *settings;
    /* `original` is the image whose B-spline coefficients or reals `in` holds. It and `field` are
     * `in` where they are not needed. */
    const vxg_view *in, *field, *original, *out;
    vxg_type real; /* in which to interpolate linearly */
    resampling_plan plan;
    vxg_point_map map;
} lookup_work;

vxg_status lookup_on_host(vxg_job *job, lookup_work *work);
/* The voxels of `image` that linear interpolation reads for a piece of output. */
vxg_region lookup_reach(const double map[3][4], const vxg_region *piece, const vxg_info *image);

/* Gives their number. */
int spline_poles(int order, double poles[2]);
/* The coefficients of `image`, which has input 0's components, along its first axes. They are
 * `real` for a cubic B-spline, and else f64. Orders 0 and 1 give the image itself. */
vxg_filter *add_spline_prefilters(vxg_job *job, vxg_filter *image, int axes, int order,
                                  vxg_type real);

#endif
