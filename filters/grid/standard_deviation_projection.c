/* Distances are taken from the line's first value, so that a large mean costs no digits. */
#include "projection.h"

#include <voxgraft/body.h>

VXG_BODY(sum_distances, (), {
    STATE(0) = POSITION == 0 ? IN(0) : STATE(0);
    const real distance = IN(0) - STATE(0);
    STATE(1) += distance;
    STATE(2) += distance * distance;
    if (POSITION == LENGTH - 1) {
        const real spread = STATE(2) - STATE(1) * STATE(1) / LENGTH;
        OUT(0, spread < 0 || LENGTH == 1 ? 0 : sqrt(spread / (LENGTH - 1)));
    }
});

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_job_traversal(job)->axis = (int)vxg_job_integer(job, "projection_dimension");
    return describe_projection(job, BLOCK_DEVIATION);
}

const vxg_filter_type standard_deviation_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "standard_deviation_projection",
    .help = "The sample standard deviation along an axis, or 0 for a single voxel.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_FUSES | VXG_REPEATABLE,
    .output_type = VXG_F64,
    .parameters = PARAMETERS(PROJECTION_DIMENSION),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&sum_distances, .real = VXG_F64),
    .gpu_generate_data = projection_on_device,
    .state_size = sizeof(block_reduction),
    .tolerance = 1e-12,
};
