/* The forces of the metrics that follow from sums of products. With f the fixed image and m the
 * warped moving one, each pulls a voxel by (a f + b m + c) times the gradient of m. */
#include "registration/deformable.h"

/* in0 is the field, in1 the fixed image's cells and in2 the moving image. Output 0 has the means of
 * 1, f and m, and output 1 those of f f, f m and m m. The others have the gradient times f, m
 * and 1. */
VXG_BODY_F32(sum_cells, (const real *margins), {
    real sums[6] = {0}, slopes[3][3] = {{0}};
    FOR_CORNERS (corner) {
        real position[3] = {0};
        FOR_AXES (axis) {
            real sum = 0, nodes = 0;
            FOR_CORNERS (node)
                if ((node & corner) == node) {
                    sum += IN(0, TO_CORNER(node), axis);
                    nodes++;
                }
            position[axis] = (real)(2 * (int)INDEX(axis) + (corner >> axis & 1)) + margins[axis] +
                             sum * (2 / nodes / SPACING(axis));
        }
        const vxg_sampled moving = INTERPOLATE(2, position);
        const real given = IN(1, 0, corner), any = given + (real)moving.gradient[0];
        const bool counts = moving.is_inside & (any == any);
        const real f = counts ? given : 0, m = counts ? (real)moving.value : 0;
        sums[0] += counts ? 1.0F : 0;
        sums[1] += f;
        sums[2] += m;
        sums[3] += f * f;
        sums[4] += f * m;
        sums[5] += m * m;
        FOR_AXES (axis) {
            const real slope = counts ? (real)moving.gradient[axis] : 0;
            slopes[0][axis] += f * slope;
            slopes[1][axis] += m * slope;
            slopes[2][axis] += slope;
        }
    }
    FOR_FIRST (i, 3) {
        OUT(0, i, sums[i] / (1 << DIMENSION));
        OUT(1, i, sums[3 + i] / (1 << DIMENSION));
    }
    FOR_AXES (axis) {
        const real scale = 2 / SPACING(axis) / (1 << DIMENSION);
        OUT(2, axis, slopes[0][axis] * scale);
        OUT(3, axis, slopes[1][axis] * scale);
        OUT(4, axis, slopes[2][axis] * scale);
    }
});

/* ---- Local correlation ---- */

/* From a window's sums, the a, b and c with which its squared correlation r rises. They are those
 * of -log(1 - trust r) / trust, so that windows that match well count for more. `noise` is added to
 * the variances, so that flat windows count for little. */
VXG_BODY_F32(fit_windows,
             (vxg_sum count, vxg_sum matches, vxg_sum signs, vxg_sum weights, vxg_maximum best), {
                 const real trust = 0.9F, noise = 1e-4F;
                 const real n = IN(0, 0, 0), share = n > 0 ? 1 / n : 0;
                 const real f = IN(0, 0, 1) * share, m = IN(0, 0, 2) * share;
                 const real ff = fabs(IN(1, 0, 0) * share - f * f) + noise;
                 const real mm = fabs(IN(1, 0, 2) * share - m * m) + noise;
                 const real fm = IN(1, 0, 1) * share - f * m, ratio = fm * fm / (ff * mm);
                 const real r = ratio < 1 ? ratio : 1;
                 const real a = 2 * fm / (ff * mm * (1 - trust * r)), b = -a * fm / mm;
                 OUT(0, 0, a);
                 OUT(0, 1, b);
                 OUT(0, 2, -a * f - b * m);
                 SUM(count, n);
                 SUM(matches, n * r);
                 SUM(signs, fm > 0 ? n * r * r : -n * r * r);
                 SUM(weights, n * r * r);
                 MAXIMUM(best, r);
             });

/* The agreement is near 1 if the correlation has one sign wherever it is strong, and NaN if it is
 * nowhere more than round-off. */
