/* Every voxel that is not 0 is object, even a NaN, and voxels that touch join whatever their
 * values. Labels count from 1 in the memory order of the components' first voxels. */
#include "labels/capacity.h"
#include "labels/connectivity.h"

static vxg_status choose_expression(vxg_job *job)
{
    return vxg_job_set_expression(job, vxg_job_inputs(job) > 1 ? "a != 0 && b != 0" : "a != 0");
}

static const vxg_filter_type object_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "object_mask",
    .help = "Marks the voxels that are 0 in no input.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U8,
    .generate_output_information = choose_expression,
    .expression = "a != 0",
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *mask = vxg_job_source(job, 0);
    if (vxg_job_inputs(job) > 1 || vxg_job_input_info(job, 0)->type != VXG_U8)
        mask = vxg_add_type(inner, &object_mask, mask);
    if (vxg_job_inputs(job) > 1)
        vxg_connect(mask, 1, vxg_job_source(job, 1), 0);
    vxg_filter *labels = vxg_add_type(inner, &numbered_components, mask);
    vxg_job_forward(job, "fully_connected", labels, "fully_connected");
    /* A checkerboard has the most components. */
    int64_t most = parts(vxg_info_samples(vxg_job_input_info(job, 0)), 2);
    return graft_labels(job, labels, "object_count", (double)most);
}

const vxg_filter_type connected_component_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "connected_component",
    .help = "Numbers the connected groups of voxels that are not 0, within the optional mask in1.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U32,
    .parameters = PARAMETERS(FULLY_CONNECTED),
    .measurements = (const char *const[]){"object_count", NULL},
    .generate_pipeline = generate_pipeline,
    .example = "in1=@mask , @in0 ! binary_threshold 75 name=mask",
};
