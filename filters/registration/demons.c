#include "registration/demons.h"

#include <inttypes.h>
#include <string.h>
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
VXG_FINISH(scale_thresholds,
           (double lowest, double highest, double moving_lowest, double moving_highest,
            double *difference, double *divisor),
           {
               REQUIRE(lowest != highest, "the fixed image is constant");
               REQUIRE(moving_lowest != moving_highest, "the moving image is constant");
               const double scale = fmin(10 * (highest - lowest), 1);
               *difference = 0.001 * scale;
               *divisor = 1e-9 * scale * scale;
           });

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
    .parameters = PARAMETERS(OUTPUT_PIXEL_TYPE),
    .generate_output_information = choose_first_field,
};

vxg_type demons_real_type(vxg_job *job)
{
    return vxg_stencil_type(vxg_job_input_info(job, FIXED)->type,
                            vxg_stencil_type(vxg_job_input_info(job, MOVING)->type, VXG_F32));
}

demons demons_begin(vxg_job *job, vxg_type real)
{
    demons self = {job, real, vxg_job_source(job, FIXED), .moving = vxg_job_source(job, MOVING)};
    self.thresholds =
        vxg_job_add_body(job, VXG_TRAVERSAL(&find_extremes, &scale_thresholds), self.fixed);
    vxg_filter *extremes = vxg_job_add_body(job, VXG_TRAVERSAL(&find_extremes), self.moving);
    vxg_set_measured(self.thresholds, "moving_lowest", extremes, "lowest");
    vxg_set_measured(self.thresholds, "moving_highest", extremes, "highest");
    vxg_filter *first = vxg_add_type(vxg_job_pipeline(job), &first_field_step, self.fixed);
    vxg_set_integer(first, "output_pixel_type", real);
    if (vxg_job_input_info(job, FIRST_FIELD))
        vxg_connect(first, FIRST_FIELD, vxg_job_source(job, FIRST_FIELD), 0);
    self.loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    self.field = vxg_loop_variable(self.loop, first);
    return self;
}

vxg_status demons_end(const demons *self, vxg_filter *force, vxg_filter *next)
{
    vxg_loop_next(self->loop, self->field, next, 0);
    vxg_loop_report(self->loop, force, "metric");
    stop_by_rms_change(self->job, self->loop, force);
    vxg_filter *result = vxg_loop_end(self->loop);
    if (self->real != VXG_F64) {
        result = vxg_add(vxg_job_pipeline(self->job), "cast", result);
        vxg_set_integer(result, "output_pixel_type", VXG_F64);
    }
    return vxg_graft(self->job, 0, result, 0);
}

