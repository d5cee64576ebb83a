#include "composing.h"

#include <inttypes.h>

enum { MOST_COMPONENTS = 64 };

vxg_filter *add_formula_of(vxg_job *job, const char *formula, vxg_type type, vxg_filter *a,
                           vxg_filter *b)
{
    vxg_filter *step = vxg_add(vxg_job_pipeline(job), "expression", a);
    if (b)
        vxg_connect(step, 1, b, 0);
    vxg_set_text(step, "formula", formula);
    vxg_set_integer(step, "output_pixel_type", type);
    return step;
}

vxg_filter *add_conversion(vxg_job *job, vxg_filter *input, vxg_type from, vxg_type to)
{
    if (from == to)
        return input;
    if (vxg_type_is_integer(to))
        input = add_formula_of(job, "rint(a)", from, input, NULL);
    vxg_filter *cast = vxg_add(vxg_job_pipeline(job), "cast", input);
    vxg_set_integer(cast, "output_pixel_type", to);
    return cast;
}

vxg_status graft_converted(vxg_job *job, vxg_filter *result, vxg_type from)
{
    return vxg_graft(job, 0, add_conversion(job, result, from, vxg_job_output_info(job, 0)->type),
                     0);
}

vxg_status graft_by_component(vxg_job *job, const vxg_filter_type *type)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    if (info->components > MOST_COMPONENTS)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components, and may have %d",
                        info->components, MOST_COMPONENTS);
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *whole = vxg_add(inner, "compose", NULL);
    vxg_set_integer(whole, "kind", info->kind);
    for (int component = 0; component < info->components; component++) {
        vxg_filter *part = vxg_add(inner, "vector_index_selection_cast", vxg_job_source(job, 0));
        vxg_set_integer(part, "index", component);
        part = vxg_add_type(inner, type, part);
        for (const vxg_parameter *each = type->parameters; each->name; each++)
            vxg_job_forward(job, each->name, part, each->name);
        vxg_connect(whole, component, part, 0);
    }
    return vxg_graft(job, 0, whole, 0);
}

vxg_filter *add_mean_over(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES])
{
    vxg_filter *mean = vxg_add(vxg_job_pipeline(job), "mean", input);
    vxg_set_integers(mean, "radius", vxg_job_input_info(job, 0)->dimension, radius);
    return mean;
}

double get_box(vxg_job *job, const char *parameter, int64_t radius[VXG_AXES])
{
    double voxels = 1;
    for (int axis = 0; axis < VXG_AXES; axis++)
        radius[axis] = 0;
    vxg_job_integers(job, parameter, vxg_job_input_info(job, 0)->dimension, radius);
    for (int axis = 0; axis < VXG_AXES; axis++)
        voxels *= 2 * (double)radius[axis] + 1;
    return voxels;
}
