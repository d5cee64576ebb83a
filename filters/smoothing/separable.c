#include "separable.h"

vxg_status separable_request(vxg_job *job)
{
    separable_take_stencil(job);
    return vxg_job_request_around(job, 0, ((const separable *)vxg_job_state(job))->radius);
}

separable_arithmetic separable_arithmetic_for(const separable *filter, vxg_type in, vxg_type out)
{
    vxg_type real = filter->needs_f64 ? VXG_F64 : vxg_stencil_type(in, out);
    int rounding = vxg_type_is_integer(out) ? ROUND : KEEP;
    if (filter->divisor == 0)
        return (separable_arithmetic){real, rounding, 0};
    return (separable_arithmetic){real, MULTIPLY | rounding, 1 / filter->divisor};
}

separable_pass separable_whole_pass(const separable *filter, const vxg_view *in,
                                    const vxg_view *out)
{
    separable_pass pass = {.components = in->info->components};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        pass.input_size[axis] = in->region.size[axis];
        pass.output_size[axis] = out->region.size[axis];
        pass.shift[axis] = out->region.index[axis] - in->region.index[axis];
        pass.radius[axis] = filter->radius[axis];
    }
    return pass;
}

separable_pass separable_part(const separable_pass *whole, int first, int last)
{
    separable_pass part = *whole;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (axis < first)
            part.input_size[axis] = whole->output_size[axis];
        if (axis > last)
            part.output_size[axis] = whole->input_size[axis];
        if (axis < first || axis > last)
            part.shift[axis] = part.radius[axis] = 0;
    }
    return part;
}

int64_t separable_output_samples(const separable_pass *pass)
{
    const int64_t *size = pass->output_size;
    return size[0] * size[1] * size[2] * size[3] * pass->components;
}

separable_lines separable_lines_along(const separable_pass *pass, int axis)
{
    separable_lines along = {pass->components,       1,
                             pass->input_size[axis], pass->output_size[axis],
                             pass->shift[axis],      pass->radius[axis]};
    for (int other = 0; other < VXG_AXES; other++) {
        along.inner *= other < axis ? pass->output_size[other] : 1;
        along.outer *= other > axis ? pass->output_size[other] : 1;
    }
    return along;
}

const vxg_view *separable_taps(vxg_job *job, const separable *filter, vxg_type real, int axis)
{
    static const double one = 1;
    int64_t count = 2 * filter->radius[axis] + 1;
    return vxg_job_table(job, real, count, VXG_F64, count == 1 ? &one : filter->taps[axis]);
}
