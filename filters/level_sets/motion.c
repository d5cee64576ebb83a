/* Osher and Sethian's equation (1988): a level set changes by (curvature - speed) times the length
 * of its gradient. The curvature takes central differences, and the speed those upwind. */
#include "level_sets/motion.h"

/* in0 is the band. in1 is the speed, which counts at the front's nearest point. */
VXG_BODY(rate_of_change,
         (real propagation_scaling, real curvature_scaling, bool reverse_expansion_direction,
          real unit, vxg_maximum fastest),
         {
             const real here = IN(0);
             if (fabs(here) >= 0.5F)
                 return;

             real slopes[VXG_AXES] = {0}, slope_squares = 1e-6F, inward = 0, outward = 0;
             real steepest[VXG_AXES] = {0}, steepest_squares = 1e-6F;
             FOR_AXES (axis) {
                 const real low = IN(0, -STEP(axis)), high = IN(0, STEP(axis));
                 const real behind = here - low, ahead = high - here, scale = unit / SPACING(axis);
                 const real rise = fmax(behind, 0) * scale, fall = fmin(ahead, 0) * scale;
                 const real drop = fmin(behind, 0) * scale, climb = fmax(ahead, 0) * scale;
                 outward += rise * rise + fall * fall;
                 inward += drop * drop + climb * climb;
                 slopes[axis] = (high - low) / 2 * scale;
                 slope_squares += slopes[axis] * slopes[axis];
                 /* Towards the front if that lies along this axis, and else the steeper way. */
                 const bool is_ahead =
                     low * high < 0 ? high * here < 0 : fabs(ahead) > fabs(behind);
                 steepest[axis] = is_ahead ? ahead : behind;
                 steepest_squares += steepest[axis] * steepest[axis];
             }

             real bending = 0;
             double own[VXG_AXES] = {0}, nearest[VXG_AXES] = {0};
             FOR_AXES (i) {
                 nearest[i] = own[i] = POINT(i);
                 FOR_AXES (j) {
                     nearest[i] -=
                         DIRECTION(i, j) * SPACING(j) * steepest[j] * here / steepest_squares;
                     if (i == j)
                         continue;
                     const real second = IN(0, STEP(j)) + IN(0, -STEP(j)) - 2 * here;
                     const real mixed = IN(0, STEP(i) + STEP(j)) - IN(0, STEP(i) - STEP(j)) -
                                        IN(0, STEP(j) - STEP(i)) + IN(0, -STEP(i) - STEP(j));
                     bending +=
                         slopes[i] * unit / SPACING(j) *
                         (slopes[i] * second / SPACING(j) - slopes[j] * mixed / (4 * SPACING(i)));
                 }
             }
             const real curvature = curvature_scaling * bending / slope_squares;

             const vxg_sampled found = SAMPLE(1, nearest);
             const real speed = (reverse_expansion_direction ? -1 : 1) * propagation_scaling *
                                (real)(found.is_inside ? found.value : SAMPLE(1, own).value);
             const real rate = curvature - speed * sqrt(speed > 0 ? outward : inward);
             REQUIRE(fabs(rate) < INFINITY, "the front has met a NaN or an infinity");
             OUT(0, rate);
             MAXIMUM(fastest, fmax(fabs(curvature), fabs(speed)));
         });

/* The fastest term moves the front by a quarter of a voxel in 2-D, and by a sixth in 3-D. */
VXG_FINISH(choose_time_step, (double fastest, double axes, double *time_step),
           { *time_step = fastest > 0 ? 1 / (2 * axes * fastest) : 0; });

vxg_filter *add_motion(vxg_job *job, vxg_filter *band, vxg_filter *speed)
{
    vxg_filter *motion = vxg_job_add_body(
        job, VXG_TRAVERSAL(&rate_of_change, &choose_time_step, .radius = {1, 1, 1}), band, speed);
    vxg_set_real(motion, "unit", finest_spacing(job));
    vxg_set_integer(motion, "axes", vxg_job_input_info(job, 0)->dimension);
    return motion;
}
