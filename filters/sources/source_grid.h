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

#endif
