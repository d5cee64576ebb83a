/* The grid of a source, from its parameters size, spacing and dimension. */
#ifndef FILTERS_SOURCES_SOURCE_GRID_H
#define FILTERS_SOURCES_SOURCE_GRID_H

#include "family.h"

#define SOURCE_SIZE(initial)                                                                       \
    {                                                                                              \
        "size", VXG_INTEGER, VXG_PER_AXIS, initial, "[1, inf)", .help = "Voxels along each axis."  \
    }
#define SOURCE_SPACING                                                                             \
    {                                                                                              \
        "spacing", VXG_REAL, VXG_PER_AXIS, "1", "(0, inf)", .help = "In millimetres."              \
    }
#define SOURCE_DIMENSION                                                                           \
    {                                                                                              \
        "dimension", VXG_INTEGER, VXG_OPTIONAL,                                                    \
            .range = "[1, 4]", .help = "By default the number of sizes, or 3 for a single one."    \
    }
#define SOURCE_PIXEL_TYPE                                                                          \
    {                                                                                              \
        "output_pixel_type", VXG_PIXEL_TYPE, .initial = "f32", .help = "The output's pixel type."  \
    }

#define SOURCE_PLACE                                                                               \
    {"origin", VXG_REAL, VXG_PER_AXIS, "0", "(-inf, inf)", .help = "The first voxel's centre."},   \
    {                                                                                              \
        "direction", VXG_REAL, VXG_LIST | VXG_OPTIONAL,                                            \
            .range = "(-inf, inf)",                                                                \
            .help = "The direction matrix, row by row; by default the identity."                   \
    }
/* All that SimpleITK's sources have in common. */
#define SOURCE_GRID                                                                                \
    SOURCE_SIZE("64"), SOURCE_SPACING, SOURCE_PLACE, SOURCE_DIMENSION, SOURCE_PIXEL_TYPE

static inline vxg_info *set_source_grid(vxg_job *job)
{
    vxg_info *info = vxg_job_output_info(job, 0);
    info->dimension = vxg_job_count(job, "size") > 1 ? vxg_job_count(job, "size") : 3;
    if (vxg_job_count(job, "dimension"))
        info->dimension = (int)vxg_job_integer(job, "dimension");
    vxg_job_integers(job, "size", info->dimension, info->size);
    vxg_job_reals(job, "spacing", info->dimension, info->spacing);
    return info;
}

/* That, and the origin and direction of SOURCE_PLACE. */
static inline vxg_status place_source(vxg_job *job)
{
    vxg_info *info = set_source_grid(job);
    int dimension = info->dimension, given = vxg_job_count(job, "direction");
    if (vxg_job_reals(job, "origin", dimension, info->origin) != VXG_OK || given == 0)
        return vxg_job_status(job);
    if (given != dimension * dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "direction has %d value%s, and must have %d", given,
                        plural(given), dimension * dimension);
    double rows[VXG_AXES * VXG_AXES];
    vxg_job_reals(job, "direction", given, rows);
    bool is_zero = true;
    for (int i = 0; i < given; i++) {
        info->direction[i / dimension][i % dimension] = rows[i];
        is_zero &= rows[i] == 0;
    }
    return is_zero ? vxg_fail(VXG_ERROR_ARGUMENT, "direction is all 0") : VXG_OK;
}

#endif
