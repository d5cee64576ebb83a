/* Smoothing that keeps edges, by explicit time steps with the edge voxel repeated: curvature flow
 * (Sethian), and anisotropic diffusion after Perona and Malik, and after Whitaker and Xue. */
#include "diffusion.h"

#include <float.h>
#include <voxgraft/body.h>

typedef enum diffusion_scheme {
    CURVATURE_FLOW,
    GRADIENT_DIFFUSION,
    CURVATURE_DIFFUSION
} diffusion_scheme;

/* ---- The steps. `rates` are 1 / spacing. ---- */

/* The second derivatives along the level surface. */
VXG_BODY(flow_by_curvature, (real time, const real *rates), {
    /* `sum` and `squares` are both 4 times too large. */
    real slopes[VXG_AXES], parts[VXG_AXES], squares = 0, sum = 0, twists = 0;
    FOR_AXES (i) {
        const real rise = IN(0, STEP(i)) - IN(0, -STEP(i));
        slopes[i] = rise * (rates[i] * rates[i]);
        parts[i] = rise * slopes[i];
        squares = i ? squares + parts[i] : parts[i];
    }
    FOR_AXES (i) {
        real others = -0.0, across = -0.0;
        FOR_AXES (j) {
            const vxg_step a = STEP(i), b = STEP(j);
            others += j != i ? parts[j] : -0.0;
            if (j > i)
                across =
                    fma(slopes[j], (IN(0, a - b) - IN(0, -a - b)) - (IN(0, a + b) - IN(0, b - a)),
                        across);
        }
        const real bend = (IN(0, STEP(i)) - IN(0)) - (IN(0) - IN(0, -STEP(i)));
        sum = fma(bend * (rates[i] * rates[i]), others, sum);
        twists = i < DIMENSION - 1 ? fma(slopes[i], across, twists) : twists;
    }
    /* A gradient within round-off of 0 has no direction. ITK's limit for that is the most. */
    const real round_off = fma(IN(0) * (rates[0] * rates[0] * 4e-13), IN(0), 1e-290);
    const bool is_flat = (squares < 4e-9) & (squares < round_off);
    OUT(0, is_flat ? IN(0) : fma(time, fast_divide(fma(twists, 0.5, sum), squares), IN(0)));
});

/* Adds the fluxes through the voxel's faces, each of which conducts 2^(decay |scale gradient|^2).
 * A flux is the same expression from both sides, so a kernel computes it once. */
#define DEFINE_DIFFUSION(name, by_curvature)                                                       \
    VXG_BODY(name, (real gain, const real *rates, real decay, real scale), {                       \
        real sum = 0, rises = 0, falls = 0;                                                        \
        FOR_AXES (i) {                                                                             \
            FOR_SIDES (side) {                                                                     \
                const vxg_step low = -(side < 0) * STEP(i), high = low + STEP(i);                  \
                const real slope = (IN(0, high) - IN(0, low)) * (rates[i] * scale);                \
                real squares = slope * slope;                                                      \
                FOR_AXES (j) {                                                                     \
                    if (j == i)                                                                    \
                        continue;                                                                  \
                    const real rise = (IN(0, low + STEP(j)) - IN(0, low - STEP(j))) +              \
                                      (IN(0, high + STEP(j)) - IN(0, high - STEP(j)));             \
                    const real across = rise * (rates[j] * scale / 4);                             \
                    squares = fma(across, across, squares);                                        \
                }                                                                                  \
                const real outward = side < 0 ? -slope : slope;                                    \
                const real flow = slope * fast_exp2(squares * decay);                              \
                const real flux =                                                                  \
                    (by_curvature) ? flow * fast_rsqrt(squares + (real)1e-10) : flow;              \
                sum += side < 0 ? -flux : flux;                                                    \
                rises = fma(fmax(outward, (real)0), outward, rises);                               \
                falls = fma(fmin(outward, (real)0), outward, falls);                               \
            }                                                                                      \
        }                                                                                          \
        const real speed = (by_curvature) ? sum * fast_sqrt(sum > 0 ? rises : falls) : sum;        \
        OUT(0, fma(gain, speed, IN(0)));                                                           \
    })
DEFINE_DIFFUSION(diffuse_by_gradient, false);
DEFINE_DIFFUSION(diffuse_by_curvature, true);

/* ---- The conductance, from the mean squared gradient at every so many iterations ---- */

/* A NaN or an infinity stays out. Squares of doubles may be out of range at any one scale. */
VXG_BODY(sum_gradients,
         (const double *rates, int64_t age, vxg_sum usual, vxg_sum magnified, vxg_sum shrunk), {
             real rises[VXG_AXES], all = 0;
             FOR_AXES (i)
                 all += rises[i] = IN(0, STEP(i)) - IN(0, -STEP(i));
             double squares[3] = {0};
             FOR_AXES (i) {
                 const double slope = rises[i] * (rates[i] / 2);
                 squares[0] = fma(slope, slope, squares[0]);
                 squares[1] = fma(slope * 0x1p720, slope * 0x1p720, squares[1]);
                 squares[2] = fma(slope * 0x1p-720, slope * 0x1p-720, squares[2]);
             }
             if (age > 0 || !(fabs(all) < INFINITY))
                 return;
             SUM(usual, squares[0]);
             if (sizeof(real) == sizeof(double)) {
                 SUM(magnified, squares[1]);
                 SUM(shrunk, squares[2]);
             }
         });

