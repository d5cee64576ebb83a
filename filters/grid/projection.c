/* One voxel for each line along an axis. The axis stays, as one thick slice at the same origin. */
#include "block_reduction.h"

#define PROJECTION_DIMENSION                                                                       \
    PARAMETERS({"projection_dimension", VXG_INTEGER, 0, "0", "[0, 3]",                             \
                .help = "The axis along which to project."})

static vxg_status describe_projection(vxg_job *job, int operation)
{
    block_reduction *self = vxg_job_state(job);
    vxg_info *out = vxg_job_output_info(job, 0);
    int axis = (int)vxg_job_integer(job, "projection_dimension");
    if (axis >= out->dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "projection_dimension=%d, but the last axis is %d",
                        axis, out->dimension - 1);
    *self = (block_reduction){operation, {1, 1, 1, 1}};
    self->factors[axis] = out->size[axis];
    out->spacing[axis] *= (double)out->size[axis];
    out->size[axis] = 1;
    return VXG_OK;
}

static vxg_status describe_maximum(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->kind == VXG_KIND_COMPLEX)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 is complex, and must be real: take its abs");
    return describe_projection(job, BLOCK_MAXIMUM);
}

const vxg_filter_type maximum_projection_filter = {
    BLOCK_REDUCTION_FILTER,
    .name = "maximum_projection",
    .help = "The largest value along an axis. NaN is passed over.",
    .parameters = PROJECTION_DIMENSION,
    .generate_output_information = describe_maximum,
};

static vxg_status describe_mean(vxg_job *job)
{
    return describe_projection(job, BLOCK_MEAN);
}

const vxg_filter_type mean_projection_filter = {
    BLOCK_REDUCTION_FILTER,
    .name = "mean_projection",
    .help = "The mean along an axis.",
    .output_type = VXG_F64,
    .parameters = PROJECTION_DIMENSION,
    .generate_output_information = describe_mean,
    .tolerance = 1e-13,
};
