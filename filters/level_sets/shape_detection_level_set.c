/* The front of Malladi, Sethian and Vemuri (1995). in1 is an edge potential: near 0 on edges and
 * near 1 elsewhere. It scales both the speed and the curvature, so the front comes to rest at
 * edges.
 */
#include "level_sets/sparse_field.h"

static vxg_status generate_pipeline(vxg_job *job)
{
    return graft_level_set(job, (front_motion){.speed = vxg_job_source(job, 1),
                                               .law = SLOWED_AT_VOXEL,
                                               .tolerance = rms_tolerance(job, 0.02)});
}

const vxg_filter_type shape_detection_level_set_filter = {
    LEVEL_SET_FILTER,
    .name = "shape_detection_level_set",
    .help = "Grows the level set in0, which is negative inside, until it meets the low values of "
            "the edge potential in1.",
    .inputs = 2,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(MOTION_PARAMETERS, MAXIMUM_RMS_ERROR),
    .generate_pipeline = generate_pipeline,
    .example = LEVEL_SET_EXAMPLE(""),
};
