/* The step from which all morphology is made: the highest or lowest voxel under an element. */
#ifndef FILTERS_DILATION_H
#define FILTERS_DILATION_H

#include "element.h"
#include "polygon.h"

#define KERNEL_RADIUS                                                                              \
    {                                                                                              \
        "kernel_radius", VXG_INTEGER, VXG_PER_AXIS, "1", RADIUS_RANGE,                             \
            .help = "How far the element reaches, in voxels."                                      \
    }
#define KERNEL_TYPE                                                                                \
    {                                                                                              \
        "kernel_type", VXG_CHOICE, 0, "ball", ELEMENT_SHAPES,                                      \
            .help =                                                                                \
                "The element's shape. Of the polygons, only polygon6 and polygon7 span 3 axes."    \
    }
#define SAFE_BORDER                                                                                \
    {                                                                                              \
        "safe_border", VXG_BOOLEAN,                                                                \
            .initial = "1", .help = "Lets the first step spread beyond the image's border."        \
    }

/* It has the first two of those parameters, and `erodes`, `outside_wins`, `margin` and `polygon`.
 */
extern const vxg_filter_type dilation_step;

/* For elements that are too large for a network. Passes serve all, and lines are faster. */
bool lines_suit(const rank_work *work, const element *shape);
vxg_status dilate_by_lines(const rank_work *work, const element *shape);
vxg_status dilate_in_passes(const rank_work *work, const element *shape);
/* Along a polygon's lines in turn, each of which ends at the edge of `box`. That is the polygon's
 * box, in the output's indices. */
vxg_status dilate_along_polygon(const rank_work *work, const polygon *shape, const vxg_region *box,
                                bool is_reversed);

#endif