static vxg_filter *add_smoothing(vxg_job *job, vxg_filter *field, const char *smooths,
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

vxg_filter *add_field_smoothing(const demons *self, vxg_filter *field)
{
    return add_smoothing(self->job, field, "smooth_displacement_field", "standard_deviations");
}

vxg_filter *add_update_smoothing(const demons *self, vxg_filter *update)
{
    return add_smoothing(self->job, update, "smooth_update_field",
                         "update_field_standard_deviations");
}

VXG_BODY(warp_moving, (real outside), {
    double point[VXG_AXES] = {0};
    real position[VXG_AXES] = {0}, length = 0;
    if (DIMENSION < 2 || DIMENSION > 3)
        return;
    FOR_AXES (axis) {
        point[axis] = POINT(axis) + IN(0, 0, axis);
        length += fabs(IN(0, 0, axis));
    }
    FOR_AXES (axis)
        position[axis] = (real)POSITION_IN(1, point, axis);
    const vxg_sampled moving = INTERPOLATE(1, position);
    const real value = (real)moving.value;
    REQUIRE(length + (moving.is_inside ? fabs(value) : 0) < INFINITY,
            "an input holds a NaN or an infinity");
    OUT(0, moving.is_inside ? value : outside);
});

vxg_filter *add_warping(const demons *self, vxg_filter *field, double outside)
{
    vxg_filter *step =
        vxg_job_add_body(self->job, VXG_TRAVERSAL(&warp_moving), field, self->moving);
    vxg_set_real(step, "outside", outside);
    return step;
}

VXG_BODY(mapped_gradient, (const double *steps, bool is_upwind), {
    double point[VXG_AXES] = {0};
    real position[VXG_AXES] = {0};
    if (DIMENSION < 2 || DIMENSION > 3)
        return;
    FOR_AXES (axis)
        point[axis] = POINT(axis) + IN(0, 0, axis);
    FOR_AXES (axis)
        position[axis] = (real)POSITION_IN(1, point, axis);
    const real middle = (real)INTERPOLATE(1, position).value;
    FOR_AXES (axis) {
        const double own = point[axis], step = steps[axis];
        point[axis] = own - step;
        FOR_AXES (along)
            position[along] = (real)POSITION_IN(1, point, along);
        const vxg_sampled low = INTERPOLATE(1, position);
        point[axis] = own + step;
        FOR_AXES (along)
            position[along] = (real)POSITION_IN(1, point, along);
        const vxg_sampled high = INTERPOLATE(1, position);
        point[axis] = own;
        const real before = middle - (real)low.value, after = (real)high.value - middle;
        const real least = fabs(before) < fabs(after) ? before : after;
        const real upwind = (before > 0) == (after > 0) ? least : 0;
        const real rise = is_upwind ? upwind : (real)(high.value - low.value) / 2;
        OUT(0, axis, low.is_inside & high.is_inside ? rise / (real)step : 0);
    }
});

vxg_filter *add_mapped_gradient(const demons *self, vxg_filter *field, vxg_filter *image,
                                const double steps[VXG_AXES], bool is_upwind)
{
    vxg_filter *step = vxg_job_add_body(
        self->job, VXG_TRAVERSAL(&mapped_gradient, .components = VXG_ONE_PER_AXIS), field, image);
    vxg_set_reals(step, "steps", VXG_AXES, steps);
    vxg_set_real(step, "is_upwind", is_upwind);
    return step;
}

vxg_filter *add_moving_gradient(const demons *self, vxg_filter *field)
{
    double steps[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        steps[axis] = vxg_job_input_info(self->job, MOVING)->spacing[axis] / 2;
    return add_mapped_gradient(self, field, self->moving, steps, false);
}

void set_least_difference(const demons *self, vxg_filter *step)
{
    if (vxg_job_count(self->job, "intensity_difference_threshold"))
        vxg_job_forward(self->job, "intensity_difference_threshold", step, "least_difference");
    else
        vxg_set_measured(step, "least_difference", self->thresholds, "difference");
}

VXG_FINISH(take_means,
           (double count, double differences, double changes, double *metric, double *rms_change), {
               REQUIRE(count > 0, "the images do not overlap");
               *metric = differences / count;
               *rms_change = sqrt(changes / count);
           });

const vxg_body *const demons_means = &take_means;

vxg_filter *add_force(const demons *self, const vxg_body *force, const vxg_body *finish,
                      double longest_step, vxg_filter *second, vxg_filter *third,
                      vxg_filter *fourth)
{
    const vxg_info *fixed = vxg_job_input_info(self->job, FIXED);
    const vxg_affine to_index = vxg_affine_point_to_index(fixed);
    double squares = 0, matrix[VXG_AXES * VXG_AXES];
    for (int axis = 0; axis < fixed->dimension; axis++)
        squares += pow(fixed->spacing[axis] * longest_step, 2);
    memcpy(matrix, to_index.matrix, sizeof matrix);
    vxg_filter *step =
        vxg_job_add_body(self->job,
                         VXG_TRAVERSAL(force, finish, .radius = {1, 1, 1, 1},
                                       .components = VXG_ONE_PER_AXIS, .output_type = self->real),
                         self->fixed, second, third, fourth);
    set_least_difference(self, step);
    vxg_set_measured(step, "least_divisor", self->thresholds, "divisor");
    vxg_set_real(step, "damping", squares > 0 ? fixed->dimension / squares : 0);
    vxg_set_reals(step, "to_index", VXG_AXES * VXG_AXES, matrix);
    return step;
}

vxg_filter *add_update(const demons *self, vxg_filter *field, vxg_filter *update)
{
    update = add_update_smoothing(self, update);
    vxg_filter *sum = vxg_add(vxg_job_pipeline(self->job), "add", update);
    vxg_connect(sum, 1, field, 0);
    return sum;
}
