/* Chan and Vese's active contour without edges (2001), in ITK's form. Each voxel is drawn to the
 * side whose mean in in1 is nearer to its own value, and after each step the level set becomes a
 * distance map again. New regions can appear anywhere, so an iteration goes over the whole image.
 */
#include "hooks.h"
#include "level_sets/sparse_field.h"

/* A smooth step from 0 to 1 and its slope, by the choices of heaviside_step_function. They choose
 * by multiplying, since a sine under a condition would keep the host from vector code. */
/* clang-format off */
VXG_SHARED_SOURCE(steps,
    VXG_INLINE float step_at(float x, float epsilon, int kind)
    {
        const float pi = 3.14159265F, t = x / epsilon;
        return (float)(kind == 0) * (0.5F + atan(t) / pi) +
               (float)(kind == 1) * (0.5F + 0.5F * sin(pi / 2 * fmax(fmin(t, 1.F), -1.F))) +
               (float)((kind == 2) & (x >= 0));
    }

    VXG_INLINE float step_slope_at(float x, float epsilon, int kind)
    {
        const float pi = 3.14159265F, t = fmin(fabs(x / epsilon), 1e18F);
        return (float)(kind == 0) / (pi * epsilon * (1 + t * t)) +
               (float)((kind == 1) & (t < 1)) * (pi / 4 / epsilon) * cos(pi / 2 * fmin(t, 1.F)) +
               (float)((kind == 2) & (x == 0));
    }
);
/* clang-format on */

VXG_BODY_F32(weigh_sides,
             (real epsilon, int heaviside_step_function, vxg_sum inner, vxg_sum inner_sum,
              vxg_sum outer, vxg_sum outer_sum),
             {
                 REQUIRE(!isnan(IN(0)), "in0 holds a NaN");
                 REQUIRE(fabs(IN(1)) < INFINITY, "in1 holds a NaN or an infinity");
                 const double weight = step_at(-IN(0), epsilon, heaviside_step_function);
                 SUM(inner, weight);
                 SUM(inner_sum, weight * IN(1));
                 SUM(outer, 1 - weight);
                 SUM(outer_sum, (1 - weight) * IN(1));
             });

VXG_FINISH(take_means,
           (double inner, double inner_sum, double outer, double outer_sum, double volume,
            double volume_matching_weight, double area_weight, double *inner_mean,
            double *outer_mean, double *pressure),
           {
               *inner_mean = inner > 1e-15 ? inner_sum / inner : 0;
               *outer_mean = outer > 1e-15 ? outer_sum / outer : 0;
               *pressure = 2 * volume_matching_weight * (inner - volume) - area_weight;
           });

VXG_BODY_F32(descend,
             (real epsilon, int heaviside_step_function, real inner_mean, real outer_mean,
              real pressure, real lambda1, real lambda2, real curvature_weight,
              real reinitialization_smoothing_weight),
             {
                 real slopes[VXG_AXES], seconds[VXG_AXES], squares = 0, bending = 0, laplacian = 0;
                 FOR_AXES (i) {
                     const real low = IN(0, -STEP(i)), high = IN(0, STEP(i)),
                                scale = 1 / SPACING(i);
                     slopes[i] = (high - low) * scale / 2;
                     seconds[i] = ((high - IN(0)) - (IN(0) - low)) * scale * scale;
                     squares += slopes[i] * slopes[i];
                     laplacian += seconds[i];
                     FOR_AXES (j) {
                         if (j >= i)
                             continue;
                         const real twist = (IN(0, STEP(i) + STEP(j)) - IN(0, STEP(i) - STEP(j))) -
                                            (IN(0, STEP(j) - STEP(i)) - IN(0, -STEP(i) - STEP(j)));
                         bending += slopes[i] * slopes[i] * seconds[j] +
                                    slopes[j] * slopes[j] * seconds[i] -
                                    slopes[i] * slopes[j] * twist * (scale / SPACING(j) / 2);
                     }
                 }
                 const real curvature = squares > 1e-20F ? bending / (squares * sqrt(squares)) : 0;
                 const real inner = IN(1) - inner_mean, outer = IN(1) - outer_mean;
                 const real force = curvature_weight * curvature + lambda1 * inner * inner -
                                    lambda2 * outer * outer + pressure;
                 const real rate = force * step_slope_at(IN(0), epsilon, heaviside_step_function) +
                                   reinitialization_smoothing_weight * (laplacian - curvature);
                 OUT(0, IN(0) + (real)0.08 * rate);
             });