/* The scale is a power of two that keeps the steps' squares in range. It is 1 for gradients of
 * about 1 and more, which ITK's constant under the root suits. A decay of 0 means that nothing
 * flows. */
VXG_FINISH(find_conductance,
           (double usual, double magnified, double shrunk, double voxels,
            double conductance_parameter, double largest_real, int64_t age,
            int64_t conductance_scaling_update_interval, double last_decay, double last_scale,
            double time, double *next_age, double *decay, double *scale, double *gain),
           {
               const double unit = usual > 0x1p1000                    ? 0x1p-720
                                   : usual < 0x1p-500 && magnified > 0 ? 0x1p720
                                                                       : 1;
               const double mean = (unit < 1   ? shrunk
                                    : unit > 1 ? magnified
                                               : usual) /
                                   voxels,
                            most = pow(largest_real, 0.7);
               const bool is_usual = mean == 0 || (unit == 1 && mean > 0x1p-20 && mean < 0x1p60);
               const double found =
                   is_usual
                       ? 1
                       : ldexp(1.0,
                               ilogb(fmin(fmax(ldexp(unit, -ilogb(mean) / 2), 1 / most), most)));
               const double log2_of_e = 1.4426950408889634, change = found / unit;
               const double steepness =
                   log2_of_e /
                   (2 * conductance_parameter * conductance_parameter * (mean * change * change));
               *decay = age > 0 ? last_decay : steepness > largest_real ? 0 : -steepness;
               *scale = age > 0 ? last_scale : found;
               *gain = *decay == 0 ? 0 : time / *scale;
               *next_age = age + 1 < conductance_scaling_update_interval ? age + 1 : 0;
           });

static void carry(vxg_loop *loop, vxg_filter *measurer, const char *parameter,
                  const char *measurement)
{
    vxg_filter *scalar = vxg_loop_scalar(loop, 0);
    vxg_set_measured(measurer, parameter, scalar, "value");
    vxg_loop_next_scalar(loop, scalar, measurer, measurement);
}

static void follow_conductance(vxg_job *job, vxg_loop *loop, vxg_filter *image, vxg_filter *step,
                               const vxg_traversal *walk, const double *rates, double time)
{
    vxg_traversal summing = *walk;
    summing.body = &sum_gradients;
    summing.finish = &find_conductance;
    vxg_filter *measurer = vxg_job_add_body(job, &summing, image);
    vxg_set_reals(measurer, "rates", VXG_AXES, rates);
    vxg_set_real(measurer, "time", time);
    vxg_set_integer(measurer, "voxels", vxg_info_samples(vxg_job_input_info(job, 0)));
    vxg_set_real(measurer, "largest_real", walk->real == VXG_F32 ? FLT_MAX : DBL_MAX);
    carry(loop, measurer, "age", "next_age");
    carry(loop, measurer, "last_decay", "decay");
    carry(loop, measurer, "last_scale", "scale");
    vxg_set_measured(step, "decay", measurer, "decay");
    vxg_set_measured(step, "gain", measurer, "gain");
    vxg_set_measured(step, "scale", measurer, "scale");
}

/* ---- The filters ---- */

/* The longest step that does not amplify the finest pattern, a checkerboard. Nothing flows along an
 * axis of one voxel, and curvature flow spares the gradient's axis, at worst the coarsest. */
static double longest_stable_step(const vxg_info *info, diffusion_scheme scheme)
{
    double axes = 0, rates = 0, squares = 0, least_square = INFINITY;
    for (int axis = 0; axis < info->dimension; axis++) {
        double rate = 1 / info->spacing[axis];
        if (info->size[axis] == 1)
            continue;
        axes++;
        rates += rate;
        squares += rate * rate;
        least_square = fmin(least_square, rate * rate);
    }
    double inverse = scheme == GRADIENT_DIFFUSION    ? 2 * rates
                     : scheme == CURVATURE_DIFFUSION ? 2 * axes * sqrt(2 * squares)
                                                     : 2 * (squares - least_square);
    return inverse > 0 ? 1 / inverse : INFINITY;
}

/* At the bound itself a checkerboard would not fade, so a default that must be lowered goes below.
 */
static vxg_status choose_time_step(vxg_job *job, diffusion_scheme scheme, double slowness,
                                   double *time)
{
    static const double in_itk[] = {
        [CURVATURE_FLOW] = 0.05, [GRADIENT_DIFFUSION] = 0.125, [CURVATURE_DIFFUSION] = 0.0625};
    const double longest = slowness * longest_stable_step(vxg_job_input_info(job, 0), scheme);
    *time = vxg_job_count(job, "time_step") ? vxg_job_real(job, "time_step")
            : in_itk[scheme] <= longest     ? in_itk[scheme]
                                            : 0.75 * longest;
    /* The slack accepts the bound as the message rounds it. */
    if (*time > longest * (1 + 1e-5))
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "time_step=%g is unstable at this spacing: give at most %g, or leave it unset", *time,
            longest);
    return VXG_OK;
}

