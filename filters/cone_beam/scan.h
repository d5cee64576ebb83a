/* What the cone-beam filters share: the geometry's parameter, and the grids of stacks and volumes.
 * A stack's first two physical coordinates are the detector's u and v; its third index is the view.
 */
#ifndef FILTERS_CONE_BEAM_SCAN_H
#define FILTERS_CONE_BEAM_SCAN_H

#include "family.h"

#include <voxgraft/geometry.h>

#define GEOMETRY                                                                                   \
    {                                                                                              \
        "geometry", VXG_OBJECT,                                                                    \
            .help = "The scanner's geometry: RTK's XML file, or orbit:views=N,sid=...",            \
            .object_type = &vxg_geometry_type                                                      \
    }

/* For filters whose output lies on a new grid, unless they add into an input. */
#define OUTPUT_GRID                                                                                \
    {"size", VXG_INTEGER, VXG_LIST | VXG_OPTIONAL, .range = "[1, inf)",                            \
     .help = "Samples along each axis of the output."},                                            \
        {"spacing", VXG_REAL, VXG_LIST | VXG_OPTIONAL, .range = "(0, inf)",                        \
         .help = "In millimetres; by default 1."},                                                 \
    {                                                                                              \
        "origin", VXG_REAL, VXG_LIST | VXG_OPTIONAL,                                               \
            .range = "(-inf, inf)",                                                                \
            .help = "The first sample's centre; by default the grid is centred."                   \
    }

static inline vxg_object *geometry_of(vxg_job *job)
{
    return vxg_job_object(job, "geometry");
}

/* Fails unless the image can be a stack with one slice for each view. A single view may be 2-D. */
vxg_status check_stack(vxg_job *job, const vxg_info *stack);

/* In generate_output_information: output 0 becomes an f32 volume or stack on the grid of the input
 * `addend` if that is connected, and else on that of OUTPUT_GRID. */
vxg_status choose_volume_grid(vxg_job *job, int addend);
vxg_status choose_stack_grid(vxg_job *job, int addend);

/* For filters that add view after view of input 0: in generate_input_requested_region, and in data
 * hooks. A single view of two axes is not cut. */
void take_views_in_slabs(vxg_job *job);
vxg_slab views_of_call(const vxg_job *job);

/* The matrices that take (index, 1) to a point, and (point, 1) to a continuous index. For a stack,
 * use two axes: the third is then left as it is. */
void index_to_point(const vxg_info *grid, int axes, double matrix[3][4]);
void point_to_index(const vxg_info *grid, int axes, double matrix[3][4]);

#endif