VXG_BODY_F32(compare_with_map, (vxg_sum squares, vxg_sum count), {
    const double change = IN(0) - IN(1);
    SUM(squares, change * change);
    SUM(count, true);
});

VXG_FINISH(take_root, (double squares, double count, double *rms_change),
           { *rms_change = sqrt(squares / count); });

VXG_BODY_F32(mark_inside, (), { OUT(0, IN(0) < 0); });

static vxg_filter *add_distance_map(vxg_job *job, vxg_filter *level_set)
{
    vxg_filter *inside = vxg_add(vxg_job_pipeline(job), "binary_threshold", level_set);
    vxg_set_real(inside, "lower_threshold", -INFINITY);
    vxg_set_real(inside, "upper_threshold", 0);
    vxg_filter *map = vxg_add(vxg_job_pipeline(job), "signed_maurer_distance_map", inside);
    vxg_set_integer(map, "squared_distance", false);
    vxg_job_forward(job, "use_image_spacing", map, "use_image_spacing");
    return map;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *first = add_f32(job, vxg_job_source(job, 0)), *feature = vxg_job_source(job, 1);
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *level_set = vxg_loop_variable(loop, first);
    vxg_filter *means = vxg_job_add_body(
        job, VXG_TRAVERSAL(&weigh_sides, &take_means, .source = steps), level_set, feature);
    vxg_filter *moved = vxg_job_add_body(
        job, VXG_TRAVERSAL(&descend, .source = steps, .radius = {1, 1, 1}), level_set, feature);
    vxg_set_measured(moved, "inner_mean", means, "inner_mean");
    vxg_set_measured(moved, "outer_mean", means, "outer_mean");
    vxg_set_measured(moved, "pressure", means, "pressure");
    vxg_filter *map = add_distance_map(job, moved);
    vxg_loop_next(loop, level_set, map, 0);
    stop_by_rms_change(
        job, loop, vxg_job_add_body(job, VXG_TRAVERSAL(&compare_with_map, &take_root), map, moved));
    const vxg_type type = vxg_job_output_info(job, 0)->type;
    vxg_filter *mask =
        vxg_job_add_body(job, VXG_TRAVERSAL(&mark_inside, .output_type = type), vxg_loop_end(loop));
    return vxg_graft(job, 0, mask, 0);
}

#define WEIGHT(name, initial, text)                                                                \
    {                                                                                              \
        name, VXG_REAL, 0, initial, "(-inf, inf)", .help = (text)                                  \
    }

const vxg_filter_type scalar_chan_and_vese_dense_level_set_filter = {
    LEVEL_SET_FILTER,
    .name = "scalar_chan_and_vese_dense_level_set",
    .help = "Splits in1 into two regions of nearly constant value, starting from the level set "
            "in0, which is negative inside. It gives 1 inside and 0 elsewhere.",
    .inputs = 2,
    .outputs = 1,
    .parameters = PARAMETERS(
        WEIGHT("lambda1", "1", "The weight of the squared difference from the inside's mean."),
        WEIGHT("lambda2", "1", "The same for the outside."),
        WEIGHT("curvature_weight", "1", "The weight of the curvature, which smooths the front."),
        WEIGHT("area_weight", "0", "A pressure that grows the inside."),
        WEIGHT("volume", "0", "The number of voxels that the inside should have."),
        WEIGHT("volume_matching_weight", "0", "The weight of the difference from that."),
        WEIGHT("reinitialization_smoothing_weight", "0",
               "The weight of a term that keeps the level set's slope near 1."),
        {"heaviside_step_function", VXG_CHOICE, 0, "atan_regularized_heaviside",
         "atan_regularized_heaviside|sin_regularized_heaviside|heaviside",
         .help = "How a voxel is shared between the sides."},
        {"epsilon", VXG_REAL, 0, "1", "(0, inf)", .help = "The width of that step."},
        USE_IMAGE_SPACING, MOST_ITERATIONS, MAXIMUM_RMS_ERROR),
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = LEVEL_SET_EXAMPLE(""),
    .tolerance = 1e-4,
};
