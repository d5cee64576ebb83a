/* Fast marching visits voxels in the order of their times, one by one. But its equations have one
 * solution, so the shared front propagation finds the same times in parallel. */
#include "fast_marching/marching.h"

#include "fast_marching/upwind.h"

#include <float.h>

/* ---- The march ---- */

VXG_FRONT_RULE(march_f32, float, float, {
    const value time = upwind(around, in[0], (value)parameters[0], spacing, dimension);
    return in[0] > 0 ? time : self;
});

VXG_FRONT_RULE(march_f64, double, double, {
    const value time = upwind(around, in[0], (value)parameters[0], spacing, dimension);
    return in[0] > 0 ? time : self;
});

static vxg_status propagate(vxg_job *job)
{
    const bool is_double = vxg_job_input_info(job, 0)->type == VXG_F64;
    const double stop = fmin(vxg_job_real(job, "stopping_value"), is_double ? DBL_MAX : FLT_MAX);
    return vxg_job_propagate(job, VXG_FRONT(is_double ? &march_f64 : &march_f32, upwind_source,
                                            .values = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE),
                                            .inputs = {vxg_job_input(job, 1, VXG_ANY_TYPE)},
                                            .outside = INFINITY, .parameters = {stop},
                                            .lowest_first = true));
}

static const vxg_filter_type march = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "march",
    .inputs = 2,
    .outputs = 1,
    .parameters = PARAMETERS({"stopping_value", VXG_REAL, .initial = "inf"}),
    .generate_data = propagate,
    .gpu_generate_data = propagate,
};

vxg_filter *add_march(vxg_job *job, vxg_filter *times, vxg_filter *speeds)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &march, times);
    vxg_connect(step, 1, speeds, 0);
    return step;
}

/* The host waits for its measurement, so its input is kept meanwhile. */
static vxg_filter *add_timing(vxg_job *job, vxg_filter *times, const char *points, int64_t count,
                              double offset)
{
    vxg_filter *timing = vxg_add_type(vxg_job_pipeline(job), &time_targets, times);
    vxg_keep(times, true);
    vxg_job_forward(job, points, timing, "points");
    vxg_set_integer(timing, "count", count);
    vxg_set_real(timing, "offset", offset);
    return timing;
}

/* The first march goes to a time that is surely late enough. The second only takes back what lies
 * beyond the true stop, which is one step for each voxel. */
vxg_filter *add_march_to(vxg_job *job, marching start, const char *points, int64_t count,
                         double offset, vxg_filter **targets)
{
    vxg_filter *bound = add_timing(job, start.seeds, points, count, offset);
    vxg_connect(bound, 1, start.speeds, 0);
    vxg_keep(start.speeds, true);
    vxg_job_forward(job, start.points, bound, "seeds");
    vxg_filter *far = add_march(job, start.seeds, start.speeds);
    vxg_set_measured(far, "stopping_value", bound, "stopping_value");
    *targets = add_timing(job, far, points, count, offset);
    vxg_filter *stopped = add_march(job, far, start.speeds);
    vxg_set_measured(stopped, "stopping_value", *targets, "stopping_value");
    return stopped;
}

/* ---- Before it ---- */

VXG_BODY(leave_unreached, (), { OUT(0, INFINITY); });

/* As in ITK, a speed's sign is ignored. A NaN is a wall. */
VXG_BODY(normalize_speed, (real factor, real fastest), {
    const real speed = fabs(IN(0)) / factor;
    OUT(0, speed > 0 ? fmin(speed, fastest) : 0);
});

static vxg_filter *add_marks(vxg_job *job, vxg_filter *image, const char *points)
{
    vxg_filter *marked = vxg_add_type(vxg_job_pipeline(job), &set_points, image);
    vxg_job_forward(job, points, marked, "points");
    return marked;
}

marching add_start(vxg_job *job, const char *points, const char *values, const char *factor)
{
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *speeds = vxg_job_add_body(job, VXG_TRAVERSAL(&normalize_speed), input);
    vxg_set_real(speeds, "factor", factor ? vxg_job_real(job, factor) : 1);
    vxg_set_real(speeds, "fastest", FASTEST);
    vxg_filter *seeds =
        add_marks(job, vxg_job_add_body(job, VXG_TRAVERSAL(&leave_unreached), input), points);
    if (values)
        vxg_job_forward(job, values, seeds, "values");
    return (marching){seeds, add_marks(job, speeds, points), points};
}

vxg_status check_trial_points(vxg_job *job)
{
    const vxg_status status = check_points(job, "trial_points");
    const int points = vxg_job_count(job, "trial_points") / vxg_job_input_info(job, 0)->dimension;
    const int values = vxg_job_count(job, "initial_trial_values");
    if (status != VXG_OK || values <= points)
        return status;
    return vxg_fail(VXG_ERROR_ARGUMENT, "initial_trial_values has %d values for %d trial point%s",
                    values, points, plural(points));
}

/* ---- After it ---- */

VXG_BODY(differentiate_upwind, (real stopping_value), {
    const real here = IN(0);
    const bool has_passed = (here <= stopping_value) & (here < INFINITY);
    FOR_AXES (axis) {
        const real low = IN(0, -STEP(axis)), high = IN(0, STEP(axis));
        const real rise = low < high ? here - low : fmin(high, here) - here;
        OUT(0, axis, has_passed & (fmin(low, high) < here) ? rise / SPACING(axis) : 0);
    }
});

vxg_filter *add_upwind_gradient(vxg_job *job, vxg_filter *times, vxg_filter *targets)
{
    vxg_filter *gradient =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&differentiate_upwind, .radius = {1, 1, 1, 1},
                                       .components = VXG_ONE_PER_AXIS),
                         times);
    if (targets)
        vxg_set_measured(gradient, "stopping_value", targets, "stopping_value");
    else
        vxg_set_real(gradient, "stopping_value", INFINITY);
    return gradient;
}

VXG_BODY(limit_time, (real unreached), { OUT(0, fmin(IN(0), unreached)); });

vxg_status graft_times(vxg_job *job, vxg_filter *times, double unreached)
{
    vxg_filter *limited = vxg_job_add_body(
        job, VXG_TRAVERSAL(&limit_time, .output_type = vxg_job_output_info(job, 0)->type), times);
    vxg_set_real(limited, "unreached", unreached);
    return vxg_graft(job, 0, limited, 0);
}
