/* The step from which all morphology is made: the highest or lowest voxel under an element. */
#ifndef FILTERS_DILATION_H
#define FILTERS_DILATION_H

#include "element.h"

#define KERNEL_RADIUS                                                                              \
    {                                                                                              \
        "kernel_radius", VXG_INTEGER, VXG_PER_AXIS, "1", RADIUS_RANGE,                             \
            .help = "How far the element reaches, in voxels."                                      \
    }
#define KERNEL_TYPE                                                                                \
    {                                                                                              \
        "kernel_type", VXG_CHOICE, 0, "ball", ELEMENT_SHAPES, .help = "The element's shape."       \
    }

/* It has those two parameters, and `erodes`, `outside_wins` and `margin`. */
extern const vxg_filter_type dilation_step;

/* For elements that are too large for a network. Passes serve all, and lines are faster. */
bool lines_suit(const rank_work *work, const element *shape);
vxg_status dilate_by_lines(const rank_work *work, const element *shape);
vxg_status dilate_in_passes(const rank_work *work, const element *shape);

#endif
