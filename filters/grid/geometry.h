/* Maps between voxel indices and points in space. */
#ifndef FILTERS_GEOMETRY_H
#define FILTERS_GEOMETRY_H

#include "family.h"

#include <voxgraft/affine.h>

/* Ranges that keep sums of sizes and indices far from overflow. */
#define ANY_INDEX "[-1e17, 1e17]"
#define ANY_COUNT "[0, 1e17]"
#define ANY_SIZE "[1, 1e17]"

vxg_affine affine_direction(const vxg_info *info);
bool direction_is_singular(const vxg_info *info);
/* The largest cosine between two axes, or error in an axis's squared length. */
double direction_shear(const vxg_info *info);
/* Whether that is more than the round-off in a file's header. */
bool is_sheared(const vxg_info *info);
/* In cubic millimetres, or their like for other dimensions. */
double voxel_volume(const vxg_info *info);
/* Moves the origin to a position given in voxels. */
void move_origin(vxg_info *info, const double index[VXG_AXES]);

/* Gives the output the spacing, origin and direction of `grid`, and then those that the
 * OUTPUT_GEOMETRY parameters set. */
vxg_status set_output_geometry(vxg_job *job, const vxg_info *grid);
#define OUTPUT_GEOMETRY                                                                            \
    {"output_spacing", VXG_REAL, VXG_PER_AXIS | VXG_OPTIONAL, .range = "(0, inf)",                 \
     .help = "The output's spacing, in millimetres."},                                             \
        {"output_origin", VXG_REAL, VXG_PER_AXIS | VXG_OPTIONAL, .range = "(-inf, inf)",           \
         .help = "The centre of the output's first voxel."},                                       \
    {                                                                                              \
        "output_direction", VXG_REAL, VXG_LIST | VXG_OPTIONAL,                                     \
            .range = "(-inf, inf)", .help = "The output's direction matrix, row by row."           \
    }

/* Fails unless an input has the dimension of input 0. */
vxg_status require_same_dimension(vxg_job *job, int input);
/* Fails unless an input has as many components as input 0. */
vxg_status require_same_components(vxg_job *job, int input);
/* Asks for one voxel, the least there is, of an input that the piece does not read or that is not
 * connected. */
void request_nothing(vxg_job *job, int input);

#endif
