/* The transform that is being optimised: how it moves the samples, and how the metric's derivative
 * by them becomes that by its parameters. */
#ifndef FILTERS_REGISTRATION_METHOD_MOTION_H
#define FILTERS_REGISTRATION_METHOD_MOTION_H

#include "registration/pyramid.h"

/* In the order of kernels/registration/pose.h. */
#define MOTION_KINDS                                                                               \
    "translation|euler|versor|versor_rigid|similarity|affine|bspline|displacement_field"

typedef struct motion {
    const pyramid *fixed, *moving;
    const vxg_object *transform; /* of one of those kinds */
    vxg_affine outer;            /* applies after it */
    double update_variance;      /* smooths the derivative of a B-spline or a field */
} motion;

/* The position of a transform's kind among those, or -1. */
int motion_kind_of(const vxg_object *transform);

/* How many millimetres a unit of each parameter moves the fixed image's domain, as a root mean
 * square. A B-spline or a field has 12 ones. */
void find_shifts(const motion *self, double *shifts);

/* The transform's parameters as an image of f64, and the transform that has other ones. */
vxg_filter *add_parameters(vxg_job *job, const motion *self);
vxg_object *transform_with(const motion *self, vxg_image *parameters);

/* A step that samples a level of the moving image at the moved points of the fixed image's samples.
 * Its vectors are the gradients there. */
vxg_filter *add_warp(vxg_job *job, const motion *self, vxg_filter *parameters, vxg_filter *samples,
                     vxg_filter *level);

/* The derivative of `metric`, which reads that step, in the form of the parameters. */
vxg_filter *add_derivative(vxg_job *job, const motion *self, vxg_filter *parameters,
                           vxg_filter *samples, vxg_filter *warp, vxg_filter *metric);

/* ---- method_splines.c: the same for a B-spline or a field. Its pose is the outer map. ---- */

vxg_filter *add_displaced_points(vxg_job *job, const motion *self, vxg_filter *parameters,
                                 vxg_filter *samples);
vxg_filter *add_spline_derivative(vxg_job *job, const motion *self, vxg_filter *parameters,
                                  vxg_filter *samples, vxg_filter *warp, vxg_filter *metric);

#endif
