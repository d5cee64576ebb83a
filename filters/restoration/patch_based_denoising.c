/* UINTA (Awate and Whitaker, 2006). Each iteration moves a voxel a fifth of the way to the mean of
 * voxels whose patches are like its own, and perhaps back towards the input. */
#include "patches.h"

#include <voxgraft/body.h>

enum { NO_MODEL, GAUSSIAN, RICIAN, POISSON };
enum { MOST_PATCH_VOXELS = 1 << 24, MOST_NEWTON_STEPS = 20, MOST_ESTIMATES = 1000 };

/* ---- The bandwidth ---- */

/* `factor` times a value, or times a measurement if there is a measurer. */
typedef struct bandwidth {
    double value, factor;
    vxg_filter *measurer;
    const char *name;
} bandwidth;

static void set_bandwidth(vxg_filter *filter, const char *parameter, const bandwidth *sigma)
{
    if (sigma->measurer)
        vxg_set_measured(filter, parameter, sigma->measurer, sigma->name);
    else
        vxg_set_real(filter, parameter, sigma->value);
}

#define BANDWIDTH_PARAMETERS                                                                       \
    {"sigma", VXG_REAL, .initial = "1"},                                                           \
    {                                                                                              \
        "factor", VXG_REAL, .initial = "1"                                                         \
    }

static const vxg_filter_type in_bandwidths = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "in_bandwidths",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(BANDWIDTH_PARAMETERS),
    .expression = "a / (sigma * factor)",
};

static vxg_filter *add_comparison(vxg_job *job, vxg_filter *image, const bandwidth *sigma,
                                  int64_t row_step)
{
    vxg_filter *scaled = vxg_add_type(vxg_job_pipeline(job), &in_bandwidths, image);
    set_bandwidth(scaled, "sigma", sigma);
    vxg_set_real(scaled, "factor", sigma->factor);
    return add_patch_comparison(job, scaled, row_step);
}

/* The derivatives of the patches' entropy by the bandwidth, in units of that. */
VXG_BODY(sum_derivatives, (real voxels, vxg_sum slope, vxg_sum curvature), {
    const real mean = IN(0, STEP(0) * 0, 0), variance = IN(0, STEP(0) * 0, 1);
    SUM(slope, mean == mean ? voxels - mean : 0);
    SUM(curvature, mean == mean ? 3 * mean - voxels - variance : 0);
});

/* Newton's step, or else one downhill, of at most 30%. */
VXG_FINISH(lower_entropy,
           (double slope, double curvature, double sigma, double *next, double *change), {
               const double step = curvature > 0 ? -slope / curvature : (slope < 0) - (slope > 0);
               const double factor = 1 + fmin(fmax(step, -0.3), 0.3);
               *next = sigma * factor;
               *change = fabs(1 - 1 / factor);
           });

static void estimate_bandwidth(vxg_job *job, vxg_filter *image, bandwidth *sigma)
{
    const double share = vxg_job_real(job, "kernel_bandwidth_fraction_pixels_for_estimation");
    vxg_loop *loop = vxg_job_loop(job, MOST_NEWTON_STEPS);
    const bandwidth tried = {.factor = 1, vxg_loop_scalar(loop, 1), "value"};
    set_bandwidth(tried.measurer, "first", sigma);
    vxg_filter *step = vxg_job_add_body(job, VXG_TRAVERSAL(&sum_derivatives, &lower_entropy),
                                        add_comparison(job, image, &tried, llround(1 / share)));
    vxg_set_real(step, "voxels", patch_voxels(job));
    set_bandwidth(step, "sigma", &tried);
    vxg_loop_next_scalar(loop, tried.measurer, step, "next");
    vxg_loop_report(loop, step, "next");
    vxg_loop_until(loop, step, "change", 0.01);
    sigma->measurer = vxg_loop_end(loop);
    sigma->name = "next";
}

/* ---- An iteration, from the image a, its comparison b and the input c ---- */

#define SMOOTHED "s = a + 0.2 * sigma * factor * b[0];"
/* The ratio of the Bessel functions I1 and I0 at x, by a continued fraction. */
#define BESSEL_RATIO                                                                               \
    "r = x / (6.5 + norm([x, 6.982])); r = x / (12 + x * r); r = x / (10 + x * r);"                \
    "r = x / (8 + x * r); r = x / (6 + x * r); r = x / (4 + x * r); r = x / (2 + x * r);"

static vxg_status express_update(vxg_job *job)
{
    static const char *const expressions[] = {
        [NO_MODEL] = SMOOTHED "s",
        [GAUSSIAN] = SMOOTHED "s + weight * (c - a)",
        [RICIAN] = SMOOTHED "n = noise > 0 ? noise : (highest - lowest) / 20;"
                            "x = n > 0 ? min((c / n) * (a / n), 1e15) : 1e15;" BESSEL_RATIO
                            "clamp(s + weight * (c * r - a), 0, inf)",
        [POISSON] = SMOOTHED "step = (min(a, 0.99999) + 1e-5) / (a + 1e-5);"
                             "clamp(s + weight * step * (c - a), lowest < 0 ? 0 : 1e-5, inf)"};
    const int64_t model = vxg_job_integer(job, "model");
    if (model >= RICIAN && !vxg_job_is_pending(job, "lowest") && vxg_job_real(job, "lowest") < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "noise_model=%s takes no negative values, and in0 has %g",
                        model == RICIAN ? "rician" : "poisson", vxg_job_real(job, "lowest"));
    return vxg_job_set_expression(job, expressions[model]);
}