VXG_FINISH(average_windows,
           (double count, double matches, double signs, double weights, double best, double *metric,
            double *agreement),
           {
               *metric = count > 0 ? -matches / count : NAN;
               *agreement = best > 1e-3 ? fabs(signs) / weights : NAN;
           });

/* ---- Mean squares and correlation ---- */

VXG_BODY_F32(sum_image, (vxg_sums sums), {
    FOR_FIRST (i, 3) {
 SUM(sums + i, IN(0, 0, i));
 SUM(sums + 3 + i, IN(1, 0, i));
}
});

/* Both forces are divided by what is left unexplained, as the likelihood of Gaussian noise has it.
 */
VXG_FINISH(fit_image,
           (const double *sums, bool correlates, double scale, double *a, double *b, double *c,
            double *metric, double *agreement),
           {
               const double n = sums[0] > 0 ? sums[0] : 1, f = sums[1] / n, m = sums[2] / n;
               const double ff = fmax(sums[3] / n - f * f, 1e-6),
                            mm = fmax(sums[5] / n - m * m, 1e-6);
               const double fm = sums[4] / n - f * m;
               const double left = fmax(
                   correlates ? 1 - fm * fm / (ff * mm) : (sums[3] - 2 * sums[4] + sums[5]) / n, 0);
               *a = (correlates ? fm / (ff * mm) : 1) / (2 * left + 0.02);
               *b = correlates ? -*a * fm / mm : -*a;
               *c = correlates ? -*a * f - *b * m : 0;
               *metric = sums[0] == 0 ? NAN : correlates ? left - 1 : left / scale / scale;
               *agreement = 0;
           });

/* ---- The force ---- */

/* in3, if it is there, has each cell's own a, b and c. */
VXG_BODY_F32(pull_cells, (real a, real b, real c), {
    const real factors[3] = {COMPONENTS(3) ? IN(3, 0, 0) : a, COMPONENTS(3) ? IN(3, 0, 1) : b,
                             COMPONENTS(3) ? IN(3, 0, 2) : c};
    FOR_AXES (axis)
        OUT(0, axis,
            factors[0] * IN(0, 0, axis) + factors[1] * IN(1, 0, axis) +
                factors[2] * IN(2, 0, axis));
});

force add_correlation_force(vxg_job *job, const pass *plan, vxg_filter *field, vxg_filter *cells,
                            vxg_filter *moving)
{
    static const char *const factors[] = {"a", "b", "c"};
    vxg_filter *sums = vxg_job_add_body(
        job, VXG_TRAVERSAL(&sum_cells, .radius = {1, 1, 1}, .components = 3), field, cells, moving);
    vxg_set_reals(sums, "margins", 3, plan->level->margins);
    vxg_filter *fit = NULL, *local = NULL;
    if (plan->metric == LOCAL_CORRELATION) {
        vxg_filter *plain = add_node_smoothing(job, sums, 0, plan->settings.window, 0);
        vxg_filter *products = add_node_smoothing(job, sums, 1, plan->settings.window, 0);
        fit = vxg_job_add_body(job, VXG_TRAVERSAL(&fit_windows, &average_windows, .components = 3),
                               plain, products);
        local = add_node_smoothing(job, fit, 0, plan->settings.window, 0);
    } else {
        fit = vxg_job_add_body(job, VXG_TRAVERSAL(&sum_image, &fit_image, .sums = 6), sums, sums);
        vxg_connect(fit, 1, sums, 1);
        vxg_set_real(fit, "correlates", plan->metric == CORRELATION);
        vxg_set_real(fit, "scale", plan->intensities->scale);
    }
    vxg_filter *pull = vxg_job_add_body(
        job, VXG_TRAVERSAL(&pull_cells, .components = VXG_ONE_PER_AXIS), sums, sums, sums, local);
    for (int i = 0; i < 3; i++) {
        vxg_connect(pull, i, sums, 2 + i);
        if (local)
            vxg_set_real(pull, factors[i], 0);
        else
            vxg_set_measured(pull, factors[i], fit, factors[i]);
    }
    return (force){pull, fit};
}
