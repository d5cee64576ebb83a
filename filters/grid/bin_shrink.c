/* The mean of each block of voxels. What is left over at the end of an axis is dropped. */
#include "block_reduction.h"

#include <inttypes.h>

static vxg_status generate_output_information(vxg_job *job)
{
    block_reduction *self = vxg_job_state(job);
    vxg_info *out = vxg_job_output_info(job, 0);
    double centre[VXG_AXES];
    *self = (block_reduction){BLOCK_MEAN, {1, 1, 1, 1}};
    vxg_job_integers(job, "shrink_factors", out->dimension, self->factors);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (self->factors[axis] > out->size[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "shrink_factors=%" PRId64 " exceeds the %" PRId64 " voxels of axis %d",
                            self->factors[axis], out->size[axis], axis);
        centre[axis] = (double)(self->factors[axis] - 1) / 2;
    }
    move_origin(out, centre);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        out->size[axis] /= self->factors[axis];
        out->spacing[axis] *= (double)self->factors[axis];
    }
    return VXG_OK;
}

const vxg_filter_type bin_shrink_filter = {
    BLOCK_REDUCTION_FILTER,
    .name = "bin_shrink",
    .help = "Shrinks by averaging blocks of voxels. Integers are rounded, halves upward.",
    .parameters = PARAMETERS({"shrink_factors", VXG_INTEGER, VXG_PER_AXIS, "1", ANY_SIZE,
                              .help = "A block's size, in voxels."}),
    .generate_output_information = generate_output_information,
    .gpu_generate_data = block_reduction_on_device,
    .example = "shrink_factors=2,3,2",
    .tolerance = 1e-7,
};
