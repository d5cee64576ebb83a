/* The force of mutual information (Mattes and others, 2003). In the joint histogram, a fixed value
 * falls into one bin, and a cubic B-spline spreads a moving one over four. */
#include "registration/deformable.h"

enum { BINS = 32 };

VXG_SHARED_SOURCE(
    bin_source, VXG_INLINE float find_bin(float value, const float *range, int bins) {
        const float share = (value - range[0]) / (range[1] - range[0]);
        return (share > 0 ? (share < 0.9999F ? share : 0.9999F) : 0) * (float)bins;
    });

/* in0 is the field, in1 the fixed image's cells and in2 the moving image. It is enough to count the
 * first voxel of each cell that is in the mask, displaced as the node is. */
VXG_BODY_F32(count_pairs,
             (const real *margins, const real *fixed_range, const real *moving_range, int bins), {
                 real position[3] = {0}, f = NAN;
                 int taken = 0;
                 FOR_CORNERS (corner) {
                     taken = f != f ? corner : taken;
                     f = f != f ? IN(1, 0, corner) : f;
                 }
                 FOR_AXES (axis)
                     position[axis] = (real)(2 * (int)INDEX(axis) + (taken >> axis & 1)) +
                                      margins[axis] + 2 * IN(0, 0, axis) / SPACING(axis);
                 const vxg_sampled moving = INTERPOLATE(2, position);
                 const real m = (real)moving.value;
                 if (!moving.is_inside || f != f || m != m)
                     return;
                 const real at = find_bin(m, moving_range, bins - 3), t = at - (real)(int)at,
                            s = 1 - t;
                 const int first = (int)find_bin(f, fixed_range, bins) * bins + (int)at;
                 ADD_TO_BIN(first, s * s * s / 6);
                 ADD_TO_BIN(first + 1, (4 + t * t * (3 * t - 6)) / 6);
                 ADD_TO_BIN(first + 2, (4 + s * s * (3 * s - 6)) / 6);
                 ADD_TO_BIN(first + 3, t * t * t / 6);
             });

/* The logarithm of how likely a bin's fixed value is, given its moving one. A little of an even
 * chance is mixed in, so that rare pairs do not pull without bound. */
VXG_BODY_F32(weigh_pairs, (int bins, vxg_sum count, vxg_sum logarithms), {
    const int row = (int)INDEX(0) / bins, column = (int)INDEX(0) % bins;
    real in_row = 0, in_column = 0;
    for (int i = 0; i < bins; i++) {
        in_row += ENTRY(0, row * bins + i);
        in_column += ENTRY(0, i * bins + column);
    }
    const real joint = ENTRY(0, (int)INDEX(0)), independent = in_row * in_column;
    OUT(0, log((joint + 0.1F) / (in_column + 0.1F * (real)bins) + 0.05F / (real)bins));
    SUM(count, joint);
    SUM(logarithms, joint > 1e-9F ? joint * log(joint / independent) : 0);
});

VXG_FINISH(sum_information, (double count, double logarithms, double *metric, double *agreement), {
    *metric = count > 0 ? -logarithms / count - log(count) : NAN;
    *agreement = 0;
});

/* in3 has those logarithms. */
VXG_BODY_F32(pull_by_information,
             (const real *margins, const real *fixed_range, const real *moving_range, int bins), {
                 real pull[3] = {0};
                 FOR_CORNERS (corner) {
                     real position[3] = {0};
                     FOR_AXES (axis) {
                         real sum = 0, nodes = 0;
                         FOR_CORNERS (node)
                             if ((node & corner) == node) {
                                 sum += IN(0, TO_CORNER(node), axis);
                                 nodes++;
                             }
                         position[axis] = (real)(2 * (int)INDEX(axis) + (corner >> axis & 1)) +
                                          margins[axis] + sum * (2 / nodes / SPACING(axis));
                     }
                     const vxg_sampled moving = INTERPOLATE(2, position);
                     const real f = IN(1, 0, corner), m = (real)moving.value,
                                any = f + (real)moving.gradient[0];
                     const bool counts = moving.is_inside & (any == any) & (m > moving_range[0]) &
                                         (m < moving_range[1]);
                     const real at = find_bin(m, moving_range, bins - 3);
                     const int first = (int)find_bin(f, fixed_range, bins) * bins + (int)at;
                     const real t = at - (real)(int)at, s = 1 - t;
                     const real rise = t * t * ENTRY(3, first + 3) - s * s * ENTRY(3, first) +
                                       t * (3 * t - 4) * ENTRY(3, first + 1) -
                                       s * (3 * s - 4) * ENTRY(3, first + 2);
                     FOR_AXES (axis)
                         pull[axis] += counts ? rise * (real)moving.gradient[axis] : 0;
                 }
                 /* Counted twice, the information weighs about as much as local correlation does.
                  */
                 const real scale =
                     2 * (real)(bins - 3) / (moving_range[1] - moving_range[0]) / (1 << DIMENSION);
                 FOR_AXES (axis)
                     OUT(0, axis, pull[axis] * (scale / SPACING(axis)));
             });

static void set_bins(vxg_filter *step, const pass *plan)
{
    vxg_set_reals(step, "margins", 3, plan->level->margins);
    vxg_set_reals(step, "fixed_range", 2, plan->intensities[FIXED].range);
    vxg_set_reals(step, "moving_range", 2, plan->intensities[MOVING].range);
    vxg_set_real(step, "bins", BINS);
}

force add_information_force(vxg_job *job, const pass *plan, vxg_filter *field, vxg_filter *cells,
                            vxg_filter *moving)
{
    vxg_filter *histogram = vxg_job_add_body(
        job, VXG_TRAVERSAL(&count_pairs, .source = bin_source, .bins = (int64_t)BINS * BINS), field,
        cells, moving);
    set_bins(histogram, plan);
    vxg_filter *logarithms =
        vxg_job_add_body(job, VXG_TRAVERSAL(&weigh_pairs, &sum_information), histogram);
    vxg_set_real(logarithms, "bins", BINS);
    vxg_filter *pull =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&pull_by_information, .radius = {1, 1, 1},
                                       .source = bin_source, .components = VXG_ONE_PER_AXIS),
                         field, cells, moving, logarithms);
    set_bins(pull, plan);
    return (force){pull, logarithms};
}
