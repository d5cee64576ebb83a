/* Thirion's demons (1998). Where the fixed image is d above the warped moving one and has the
 * gradient g, an iteration smooths the field and adds d g / (|g|^2 + d^2 / normalizer) to it. */
#include "registration/demons.h"

/* Gives the changed field, or the change alone if that is to be smoothed. */
VXG_BODY(thirion_force,
         (bool use_moving_image_gradient, bool smooth_update_field, real least_difference,
          real least_divisor, real normalizer, const real *to_index, const double *moving_spacing,
          vxg_sum count, vxg_sum differences, vxg_sum changes),
         {
             double point[VXG_AXES] = {0}, gradient[VXG_AXES] = {0}, squares = 0;
             FOR_AXES (axis) {
                 point[axis] = POINT(axis) + IN(2, 0, axis);
                 REQUIRE(fabs(point[axis]) < INFINITY, "an input holds a NaN or an infinity");
             }
             const vxg_sampled moving = SAMPLE(1, point);
             FOR_AXES (axis) {
                 if (use_moving_image_gradient) {
                     const double middle = point[axis];
                     point[axis] = middle - moving_spacing[axis] / 2;
                     const vxg_sampled low = SAMPLE(1, point);
                     point[axis] = middle + moving_spacing[axis] / 2;
                     const vxg_sampled high = SAMPLE(1, point);
                     point[axis] = middle;
                     if (low.is_inside && high.is_inside)
                         gradient[axis] = (high.value - low.value) / moving_spacing[axis];
                 } else if (INDEX(axis) > 0 && INDEX(axis) < SIZE(axis) - 1) {
                     const real slope = (IN(0, STEP(axis)) - IN(0, -STEP(axis))) / 2;
                     FOR_AXES (along)
                         gradient[along] += slope * to_index[axis * VXG_AXES + along];
                 }
             }
             FOR_AXES (axis)
                 squares += gradient[axis] * gradient[axis];
             const real difference = moving.is_inside ? IN(0) - moving.value : 0;
             const real divisor = squares + difference * difference / normalizer;
             const bool matches = fabs(difference) < least_difference || divisor <= least_divisor;
             const real factor = matches ? 0 : difference / divisor;
             REQUIRE(divisor < INFINITY, "an input holds a NaN or an infinity");
             FOR_AXES (axis)
                 OUT(0, axis, (smooth_update_field ? 0 : IN(2, 0, axis)) + factor * gradient[axis]);
             SUM(count, moving.is_inside);
             SUM(differences, difference * difference);
             SUM(changes, factor * factor * squares);
         });

VXG_FINISH(take_means,
           (double count, double differences, double changes, double *metric, double *rms_change), {
               REQUIRE(count > 0, "the images do not overlap");
               *metric = differences / count;
               *rms_change = sqrt(changes / count);
           });

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *thresholds = add_thresholds(job);
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *field = vxg_loop_variable(loop, add_first_field(job));
    vxg_filter *smooth =
        add_smoothing(job, field, "smooth_displacement_field", "standard_deviations");
    vxg_filter *force = add_force(job, &thirion_force, &take_means, thresholds, smooth),
               *next = force;
    if (vxg_job_integer(job, "smooth_update_field")) {
        next = add_smoothing(job, force, "smooth_update_field", "update_field_standard_deviations");
        next = vxg_add(vxg_job_pipeline(job), "add", next);
        vxg_connect(next, 1, smooth, 0);
    }
    vxg_loop_next(loop, field, next, 0);
    vxg_loop_report(loop, force, "metric");
    stop_by_rms_change(job, loop, force);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

const vxg_filter_type demons_registration_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "demons_registration",
    .help = "Finds the field that warps in1 onto in0, by Thirion's demons. in2 may be its start.",
    .inputs = 2,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters =
        PARAMETERS(DEMONS_PARAMETERS, {"use_moving_image_gradient", VXG_BOOLEAN, .initial = "0",
                                       .help = "Follows the gradient of in1 rather than of in0."}),
    .measurements = (const char *const[]){"metric", "rms_change", "elapsed_iterations", NULL},
    .generate_output_information = check_demons_inputs,
    .generate_pipeline = generate_pipeline,
    .example = "number_of_iterations=2",
    .tolerance = 1e-10,
};
