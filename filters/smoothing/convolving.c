#include "convolving.h"

#include "kernels/smoothing/convolution.h"
#include "kernels/smoothing/convolution_sum.cu.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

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

/* Taps such as 0.1, 0.2 and -0.3 miss 0 by their round-off. Where they cancel, their number times
 * their deviation bounds the sum of their magnitudes. */
static vxg_status check_kernel_sum(vxg_job *job)
{
    bool is_pending = vxg_job_is_pending(job, "sum");
    if (vxg_job_is_pending(job, "sigma") || is_pending)
        return VXG_OK;
    double sum = vxg_job_real(job, "sum"),
           taps = (double)vxg_info_samples(vxg_job_input_info(job, 0));
    if (sum == 0 || fabs(sum) < FLT_EPSILON * taps * vxg_job_real(job, "sigma"))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "normalize=1 cannot divide by the sum of the kernel, in1, which is 0");
    return VXG_OK;
}

static const vxg_filter_type checked_kernel = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "checked_kernel",
    .help = "Passes a kernel on, unless its measured sum is 0.",
    .inputs = 1,
    .outputs = 1,
    .parameters =
        PARAMETERS({"sum", VXG_REAL, .initial = "1"}, {"sigma", VXG_REAL, .initial = "0"}),
    .generate_output_information = check_kernel_sum,
    /* A measurement that no expression reads would be fetched, and so waited for. */
    .expression = "sum == 0 ? 0 : a",
};

vxg_filter *add_checked_kernel(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *kernel = vxg_job_source(job, 1);
    if (vxg_job_integer(job, "normalize")) {
        vxg_filter *taps = vxg_add(inner, "statistics", kernel);
        kernel = vxg_add_type(inner, &checked_kernel, kernel);
        vxg_set_measured(kernel, "sum", taps, "sum");
        vxg_set_measured(kernel, "sigma", taps, "sigma");
    }
    return kernel;
}

vxg_status graft_convolving_step(vxg_job *job, const vxg_filter_type *type)
{
    vxg_filter *kernel = add_checked_kernel(job);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), type, vxg_job_source(job, 0));
    vxg_connect(step, 1, kernel, 0);
    for (const vxg_parameter *given = type->parameters; given->name; given++)
        vxg_job_forward(job, given->name, step, given->name);
    return vxg_graft(job, 0, step, 0);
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
