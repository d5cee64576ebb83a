/* Thirion's demons (1998). Where the fixed image is d above the warped moving one and has the
 * gradient g, an iteration smooths the field and adds d g / (|g|^2 + damping d^2) to it. */
#include "registration/demons.h"

/* From the fixed image, the moving one, the field, and the mapped gradient if that is used. */
VXG_BODY(thirion_force,
         (bool use_moving_image_gradient, bool smooth_update_field, real least_difference,
          real least_divisor, real damping, const real *to_index, vxg_sum count,
          vxg_sum differences, vxg_sum changes),
         {
             double point[VXG_AXES] = {0};
             real gradient[VXG_AXES] = {0}, squares = 0, length = 0;
             if (DIMENSION < 2 || DIMENSION > 3 || sizeof(real) < sizeof(double))
                 return;
             FOR_AXES (axis) {
                 point[axis] = POINT(axis) + IN(2, 0, axis);
                 length += fabs(IN(2, 0, axis));
                 const int64_t index = INDEX(axis), last = SIZE(axis) - 1;
                 const real half = (index > 0) & (index < last) ? (real)0.5 : 0;
                 const real slope = half * (IN(0, STEP(axis)) - IN(0, -STEP(axis)));
                 FOR_AXES (along)
                     gradient[along] += slope * to_index[axis * VXG_AXES + along];
             }
             FOR_AXES (axis) {
                 const real mapped = IN(3, 0, axis);
                 gradient[axis] = use_moving_image_gradient ? mapped : gradient[axis];
                 squares += gradient[axis] * gradient[axis];
             }
             const vxg_sampled moving = SAMPLE(1, point);
             const real apart = IN(0) - (real)moving.value,
                        difference = moving.is_inside ? apart : 0;
             const real divisor = squares + difference * difference * damping;
             const bool matches =
                 (fabs(difference) < least_difference) | (divisor <= least_divisor);
             const real factor = matches ? 0 : difference / divisor;
             REQUIRE(divisor + length < INFINITY, "an input holds a NaN or an infinity");
             FOR_AXES (axis) {
                 const real before = IN(2, 0, axis);
                 OUT(0, axis, (smooth_update_field ? 0 : before) + factor * gradient[axis]);
             }
             SUM(count, moving.is_inside);
             SUM(differences, difference * difference);
             SUM(changes, factor * factor * squares);
         });

static vxg_status generate_pipeline(vxg_job *job)
{
    const demons self = demons_begin(job, VXG_F64);
    vxg_filter *field = add_field_smoothing(&self, self.field);
    vxg_filter *gradient = vxg_job_integer(job, "use_moving_image_gradient")
                               ? add_moving_gradient(&self, field)
                               : field;
    vxg_filter *force =
        add_force(&self, &thirion_force, demons_means, 1, self.moving, field, gradient);
    bool adds = !vxg_job_integer(job, "smooth_update_field");
    return demons_end(&self, force, adds ? force : add_update(&self, field, force));
}

const vxg_filter_type demons_registration_filter = {
    DEMONS_FILTER,
    .name = "demons_registration",
    .help = "Finds the field that warps in1 onto in0, by Thirion's demons. in2 may be its start.",
    .parameters = PARAMETERS(DEMONS_PARAMETERS("1"), IGNORED_SPACING,
                             {"use_moving_image_gradient", VXG_BOOLEAN, .initial = "0",
                              .help = "Follows the gradient of in1 rather than of in0."}),
    .generate_pipeline = generate_pipeline,
};
