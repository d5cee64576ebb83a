/* ITK's polygons, which are defined by dilating along a few slanted lines in turn. Each direction
 * parts a box of voxels into parallel Bresenham lines that start at one of its faces. So a line's
 * steps depend on where a voxel lies, and on the size of the box. */
#ifndef FILTERS_POLYGON_H
#define FILTERS_POLYGON_H

#include "rank/rank.h"

enum { MOST_POLYGON_LINES = 9 };

typedef struct polygon_line {
    int axis;                /* along which each step moves by one voxel */
    int64_t length;          /* of the box along that */
    int64_t half;            /* the steps that it reaches to either side */
    int64_t slope[VXG_AXES]; /* a vector after which the steps repeat */
    bool is_straight;        /* all steps are the same */
} polygon_line;

typedef struct polygon {
    int count;
    polygon_line lines[MOST_POLYGON_LINES];
    int64_t reach[VXG_AXES], line_reach[VXG_AXES]; /* of all lines together, and of the furthest */
} polygon;

/* For a box of `size`. The polygon spans the axes whose radius is not 0. */
vxg_status polygon_make(polygon *self, int lines, const int64_t *radius, const int64_t *size);
/* Where so many steps lead from a voxel at `position` along the line's axis, as an offset in an
 * image of `size`. */
int64_t polygon_offset(const polygon_line *line, int64_t position, int64_t steps,
                       const int64_t *size);
/* Makes the flags for the voxels of the box that its centre is dilated to. The caller frees them.
 */
bool *polygon_draw(const polygon *self, const int64_t *size);

/* A line is dilated along in rounds, each of which takes a voxel and two others at this distance.
 * It is short enough that nothing inside the box is reached only by way of the outside. */
static inline int64_t polygon_stride(const polygon_line *line, int64_t reached)
{
    return smaller(reached + 1, line->half - reached);
}

#endif