static const vxg_filter_type update = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "update",
    .inputs = 3,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters =
        PARAMETERS(BANDWIDTH_PARAMETERS, {"model", VXG_INTEGER, .initial = "0"},
                   {"weight", VXG_REAL, .initial = "0"}, {"noise", VXG_REAL, .initial = "0"},
                   {"lowest", VXG_REAL, .initial = "0"}, {"highest", VXG_REAL, .initial = "0"}),
    .generate_output_information = express_update,
};

static vxg_filter *add_iterations(vxg_job *job, int64_t count, vxg_filter *input, vxg_filter *start,
                                  const bandwidth *sigma)
{
    const double weight = vxg_job_real(job, "noise_model_fidelity_weight");
    const int64_t model = weight > 0 ? vxg_job_integer(job, "noise_model") : NO_MODEL;
    vxg_filter *range =
        model >= RICIAN ? vxg_add(vxg_job_pipeline(job), "minimum_maximum", input) : NULL;
    vxg_loop *loop = vxg_job_loop(job, count);
    vxg_filter *image = vxg_loop_variable(loop, start),
               *compared = add_comparison(job, image, sigma, 0);
    vxg_filter *next = vxg_add_type(vxg_job_pipeline(job), &update, image);
    vxg_connect(next, 1, compared, 0);
    vxg_connect(next, 2, input, 0);
    set_bandwidth(next, "sigma", sigma);
    vxg_set_real(next, "factor", sigma->factor);
    vxg_set_integer(next, "model", model);
    vxg_set_real(next, "weight", weight);
    vxg_job_forward(job, "noise_sigma", next, "noise");
    if (range)
        vxg_set_measured(next, "lowest", range, "minimum");
    if (model == RICIAN)
        vxg_set_measured(next, "highest", range, "maximum");
    vxg_loop_next(loop, image, next, 0);
    return vxg_loop_end(loop);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_type type = vxg_job_input_info(job, 0)->type;
    const bool estimates = vxg_job_integer(job, "kernel_bandwidth_estimation");
    const int64_t count = vxg_job_integer(job, "number_of_iterations");
    const int64_t run =
        estimates ? vxg_job_integer(job, "kernel_bandwidth_update_frequency") : count;
    if (patch_voxels(job) > MOST_PATCH_VOXELS)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "patch_radius gives patches of %g voxels, and at most %d are allowed",
                        patch_voxels(job), MOST_PATCH_VOXELS);
    if (parts(count, run) > MOST_ESTIMATES)
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "the bandwidth may be estimated %d times: raise kernel_bandwidth_update_frequency",
            MOST_ESTIMATES);
    bandwidth sigma = {
        .factor = estimates ? vxg_job_real(job, "kernel_bandwidth_multiplication_factor") : 1};
    sigma.value = vxg_job_real(job, "kernel_bandwidth_sigma") / sigma.factor;
    vxg_filter *input = vxg_add(vxg_job_pipeline(job), "cast", vxg_job_source(job, 0)),
               *image = input;
    vxg_set_integer(input, "output_pixel_type", vxg_stencil_type(type, type));
    for (int64_t done = 0; done < count; done += run) {
        if (estimates)
            estimate_bandwidth(job, image, &sigma);
        image = add_iterations(job, smaller(run, count - done), input, image, &sigma);
    }
    if (vxg_type_is_integer(type)) {
        image = vxg_add(vxg_job_pipeline(job), "expression", image);
        vxg_set_text(image, "formula", "rint(a)");
        vxg_set_integer(image, "output_pixel_type", type);
    }
    return vxg_graft(job, 0, image, 0);
}

const vxg_filter_type patch_based_denoising_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "patch_based_denoising",
    .help = "Non-local means: moves each voxel towards others whose surroundings are like its own. "
            "Integers are rounded to nearest.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"kernel_bandwidth_sigma", VXG_REAL, 0, "400", "(0, inf)",
         .help =
             "Patches count as alike up to about this root of their summed squared differences."},
        PATCH_PARAMETERS,
        {"number_of_iterations", VXG_INTEGER, 0, "1", "[1, 4294967295]",
         .help = "Each goes a fifth of the way."},
        {"noise_model", VXG_CHOICE, 0, "nomodel", "nomodel|gaussian|rician|poisson",
         .help =
             "How the result is pulled back to the input. The last two take no negative values."},
        {"noise_model_fidelity_weight", VXG_REAL, 0, "0", "[0, 1]", .help = "How strongly."},
        {"noise_sigma", VXG_REAL, 0, "0", "[0, inf)",
         .help = "Of Rician noise; 0 means 5% of the image's range."},
        {"kernel_bandwidth_estimation", VXG_BOOLEAN, .initial = "0",
         .help = "Estimates the bandwidth from the image, starting at kernel_bandwidth_sigma."},
        {"kernel_bandwidth_multiplication_factor", VXG_REAL, 0, "1", "[0.01, 100]",
         .help = "Multiplies that estimate."},
        {"kernel_bandwidth_update_frequency", VXG_INTEGER, 0, "3", "[1, 4294967295]",
         .help = "The iterations from one estimate to the next."},
        {"kernel_bandwidth_fraction_pixels_for_estimation", VXG_REAL, 0, "0.2", "[0.01, 1]",
         .help = "The share of the rows that an estimate looks at."},
        {"always_treat_components_as_euclidean", VXG_BOOLEAN, .initial = "0",
         .help = "Has no effect, since the image is scalar."}),
    .generate_pipeline = generate_pipeline,
    .example =
        "kernel_bandwidth_sigma=100 patch_radius=1 number_of_sample_patches=20 sample_variance=9",
    .tolerance = 1e-4,
};
