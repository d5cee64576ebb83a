/* Registration by level set motion (Vemuri and others, 2003). Each point moves by d g / (|g| +
 * alpha), where g is the upwind gradient of the smoothed moving image. The time step lets the
 * fastest one cross a voxel. */
#include "registration/demons.h"

/* From the fixed image, the warped one and the gradient. */
VXG_BODY(find_motion,
         (real alpha, real gradient_magnitude_threshold, real least_difference, const real *steps,
          vxg_sum count, vxg_sum differences, vxg_sum changes, vxg_maximum fastest),
         {
             real squares = 0, voxels = 0;
             FOR_AXES (axis) {
                 squares += IN(2, 0, axis) * IN(2, 0, axis);
                 voxels += fabs(IN(2, 0, axis)) * (1 / steps[axis]);
             }
             const bool is_inside = IN(1) < INFINITY;
             const real difference = IN(0) - (is_inside ? IN(1) : IN(0)), length = sqrt(squares);
             const bool rests = (fabs(difference) < least_difference) |
                                (length < gradient_magnitude_threshold) | (length == 0);
             const real factor = rests ? 0 : difference / (length + alpha);
             REQUIRE(fabs(difference) + length < INFINITY, "an input holds a NaN or an infinity");
             FOR_AXES (axis)
                 OUT(0, axis, factor * IN(2, 0, axis));
             SUM(count, is_inside);
             SUM(differences, difference * difference);
             SUM(changes, factor * factor * squares);
             MAXIMUM(fastest, fabs(factor) * voxels);
         });

VXG_FINISH(choose_time_step,
           (double count, double differences, double changes, double fastest, double *metric,
            double *rms_change, double *time_step),
           {
               REQUIRE(count > 0, "the images do not overlap");
               *metric = differences / count;
               *rms_change = sqrt(changes / count);
               *time_step = fastest > 0 ? 1 / fastest : 1;
           });

VXG_BODY(advance, (real time_step), { OUT(0, IN(0) + time_step * IN(1)); });

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *smooth =
        vxg_add(vxg_job_pipeline(job), "smoothing_recursive_gaussian", vxg_job_source(job, 1));
    vxg_job_forward(job, "gradient_smoothing_standard_deviations", smooth, "sigma");
    const double *steps = vxg_job_integer(job, "use_image_spacing")
                              ? vxg_job_input_info(job, 1)->spacing
                              : (const double[VXG_AXES]){1, 1, 1, 1};
    const demons self = demons_begin(job, demons_real_type(job));
    vxg_filter *field = add_field_smoothing(&self, self.field);
    vxg_filter *warped = add_warping(&self, field, INFINITY);
    vxg_filter *motion = vxg_job_add_body(
        job,
        VXG_TRAVERSAL(&find_motion, &choose_time_step, .components = VXG_ONE_PER_AXIS,
                      .output_type = self.real),
        self.fixed, warped, add_mapped_gradient(&self, field, smooth, steps, true));
    set_least_difference(&self, motion);
    vxg_set_reals(motion, "steps", VXG_AXES, steps);
    vxg_filter *next =
        vxg_job_add_body(job, VXG_TRAVERSAL(&advance, .components = VXG_EACH_COMPONENT), field,
                         add_update_smoothing(&self, motion));
    vxg_set_measured(next, "time_step", motion, "time_step");
    return demons_end(&self, motion, next);
}

const vxg_filter_type level_set_motion_registration_filter = {
    DEMONS_FILTER,
    .name = "level_set_motion_registration",
    .help = "Finds the field that warps in1 onto in0, by moving its level sets.",
    .parameters =
        PARAMETERS(DEMONS_PARAMETERS("0"), USE_IMAGE_SPACING,
                   {"alpha", VXG_REAL, 0, "0.1", "[0, inf)",
                    .help = "Is added to the gradient's length, and so slows flat regions."},
                   {"gradient_magnitude_threshold", VXG_REAL, 0, "1e-9", "[0, inf)",
                    .help = "Points with a shorter gradient stay."},
                   {"gradient_smoothing_standard_deviations", VXG_REAL, 0, "1", "(0, inf)",
                    .help = "Of the Gaussian that smooths in1 for its gradient, in millimetres."}),
    .generate_pipeline = generate_pipeline,
};
