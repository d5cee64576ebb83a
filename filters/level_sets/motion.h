/* The equation of motion of the segmenting level sets. in0 is the first level set, and in1 the
 * image from which a filter makes the front's speed. */
#ifndef FILTERS_LEVEL_SETS_MOTION_H
#define FILTERS_LEVEL_SETS_MOTION_H

#include "level_sets/sparse_field.h"

/* clang-format off */
#define MOTION_PARAMETERS                                                                          \
    {"propagation_scaling", VXG_REAL, 0, "1", "(-inf, inf)",                                       \
     .help = "The weight of the speed, which drives the front outwards where it is positive."},    \
    {"curvature_scaling", VXG_REAL, 0, "1", "(-inf, inf)",                                         \
     .help = "The weight of the curvature, which smooths the front."},                             \
    {"reverse_expansion_direction", VXG_BOOLEAN, .initial = "0",                                   \
     .help = "A positive speed drives the front inwards."}
/* clang-format on */

/* The `motion` for add_next_band. The speed is f32, on the band's grid. */
vxg_filter *add_motion(vxg_job *job, vxg_filter *band, vxg_filter *speed);

#endif
