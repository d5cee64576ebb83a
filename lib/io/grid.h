/* Turning what headers say about space into spacings and directions. */
#ifndef IO_GRID_H
#define IO_GRID_H

#include <voxgraft/info.h>

/* Gives every axis a size of 1, a spacing of 1 and its own direction. */
void grid_reset(vxg_info *info, int dimension);
/* Sets an axis's spacing and direction from the step between its voxels. */
void grid_set_step(vxg_info *info, int axis, const double step[VXG_AXES]);
/* A negative spacing turns its axis around, as in ITK. */
void grid_turn_negative_axes(vxg_info *info);
/* Makes the third axis the normal of the first two. */
void grid_set_normal(vxg_info *info);
/* Between RAS and LPS, or between LAS and LPS. */
void grid_mirror(vxg_info *info, bool x, bool y);

typedef struct position {
    double at[VXG_AXES];
} position;

/* Derives the last axis from the positions of its slices, and refuses uneven ones. Slices that
 * all lie in one place leave the axis as it is. */
vxg_status grid_fit_slices(vxg_info *info, const position *slices);

#endif
