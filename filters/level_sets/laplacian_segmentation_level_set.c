/* The speed is the Laplacian of in1, which changes its sign at an edge. So this refines a front
 * that is already near the edge of a dark object. */
#include "level_sets/sparse_field.h"

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *feature = add_f32(job, vxg_job_source(job, 1));
    vxg_filter *speed = vxg_add(vxg_job_pipeline(job), "laplacian", feature);
    return graft_level_set(job, (front_motion){.speed = speed,
                                               .law = DRIVEN_AT_FRONT,
                                               .tolerance = rms_tolerance(job, 0.02)});
}

const vxg_filter_type laplacian_segmentation_level_set_filter = {
    LEVEL_SET_FILTER,
    .name = "laplacian_segmentation_level_set",
    .help = "Moves the level set in0, which is negative inside, to the zeros of the Laplacian of "
            "in1. A bright object needs reverse_expansion_direction.",
    .inputs = 2,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(MOTION_PARAMETERS, MAXIMUM_RMS_ERROR),
    .generate_pipeline = generate_pipeline,
    .example = LEVEL_SET_EXAMPLE(""),
    .tolerance = 1e-4,
};
