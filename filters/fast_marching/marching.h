/* The steps of the filters that march a front. Times are f64 for an f64 input and else f32, and
 * infinite where the front has not come. */
#ifndef FILTERS_FAST_MARCHING_MARCHING_H
#define FILTERS_FAST_MARCHING_MARCHING_H

#include "points.h"

#include <float.h>
#include <voxgraft/body.h>

/* clang-format off */
#define TRIAL_PARAMETERS                                                                           \
    POINT_LIST("trial_points", "The indices of the voxels where the front starts."),               \
    {"initial_trial_values", VXG_REAL, VXG_LIST | VXG_OPTIONAL, .range = "[-1e38, 1e38]",          \
     .help = "Their times, in that order. Those without one start at 0."},                         \
    {"normalization_factor", VXG_REAL, 0, "1", "(0, inf)", .help = "Divides the speed."}
#define TARGET_PARAMETERS                                                                          \
    TRIAL_PARAMETERS, POINT_LIST("target_points", "The indices of the targets."),                  \
    {"number_of_targets", VXG_INTEGER, 0, "0", "[0, inf)",                                         \
     .help = "Unless 0, the front stops once it has reached so many targets, or all."},            \
    {"target_offset", VXG_REAL, 0, "1", "[0, inf]", .help = "How much later it stops."}
/* clang-format on */

#define UNREACHED (DBL_MAX / 2) /* as in ITK */
#define FASTEST 1e30

/* The generate_output_information for TRIAL_PARAMETERS. */
vxg_status check_trial_points(vxg_job *job);

typedef struct marching {
    vxg_filter *seeds;  /* the times of the voxels where the front starts */
    vxg_filter *speeds; /* of the same type; where it is 0, a voxel keeps its time */
    const char *points; /* the parameter that lists the seeds */
} marching;

/* For the speeds in in0. These name parameters, and the last two may be NULL. */
marching add_start(vxg_job *job, const char *points, const char *values, const char *factor);

/* The arrival times. `times` is the seeds, or the result of an earlier march from them. The front
 * goes on from no voxel after the step's `stopping_value`, which is infinite unless it is set. */
vxg_filter *add_march(vxg_job *job, vxg_filter *times, vxg_filter *speeds);

/* The same, but the front stops `offset` after it has reached `count` of the parameter's points.
 * `*targets` measures that time as `stopping_value`, and the earlier one as `target_value`. */
vxg_filter *add_march_to(vxg_job *job, marching start, const char *points, int64_t count,
                         double offset, vxg_filter **targets);

/* Along the grid's axes, and 0 where the front has not passed. `targets` may be NULL. */
vxg_filter *add_upwind_gradient(vxg_job *job, vxg_filter *times, vxg_filter *targets);

/* Makes the times output 0, with `unreached` in place of infinity. */
vxg_status graft_times(vxg_job *job, vxg_filter *times, double unreached);

/* The steps to the neighbours before and after a voxel along each axis; 0 at the border. */
typedef struct neighbour_steps {
    int64_t to[6];
} neighbour_steps;

static inline neighbour_steps steps_from(const vxg_info *grid, int64_t voxel)
{
    neighbour_steps found = {{0}};
    for (int64_t axis = 0, stride = 1; axis < grid->dimension; axis++) {
        const int64_t size = grid->size[axis], index = voxel % size;
        found.to[2 * axis] = index > 0 ? -stride : 0;
        found.to[2 * axis + 1] = index < size - 1 ? stride : 0;
        stride *= size;
        voxel /= size;
    }
    return found;
}

/* near_targets.c: add_start and add_march_to in one step, with TARGET_PARAMETERS and the latter's
 * measurements. Its times are f64, and UNREACHED in place of infinity. */
extern const vxg_filter_type march_to_targets;

/* at_points.c: steps with the parameter `points`. The first gives those voxels of an f32 or f64
 * image its `values`, and then its `rest`. The second reads their times, and has the `count` and
 * `offset` of add_march_to. Given the speeds as in1 and the `seeds`, it needs only the seeds'
 * times, and measures upper bounds. */
extern const vxg_filter_type set_points, time_targets;

/* topology.c: marches on the host, from the seeds and the speeds, to `stopping_value`. */
extern const vxg_filter_type march_keeping_topology;

#endif