vxg_status add_curvature_step(vxg_job *job, vxg_filter *image, vxg_type type, double slowness,
                              vxg_filter **step)
{
    const double *spacing = vxg_job_input_info(job, 0)->spacing;
    *step = vxg_job_add_body(job,
                             VXG_TRAVERSAL(&flow_by_curvature, .radius = {1, 1, 1}, .real = VXG_F64,
                                           .output_type = type),
                             image);
    vxg_set_reals(*step, "rates", VXG_AXES,
                  (double[VXG_AXES]){1 / spacing[0], 1 / spacing[1], 1 / spacing[2]});
    double time;
    const vxg_status status = choose_time_step(job, CURVATURE_FLOW, slowness, &time);
    return status == VXG_OK ? vxg_set_real(*step, "time", time / slowness) : status;
}

static vxg_status diffuse(vxg_job *job, diffusion_scheme scheme, const vxg_body *body)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    double time;
    const vxg_status status = choose_time_step(job, scheme, 1, &time);
    if (status != VXG_OK)
        return status;
    const vxg_type real = scheme == CURVATURE_FLOW || info->type == VXG_F64 ? VXG_F64 : VXG_F32;
    const int64_t count = vxg_job_integer(job, "number_of_iterations");
    if (count == 0) {
        vxg_filter *cast = vxg_add(vxg_job_pipeline(job), "cast", vxg_job_source(job, 0));
        vxg_set_text(cast, "output_pixel_type", vxg_type_name(real));
        return vxg_graft(job, 0, cast, 0);
    }
    const vxg_traversal walk = {body, .radius = {1, 1, 1}, .real = real, .output_type = real};
    const double rates[VXG_AXES] = {1 / info->spacing[0], 1 / info->spacing[1],
                                    1 / info->spacing[2]};
    vxg_loop *loop = vxg_job_loop(job, count);
    vxg_filter *image = vxg_loop_variable(loop, vxg_job_source(job, 0)),
               *step = vxg_job_add_body(job, &walk, image);
    vxg_set_reals(step, "rates", VXG_AXES, rates);
    if (scheme == CURVATURE_FLOW)
        vxg_set_real(step, "time", time);
    else
        follow_conductance(job, loop, image, step, &walk, rates, time);
    vxg_loop_next(loop, image, step, 0);
    stop_when_settled(job, loop, image, step);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

static vxg_status build_flow(vxg_job *job)
{
    return diffuse(job, CURVATURE_FLOW, &flow_by_curvature);
}

static vxg_status build_gradient_diffusion(vxg_job *job)
{
    return diffuse(job, GRADIENT_DIFFUSION, &diffuse_by_gradient);
}

static vxg_status build_curvature_diffusion(vxg_job *job)
{
    return diffuse(job, CURVATURE_DIFFUSION, &diffuse_by_curvature);
}

const vxg_filter_type curvature_flow_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "curvature_flow",
    .help = "Smooths along edges but not across them, by moving each level surface as it curves.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F64,
    .parameters = PARAMETERS(TIME_STEP("0.05"),
                             {"number_of_iterations", VXG_INTEGER, 0, "5", "[0, inf)",
                              .help = "How many steps to take. ITK's C++ default is 0."},
                             TOLERANCE_PARAMETER),
    .generate_pipeline = build_flow,
    .example = "number_of_iterations=3",
    .tolerance = 1e-12,
};

#define ANISOTROPIC_PARAMETERS(time_step)                                                          \
    PARAMETERS(                                                                                    \
        TIME_STEP(time_step),                                                                      \
        {"conductance_parameter", VXG_REAL, 0, "3", "[0, inf)",                                    \
         .help = "Edges stay where the gradient is this many times its root mean square. ITK's "   \
                 "C++ default is 1."},                                                             \
        {"conductance_scaling_update_interval", VXG_INTEGER, 0, "1", "[1, inf)",                   \
         .help = "The iterations from one measurement of that mean to the next."},                 \
        {"number_of_iterations", VXG_INTEGER, 0, "5", "[0, inf)",                                  \
         .help = "How many steps to take. ITK's C++ default is 1."},                               \
        TOLERANCE_PARAMETER)

const vxg_filter_type gradient_anisotropic_diffusion_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gradient_anisotropic_diffusion",
    .help = "Smooths by a diffusion that strong edges stop. Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = ANISOTROPIC_PARAMETERS("0.125"),
    .generate_pipeline = build_gradient_diffusion,
    .example = "time_step=0.03 number_of_iterations=3",
    .tolerance = 1e-5,
};

const vxg_filter_type curvature_anisotropic_diffusion_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "curvature_anisotropic_diffusion",
    .help = "Smooths by a curvature flow that strong edges stop, and so keeps thin structures. "
            "Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = ANISOTROPIC_PARAMETERS("0.0625"),
    .generate_pipeline = build_curvature_diffusion,
    .example = "time_step=0.03 number_of_iterations=3",
    .tolerance = 1e-4,
};
