/* Fast marching that can stop at targets, and also gives the gradient of its times. */
#include "fast_marching/marching.h"

#include <float.h>

VXG_BODY(find_latest, (vxg_maximum target_value),
         { MAXIMUM(target_value, IN(0) < INFINITY ? IN(0) : -INFINITY); });

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_job_output_info(job, 1)->components = vxg_job_input_info(job, 0)->dimension;
    const vxg_status status = check_trial_points(job);
    return status == VXG_OK && vxg_job_integer(job, "number_of_targets") > 0
               ? check_points(job, "target_points")
               : status;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const marching start =
        add_start(job, "trial_points", "initial_trial_values", "normalization_factor");
    const int64_t count = vxg_job_integer(job, "number_of_targets");
    vxg_filter *targets = NULL;
    vxg_filter *times = count ? add_march_to(job, start, "target_points", count,
                                             vxg_job_real(job, "target_offset"), &targets)
                              : add_march(job, start.seeds, start.speeds);
    if (!count)
        vxg_job_add_body(job, VXG_TRAVERSAL(&find_latest), times);
    vxg_filter *gradient =
        vxg_add(vxg_job_pipeline(job), "cast", add_upwind_gradient(job, times, targets));
    vxg_set_integer(gradient, "output_pixel_type", VXG_F64);
    vxg_graft(job, 1, gradient, 0);
    return graft_times(job, times, DBL_MAX / 2);
}

const vxg_filter_type fast_marching_upwind_gradient_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fast_marching_upwind_gradient",
    .help = "Gives the times of fast_marching, and as output 1 their gradient along the grid's "
            "axes. target_value is when the targets were reached, or else the latest time.",
    .inputs = 1,
    .outputs = 2,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F64,
    .parameters = PARAMETERS(
        TRIAL_PARAMETERS, POINT_LIST("target_points", "The indices of the targets."),
        {"number_of_targets", VXG_INTEGER, 0, "0", "[0, inf)",
         .help = "Unless 0, the front stops once it has reached so many targets, or all."},
        {"target_offset", VXG_REAL, 0, "1", "[0, inf]", .help = "How much later it stops."},
        SEED_DIMENSION),
    .measurements = (const char *const[]){"target_value", NULL},
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "trial_points=0,0,0\n"
               "trial_points=0,0,0 target_points=5,4,3 number_of_targets=1 target_offset=0.01",
};
