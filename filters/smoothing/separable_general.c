/* One kernel for every radius and size, which takes a pass for each axis. */
#include "separable.h"

#include "kernels/smoothing/separable_general.cu.h"

vxg_status separable_in_general(vxg_job *job, const vxg_view *in, const vxg_view *out)
{
    const separable *filter = vxg_job_state(job);
    separable_arithmetic sums = separable_arithmetic_for(filter, in->type, out->type);
    separable_pass whole = separable_whole_pass(filter, in, out);
    int axes[VXG_AXES] = {0}, count = 0;
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (filter->radius[axis] > 0)
            axes[count++] = axis;
    /* No pass gives more than it takes, and two places serve them in turn. */
    const vxg_view *scratch =
        vxg_job_scratch(job, sums.real, larger(smaller(count - 1, 2) * in->samples, 1));
    for (int64_t turn = 0, from = -1; turn < larger(count, 1); turn++) {
        int axis = axes[turn];
        separable_pass pass = separable_part(&whole, axis, axis);
        int64_t to = turn + 1 < count ? turn % 2 * in->samples : -1;
        struct {
            separable_lines lines;
            int64_t from, to;
        } along = {separable_lines_along(&pass, axis), from, to};
        const vxg_view *taps = separable_taps(job, filter, sums.real, axis);
        vxg_kernel *kernel = vxg_job_kernel(job, separable_general_cu, "separable_general");
        vxg_define_type(kernel, "real", sums.real);
        vxg_define_type(kernel, "coordinate", in->samples > INT32_MAX / 2 ? VXG_I64 : VXG_I32);
        vxg_define(kernel, "FINISH", sums.finish);
        vxg_pass_input(kernel, in);
        vxg_pass_output(kernel, out);
        vxg_pass_real(kernel, sums.operand);
        vxg_pass_view(kernel, scratch);
        vxg_pass_view(kernel, taps);
        vxg_pass_struct(kernel, &along, sizeof along);
        vxg_launch_over(kernel, separable_output_samples(&pass));
        from = to;
    }
    return vxg_job_status(job);
}
