#include "convolving.h"

#include "kernels/smoothing/convolution.h"
#include "kernels/smoothing/convolution_sum.cu.h"

#include <inttypes.h>

enum { SAME, VALID };

void taps_before(vxg_job *job, int64_t before[VXG_AXES])
{
    bool is_valid = vxg_job_integer(job, "output_region_mode") == VALID;
    for (int axis = 0; axis < VXG_AXES; axis++)
        before[axis] = is_valid ? 0 : (vxg_job_input_info(job, 1)->size[axis] - 1) / 2;
}

vxg_status convolved_information(vxg_job *job)
{
    const vxg_info *kernel = vxg_job_input_info(job, 1);
    vxg_info *info = vxg_job_output_info(job, 0);
    if (kernel->components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the kernel, in1, has %" PRId64 " components, and must have one",
                        kernel->components);
    if (kernel->dimension > info->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the kernel, in1, has the dimension %d, but the image only %d",
                        kernel->dimension, info->dimension);
    if (vxg_job_integer(job, "output_region_mode") == SAME)
        return VXG_OK;
    for (int axis = 0; axis < info->dimension; axis++) {
        int64_t taps = kernel->size[axis], skipped = (taps - 1) / 2;
        if (taps > info->size[axis])
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "output_region_mode=valid leaves nothing: along axis %d the kernel has "
                            "%" PRId64 " voxels, and the image %" PRId64,
                            axis, taps, info->size[axis]);
        info->size[axis] -= taps - 1;
        for (int row = 0; row < info->dimension; row++)
            info->origin[row] += info->direction[row][axis] * info->spacing[axis] * (double)skipped;
    }
    return VXG_OK;
}

vxg_status request_under_kernel(vxg_job *job)
{
    bool wraps = vxg_job_integer(job, "boundary_condition") == PERIODIC_PAD;
    vxg_region region = *vxg_job_region(job);
    int64_t before[VXG_AXES];
    taps_before(job, before);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t size = vxg_job_input_info(job, 0)->size[axis];
        region.index[axis] -= before[axis];
        region.size[axis] += vxg_job_input_info(job, 1)->size[axis] - 1;
        if (wraps && (region.index[axis] < 0 || region.index[axis] + region.size[axis] > size)) {
            region.index[axis] = 0;
            region.size[axis] = size;
        }
    }
    return vxg_job_request(job, 0, &region);
}

void sum_kernel_on_host(vxg_job *job, const vxg_view *kernel, const vxg_view *sum)
{
    if (vxg_job_status(job) != VXG_OK)
        return;
    double lanes[KERNEL_SUM_LANES] = {0}, taps[KERNEL_SUM_LANES];
    for (int64_t first = 0; first < kernel->samples; first += KERNEL_SUM_LANES) {
        int64_t count = smaller(KERNEL_SUM_LANES, kernel->samples - first);
        vxg_load(kernel, first, count, VXG_F64, taps);
        for (int64_t lane = 0; lane < count; lane++)
            lanes[lane] += sum->type == VXG_F32 ? (float)taps[lane] : taps[lane];
    }
    for (int lane = 1; lane < KERNEL_SUM_LANES; lane++)
        lanes[0] += lanes[lane];
    vxg_store(sum, 0, 1, VXG_F64, lanes);
}

void sum_kernel_on_device(vxg_job *job, const vxg_view *kernel, const vxg_view *sum)
{
    vxg_kernel *call = vxg_job_kernel(job, convolution_sum_cu, "sum_kernel");
    vxg_pass_input(call, kernel);
    vxg_pass_integer(call, kernel->samples);
    vxg_pass_view(call, sum);
    vxg_launch(call, (int64_t[3]){1}, (int[3]){KERNEL_SUM_LANES}, 0);
}
