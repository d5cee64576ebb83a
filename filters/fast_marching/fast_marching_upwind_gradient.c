/* Fast marching that can stop at targets, and also gives the gradient of its times. */
#include "fast_marching/marching.h"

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

VXG_BODY(restore_infinity, (real unreached), { OUT(0, IN(0) < unreached ? IN(0) : INFINITY); });

static void graft_gradient(vxg_job *job, vxg_filter *times, vxg_filter *targets)
{
    vxg_filter *gradient =
        vxg_add(vxg_job_pipeline(job), "cast", add_upwind_gradient(job, times, targets));
    vxg_set_integer(gradient, "output_pixel_type", VXG_F64);
    vxg_graft(job, 1, gradient, 0);
}

static vxg_status build_with_targets(vxg_job *job)
{
    const vxg_type type = vxg_job_input_info(job, 0)->type == VXG_F64 ? VXG_F64 : VXG_F32;
    vxg_filter *march =
        vxg_add_type(vxg_job_pipeline(job), &march_to_targets, vxg_job_source(job, 0));
    for (const vxg_parameter *each = march_to_targets.parameters; each->name; each++)
        vxg_job_forward(job, each->name, march, each->name);
    vxg_filter *times =
        vxg_job_add_body(job, VXG_TRAVERSAL(&restore_infinity, .output_type = type), march);
    vxg_set_real(times, "unreached", UNREACHED);
    graft_gradient(job, times, march);
    return vxg_graft(job, 0, march, 0);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    if (vxg_job_integer(job, "number_of_targets") > 0)
        return build_with_targets(job);
    const marching start =
        add_start(job, "trial_points", "initial_trial_values", "normalization_factor");
    vxg_filter *times = add_march(job, start.seeds, start.speeds);
    vxg_job_add_body(job, VXG_TRAVERSAL(&find_latest), times);
    graft_gradient(job, times, NULL);
    return graft_times(job, times, UNREACHED);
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
    .parameters = PARAMETERS(TARGET_PARAMETERS, SEED_DIMENSION),
    .measurements = (const char *const[]){"target_value", NULL},
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "trial_points=0,0,0\n"
               "trial_points=0,0,0 target_points=5,4,3 number_of_targets=1 target_offset=0.01",
};
