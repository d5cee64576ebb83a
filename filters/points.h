/* For parameters that list voxels by their indices, one after another. */
#ifndef FILTERS_POINTS_H
#define FILTERS_POINTS_H

#include "family.h"

#define POINT_LIST(name, text)                                                                     \
    {                                                                                              \
        name, VXG_INTEGER, VXG_LIST | VXG_OPTIONAL, .range = "[0, inf)", .help = (text)            \
    }
#define SEED_DIMENSION                                                                             \
    {                                                                                              \
        "seed_dimension", VXG_INTEGER, 0, "0", "[0, inf)",                                         \
            .help = "Unless 0, the values in each seed, to check against the image. Python sets "  \
                    "it for a list of points."                                                     \
    }

/* In generate_output_information of a filter with SEED_DIMENSION: requires at least one seed, and
 * that each is a voxel of in0. */
vxg_status check_points(vxg_job *job, const char *parameter);

typedef struct voxel_list {
    int64_t *offsets, count;
} voxel_list;

/* In generate_data: where such a parameter's voxels lie in in0. It is empty after a failure. */
voxel_list list_voxels(vxg_job *job, const char *parameter);

#endif
