/* The images of a registration: their checks, their coarser levels, and samples of them. */
#ifndef FILTERS_REGISTRATION_PYRAMID_H
#define FILTERS_REGISTRATION_PYRAMID_H

#include "registration/method_steps.h"

#include <voxgraft/transform.h>

typedef struct pyramid {
    vxg_image *values, *mask; /* f32, on one grid; the mask may be NULL */
    vxg_info domain;          /* the part of that grid that holds the mask */
    double centre[VXG_AXES];  /* of the domain. Points count from here, so that f32 holds them. */
    double fill;              /* the share of the domain that lies in the mask */
    double lowest, highest;   /* in the mask */
    double scale;             /* if not 0, levels are clamped to that range, and start at 0 */
} pyramid;

/* The inputs of a registration: the two images, and a mask for each. */
#define REGISTRATION_INPUTS                                                                        \
    .struct_size = sizeof(vxg_filter_type), .inputs = 2, .optional_inputs = 2,                     \
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_MAKES_TABLE,                                  \
    .dimensions = VXG_BIT(2) | VXG_BIT(3),                                                         \
    .generate_output_information = check_registration_inputs

/* They and the parameter `initial_transform` must have one dimension. */
vxg_status check_registration_inputs(vxg_job *job);

/* In a data hook: fills in the fixed and the moving pyramid, and refuses a NaN, a constant image
 * and an empty mask. With `bend`, the moving image is first resampled through that transform. */
vxg_status open_pyramids(vxg_job *job, vxg_object *bend, pyramid pair[2]);
void close_pyramids(pyramid pair[2]);

/* The domain in so many cells along each axis, and in about `count` that are nearly cubes. */
vxg_info cells_of(const pyramid *self, const double *counts);
vxg_info even_cells_of(const pyramid *self, double count);
/* In millimetres: the domain's edge along an axis, and the edge of a cube like it. */
double edge_of(const pyramid *self, int axis);
double extent_of(const pyramid *self);

/* The image, smoothed by a Gaussian in millimetres. If it may, it shrinks as far as that allows. */
vxg_filter *add_level(vxg_job *job, const pyramid *self, double sigma, bool may_shrink);

/* The outputs of a step that samples. A weight is 0 or 1. */
enum { SAMPLED_VALUES, SAMPLED_WEIGHTS, SAMPLED_VECTORS };
vxg_status describe_samples(vxg_job *job);

/* A sample of a level in each cell: at its centre for a seed of 0, and else at a random place. The
 * vectors are the points. */
vxg_filter *add_sampling(vxg_job *job, const pyramid *self, vxg_filter *level,
                         const vxg_info *cells, int64_t seed);

#endif
