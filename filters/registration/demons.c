#include "registration/demons.h"

#include <inttypes.h>
#include <voxgraft/affine.h>

enum { FIXED, MOVING, FIRST_FIELD };

vxg_status check_demons_inputs(vxg_job *job)
{
    int axes = vxg_job_input_info(job, FIXED)->dimension;
    for (int input = FIXED; input <= FIRST_FIELD; input++) {
        const vxg_info *given = vxg_job_input_info(job, input);
        int components = input == FIRST_FIELD ? axes : 1;
        if (given && given->dimension != axes)
            return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %d axes and in%d has %d", axes, input,
                            given->dimension);
        if (given && given->components != components)
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "in%d has %" PRId64 " component%s, and must have %d", input,
                            given->components, plural(given->components), components);
    }
    return VXG_OK;
}

VXG_BODY(find_extremes, (vxg_minimum lowest, vxg_maximum highest), {
    MINIMUM(lowest, IN(0));
    MAXIMUM(highest, IN(0));
});

/* ITK's thresholds would leave an image in small units without any force. */
VXG_FINISH(scale_thresholds, (double lowest, double highest, double *difference, double *divisor), {
    const double scale = fmin(10 * (highest - lowest), 1);
    *difference = 0.001 * scale;
    *divisor = 1e-9 * scale * scale;
});

vxg_filter *add_thresholds(vxg_job *job)
{
    return vxg_job_add_body(job, VXG_TRAVERSAL(&find_extremes, &scale_thresholds),
                            vxg_job_source(job, FIXED));
}

static vxg_status choose_first_field(vxg_job *job)
{
    return vxg_job_set_expression(job, vxg_job_input_info(job, FIRST_FIELD) ? "c" : "per_axis(0)");
}

/* Its inputs have the composite's numbers, for the message if their grids differ. */
static const vxg_filter_type first_field_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "first_field",
    .inputs = 1,
    .optional_inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .output_type = VXG_F64,
    .generate_output_information = choose_first_field,
};

vxg_filter *add_first_field(vxg_job *job)
{
    vxg_filter *first =
        vxg_add_type(vxg_job_pipeline(job), &first_field_step, vxg_job_source(job, FIXED));
    if (vxg_job_input_info(job, FIRST_FIELD))
        vxg_connect(first, FIRST_FIELD, vxg_job_source(job, FIRST_FIELD), 0);
    return first;
}

vxg_filter *add_smoothing(vxg_job *job, vxg_filter *field, const char *smooths,
                          const char *deviations)
{
    if (!vxg_job_integer(job, smooths))
        return field;
    int axes = vxg_job_input_info(job, FIXED)->dimension;
    double variances[VXG_AXES] = {0};
    vxg_job_reals(job, deviations, axes, variances);
    for (int axis = 0; axis < axes; axis++)
        variances[axis] *= variances[axis];
    vxg_filter *smoothed = vxg_add(vxg_job_pipeline(job), "discrete_gaussian", field);
    vxg_set_reals(smoothed, "variance", axes, variances);
    vxg_set_integer(smoothed, "use_image_spacing", false);
    vxg_job_forward(job, "maximum_error", smoothed, "maximum_error");
    vxg_job_forward(job, "maximum_kernel_width", smoothed, "maximum_kernel_width");
    return smoothed;
}

vxg_filter *add_force(vxg_job *job, const vxg_body *force, const vxg_body *finish,
                      vxg_filter *thresholds, vxg_filter *field)
{
    const vxg_info *fixed = vxg_job_input_info(job, FIXED);
    const vxg_affine to_index = vxg_affine_point_to_index(fixed);
    double squares = 0, matrix[VXG_AXES * VXG_AXES];
    for (int axis = 0; axis < fixed->dimension; axis++)
        squares += fixed->spacing[axis] * fixed->spacing[axis];
    for (int i = 0; i < VXG_AXES * VXG_AXES; i++)
        matrix[i] = to_index.matrix[i / VXG_AXES][i % VXG_AXES];
    vxg_filter *step =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(force, finish, .radius = {1, 1, 1, 1},
                                       .components = VXG_ONE_PER_AXIS, .output_type = VXG_F64),
                         vxg_job_source(job, FIXED), vxg_job_source(job, MOVING), field);
    if (vxg_job_count(job, "intensity_difference_threshold"))
        vxg_job_forward(job, "intensity_difference_threshold", step, "least_difference");
    else
        vxg_set_measured(step, "least_difference", thresholds, "difference");
    vxg_set_measured(step, "least_divisor", thresholds, "divisor");
    vxg_set_real(step, "normalizer", squares / fixed->dimension);
    vxg_set_reals(step, "to_index", VXG_AXES * VXG_AXES, matrix);
    vxg_set_reals(step, "moving_spacing", VXG_AXES, vxg_job_input_info(job, MOVING)->spacing);
    return step;
}
