/* ITK's two filters for the same times. They differ in their types, and in where they stop. */
#include "fast_marching/marching.h"

#include <float.h>

#define STOPPING_VALUE(initial, text)                                                              \
    {                                                                                              \
        "stopping_value", VXG_REAL, 0, initial, ANY_NUMBER, .help = (text)                         \
    }

static marching add_trial_points(vxg_job *job)
{
    return add_start(job, "trial_points", "initial_trial_values", "normalization_factor");
}

static vxg_status build_plain(vxg_job *job)
{
    const marching start = add_trial_points(job);
    vxg_filter *times = add_march(job, start.seeds, start.speeds);
    vxg_job_forward(job, "stopping_value", times, "stopping_value");
    return graft_times(job, times, UNREACHED);
}

const vxg_filter_type fast_marching_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fast_marching",
    .help = "Gives the time at which a front reaches each voxel, at the speeds in in0. Where it "
            "does not come, that is half the largest f64.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F64,
    .parameters = PARAMETERS(
        TRIAL_PARAMETERS,
        STOPPING_VALUE("8.988465674311579e307", "The front goes on from no voxel that is later."),
        SEED_DIMENSION),
    .generate_output_information = check_trial_points,
    .generate_pipeline = build_plain,
    .example = "trial_points=0,0,0 stopping_value=0.3",
};

enum { NOTHING, NO_HANDLES, STRICT };

static vxg_status build_base(vxg_job *job)
{
    const marching start = add_trial_points(job);
    const int64_t check = vxg_job_integer(job, "topology_check");
    vxg_filter *times = NULL;
    if (check == NOTHING) {
        times = add_march(job, start.seeds, start.speeds);
    } else {
        times = vxg_add_type(vxg_job_pipeline(job), &march_keeping_topology, start.seeds);
        vxg_connect(times, 1, start.speeds, 0);
        vxg_set_integer(times, "may_merge", check == NO_HANDLES);
    }
    const float stop = (float)vxg_job_real(job, "stopping_value");
    vxg_set_real(times, "stopping_value", nextafterf(stop, -INFINITY));
    return graft_times(job, times, FLT_MAX);
}

const vxg_filter_type fast_marching_base_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fast_marching_base",
    .help = "Gives the times of fast_marching in f32, and can keep the front's topology. Where the "
            "front does not come, the time is the largest f32.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        TRIAL_PARAMETERS,
        STOPPING_VALUE("1.7014117331926443e38", "The front goes on only from earlier voxels."),
        {"topology_check", VXG_CHOICE, 0, "nothing", "nothing|no_handles|strict",
         .help = "With no_handles, a front never meets itself, and with strict, nor do two fronts. "
                 "Both run on one CPU thread."},
        SEED_DIMENSION),
    .generate_output_information = check_trial_points,
    .generate_pipeline = build_base,
    .example = "trial_points=0,0,0",
};
