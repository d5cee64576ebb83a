/* Short ways to add common steps in generate_pipeline. */
#ifndef FILTERS_COMPOSING_H
#define FILTERS_COMPOSING_H

#include "family.h"

/* An `expression` of one or two images, whose named values can then be set. */
vxg_filter *add_formula_of(vxg_job *job, const char *formula, vxg_type type, vxg_filter *a,
                           vxg_filter *b);
/* Converts, unless `from` and `to` are the same. Integers are rounded to nearest, and saturate. */
vxg_filter *add_conversion(vxg_job *job, vxg_filter *input, vxg_type from, vxg_type to);
/* Grafts an image of the type `from` as the output, with that conversion. */
vxg_status graft_converted(vxg_job *job, vxg_filter *result, vxg_type from);
/* For a vector image: runs the composite, whose descriptor is `type`, on each component. */
vxg_status graft_by_component(vxg_job *job, const vxg_filter_type *type);
/* The mean over a box with a radius for each axis. The edge voxel repeats. */
vxg_filter *add_mean_over(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES]);

/* Reads a radius for each axis, and gives the number of voxels in its box. */
double get_box(vxg_job *job, const char *parameter, int64_t radius[VXG_AXES]);

#define BOX_RADIUS(name, usual)                                                                    \
    {                                                                                              \
        name, VXG_INTEGER, VXG_PER_AXIS, usual, "[0, 1000000000]",                                 \
            .help = "How far the window reaches from its centre, in voxels."                       \
    }

#endif
