/* Demons whose g is the sum of the gradients of the fixed image and of the warped moving one. An
 * iteration smooths the field and adds 2 d g / (|g|^2 + damping d^2) to it. */
#include "match_itk.h"
#include "registration/demons.h"

/* From the fixed image, the warped one, the field and the moving image. As in ITK, the metric is
 * that after the step, and leaves out a rim of two voxels. */
VXG_BODY(symmetric_force,
         (bool smooth_update_field, bool match_itk, real least_difference, real least_divisor,
          real damping, const real *to_index, vxg_sum count, vxg_sum differences, vxg_sum changes,
          vxg_sum overlap),
         {
             double point[VXG_AXES] = {0};
             real gradient[VXG_AXES] = {0}, squares = 0;
             bool counts = true;
             if (DIMENSION < 2 || DIMENSION > 3)
                 return;
             FOR_AXES (axis) {
                 const int64_t index = INDEX(axis), size = SIZE(axis);
                 const real half = (index > 0) & (index < size - 1) ? (real)0.5 : 0;
                 const real fixed = half * (IN(0, STEP(axis)) - IN(0, -STEP(axis)));
                 const real warped = half * (IN(1, STEP(axis)) - IN(1, -STEP(axis)));
                 const real turned = match_itk ? 0 : warped;
                 FOR_AXES (along)
                     gradient[along] += (fixed + turned) * to_index[axis * VXG_AXES + along];
                 gradient[axis] += (warped - turned) * (1 / SPACING(axis));
                 counts &= (size < 5) | ((index > 1) & (index < size - 2));
             }
             FOR_AXES (axis)
                 squares += gradient[axis] * gradient[axis];
             const real difference = IN(0) - IN(1);
             const real divisor = squares + difference * difference * damping;
             const bool matches =
                 (fabs(difference) < least_difference) | (divisor <= least_divisor);
             const real factor = matches ? 0 : 2 * difference / divisor;
             REQUIRE(divisor < INFINITY, "an input holds a NaN or an infinity");
             FOR_AXES (axis) {
                 const real change = factor * gradient[axis], changed = IN(2, 0, axis) + change;
                 point[axis] = POINT(axis) + changed;
                 OUT(0, axis, smooth_update_field ? change : changed);
             }
             const vxg_sampled moving = SAMPLE(3, point);
             const real left = IN(0) - (moving.is_inside ? (real)moving.value : 0);
             SUM(overlap, moving.is_inside);
             SUM(count, counts);
             SUM(differences, counts ? left * left : 0);
             SUM(changes, factor * factor * squares);
         });

VXG_FINISH(take_inner_means,
           (double overlap, double count, double differences, double changes, double *metric,
            double *rms_change),
           {
               REQUIRE(overlap > 0, "the images do not overlap");
               *metric = differences / count;
               *rms_change = sqrt(changes / count);
           });

static vxg_status generate_pipeline(vxg_job *job)
{
    const demons self = demons_begin(job, demons_real_type(job));
    vxg_filter *field = add_field_smoothing(&self, self.field);
    vxg_filter *force = add_force(&self, &symmetric_force, &take_inner_means, 1,
                                  add_warping(&self, field, 0), field, self.moving);
    bool adds = !vxg_job_integer(job, "smooth_update_field");
    return demons_end(&self, force, adds ? force : add_update(&self, field, force));
}

const vxg_filter_type symmetric_forces_demons_registration_filter = {
    DEMONS_FILTER,
    .name = "symmetric_forces_demons_registration",
    .help = "Demons that follow the gradients of both images. in1 counts as 0 beyond its edges.",
    .parameters = PARAMETERS(DEMONS_PARAMETERS("1"), IGNORED_SPACING,
                             MATCH_ITK("it turns only the gradient of in0 into space.")),
    .generate_pipeline = generate_pipeline,
};
