/* Whitaker's sparse field (1998) works on a band: the level set near its front, in f32 and in units
 * of the finest spacing. A voxel's sign tells its side, and its magnitude its layer. With N axes:
 *
 *     below 0.5      the active layer, which alone follows the equation of motion
 *     up to N + 0.5  the layers around it, each 1 further from 0 than its nearest neighbour
 *     N + 0.75       in no layer
 *     N + 0.875      the same on the image's border
 *     N + 1          on the border, and closed to the front
 *
 * Between iterations a band has only its active layer, and a list names those voxels. These are the
 * steps that work on the two, for vxg_add_type. */
#ifndef FILTERS_LEVEL_SETS_BAND_H
#define FILTERS_LEVEL_SETS_BAND_H

#include "family.h"

/* Makes the list for the band in0. */
extern const vxg_filter_type list_front;

/* One iteration. It takes the band, the list, the f32 speed and perhaps the f32 vectors of the
 * advection, and gives the first two anew. It measures `rms_change`. */
extern const vxg_filter_type advance_front;

/* Gives a band all its layers, from it and its list. If the front has met a NaN or an infinity, the
 * result is all NaN. */
extern const vxg_filter_type complete_band;

/* What the speed does, for the parameter `law` of advance_front. */
typedef enum front_law {
    DRIVEN_AT_FRONT, /* It drives the front, and is interpolated at the front's nearest point. */
    SLOWED_AT_VOXEL, /* It also scales the curvature, and is that of the voxel. */
    CONFINED /* Its sign is the side on which the voxel must stay. The spacing is ignored. */
} front_law;

#endif
