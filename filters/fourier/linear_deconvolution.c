/* Deconvolutions that treat each frequency by itself. In their expressions, a is the image's
 * spectrum and b the kernel's. */
#include "deconvolution.h"

#include <voxgraft/body.h>

typedef enum method { INVERSE, TIKHONOV, WIENER, LANDWEBER, LANDWEBER_STEP } method;

/* The kernel's spectrum h, its power, and the image's spectrum times the conjugate of h. */
#define TERMS                                                                                      \
    "h = b * (1 / total); power = sum(square(h));"                                                 \
    "back = [a[0] * h[0] + a[1] * h[1], a[1] * h[0] - a[0] * h[1]];"
#define QUOTIENT(limit) "(abs(d) < " limit " || d == 0 ? 0 : scale / d) * back"

static vxg_status express(vxg_job *job)
{
    static const char *const expressions[] = {
        [INVERSE] = TERMS "d = power;" QUOTIENT("limit * limit"),
        [TIKHONOV] = TERMS "d = power + constant;" QUOTIENT("limit"),
        [WIENER] = TERMS
        "d = power + (constant > 0 ? constant / (sum(square(a)) - constant) : 0);" QUOTIENT(
            "limit"),
        /* An iteration keeps 1 - q of the estimate, so all of them sum a geometric series. */
        [LANDWEBER] =
            TERMS "q = f64(power) * constant; kept = pow(1 - q, count);"
                  "series = count * q < 1e-5 ? count * (1 - (count - 1) * q / 2) : (1 - kept) / q;"
                  "real(kept * scale) * a + real(series * constant * scale) * back",
        [LANDWEBER_STEP] = TERMS "((1 - constant * power) * c + constant * back) * scale"};
    return vxg_job_set_expression(job, expressions[vxg_job_integer(job, "method")]);
}

static const vxg_filter_type restore = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "restore_spectrum",
    .inputs = 2,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_GRIDS,
    .parameters =
        PARAMETERS({"method", VXG_INTEGER, .initial = "0"}, {"total", VXG_REAL, .initial = "1"},
                   {"scale", VXG_REAL, .initial = "1"}, {"limit", VXG_REAL, .initial = "0"},
                   {"constant", VXG_REAL, .initial = "0"}, {"count", VXG_REAL, .initial = "0"}),
    .generate_output_information = express,
};

typedef struct spectra {
    deconvolution padded;
    vxg_filter *image, *taps;
} spectra;

static spectra begin(vxg_job *job, bool iterates)
{
    spectra made = {begin_deconvolution(job, iterates), NULL, NULL};
    made.image = add_half_spectrum(job, made.padded.observed);
    if (vxg_job_integer(job, "normalize"))
        made.taps = vxg_add(vxg_job_pipeline(job), "statistics", vxg_job_source(job, 1));
    return made;
}

static vxg_filter *add_restoration(vxg_job *job, const spectra *self, method chosen)
{
    const int64_t *size = self->padded.size;
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &restore, self->image);
    vxg_connect(step, 1, self->padded.transfer, 0);
    vxg_set_integer(step, "method", chosen);
    vxg_set_real(step, "scale", 1 / (double)(size[0] * size[1] * size[2]));
    if (self->taps)
        vxg_set_measured(step, "total", self->taps, "sum");
    return step;
}

static vxg_status end(vxg_job *job, const spectra *self, vxg_filter *spectrum)
{
    return end_deconvolution(job, &self->padded,
                             add_image_of_spectrum(job, spectrum, self->padded.size[0]));
}

/* ---- By one division ---- */

static vxg_status divide(vxg_job *job, method chosen, const char *constant)
{
    const spectra given = begin(job, false);
    vxg_filter *step = add_restoration(job, &given, chosen);
    vxg_job_forward(job, "kernel_zero_magnitude_threshold", step, "limit");
    if (constant)
        vxg_job_forward(job, constant, step, "constant");
    return end(job, &given, step);
}

static vxg_status build_inverse(vxg_job *job)
{
    return divide(job, INVERSE, NULL);
}

static vxg_status build_tikhonov(vxg_job *job)
{
    return divide(job, TIKHONOV, "regularization_constant");
}

static vxg_status build_wiener(vxg_job *job)
{
    return divide(job, WIENER, "noise_variance");
}

#define THRESHOLD(what)                                                                            \
    {                                                                                              \
        "kernel_zero_magnitude_threshold", VXG_REAL, 0, "0.0001", "[0, inf)",                      \
            .help = "Drops the frequencies at which " what " is smaller than this."                \
    }

const vxg_filter_type inverse_deconvolution_filter = {
    DECONVOLUTION_FILTER,
    .name = "inverse_deconvolution",
    .help =
        "Undoes a blur by dividing by the spectrum of the kernel image in1, which amplifies noise.",
    .parameters = PARAMETERS(THRESHOLD("the kernel's spectrum"), CONVOLUTION_PARAMETERS),
    .generate_pipeline = build_inverse,
    .example = SMALL_KERNEL "\nnormalize=0",
    .tolerance = 1e-3,
};

const vxg_filter_type tikhonov_deconvolution_filter = {
    DECONVOLUTION_FILTER,
    .name = "tikhonov_deconvolution",
    .help =
        "Undoes a blur by the kernel image in1, and damps the frequencies that it has weakened.",
    .parameters = PARAMETERS({"regularization_constant", VXG_REAL, 0, "0", "[0, inf)",
                              .help = "Is added to the kernel's power at each frequency."},
                             THRESHOLD("that sum"), CONVOLUTION_PARAMETERS),
    .generate_pipeline = build_tikhonov,
    .example = "regularization_constant=0.02 " SMALL_KERNEL "\nregularization_constant=0.02",
    .tolerance = 1e-3,
};

const vxg_filter_type wiener_deconvolution_filter = {
    DECONVOLUTION_FILTER,
    .name = "wiener_deconvolution",
    .help =
        "Undoes a blur by the kernel image in1, and damps the frequencies at which noise prevails.",
    .parameters = PARAMETERS({"noise_variance", VXG_REAL, 0, "0", "[0, inf)",
                              .help = "The noise's power at each frequency: as in ITK, a voxel's "
                                      "variance times the number of voxels."},
                             THRESHOLD("the divisor"), CONVOLUTION_PARAMETERS),
    .generate_pipeline = build_wiener,
    .example = "noise_variance=20 " SMALL_KERNEL "\nnoise_variance=20",
    .tolerance = 1e-3,
};

/* ---- By Landweber's iteration, a gradient descent on the squared residual ---- */

VXG_BODY(find_highest_gain, (vxg_maximum gain),
         { MAXIMUM(gain, hypot(IN(0, STEP(0) * 0, 0), IN(0, STEP(0) * 0, 1))); });

/* A negative alpha stands for none. */
VXG_FINISH(choose_step, (double gain, double total, double asked, double *step), {
    const double power = (gain / total) * (gain / total);
    REQUIRE(!(asked * power > 2.00002),
            "alpha is unstable: times the kernel's highest power, it must be at most 2. Lower it, "
            "leave it unset, or give normalize=1");
    *step = asked >= 0 ? asked : 0.1 * power <= 2 ? 0.1 : 1 / power;
});

static vxg_filter *add_step_length(vxg_job *job, const spectra *self)
{
    vxg_filter *length = vxg_job_add_body(job, VXG_TRAVERSAL(&find_highest_gain, &choose_step),
                                          self->padded.transfer);
    vxg_set_real(length, "asked", vxg_job_count(job, "alpha") ? vxg_job_real(job, "alpha") : -1);
    vxg_set_real(length, "total", 1);
    if (self->taps)
        vxg_set_measured(length, "total", self->taps, "sum");
    return length;
}

static vxg_status build_landweber(vxg_job *job)
{
    const spectra given = begin(job, true);
    vxg_filter *length = add_step_length(job, &given),
               *step = add_restoration(job, &given, LANDWEBER);
    vxg_set_measured(step, "constant", length, "step");
    vxg_job_forward(job, "number_of_iterations", step, "count");
    return end(job, &given, step);
}

static vxg_status build_projected_landweber(vxg_job *job)
{
    const spectra given = begin(job, true);
    vxg_filter *length = add_step_length(job, &given);
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *estimate = vxg_loop_variable(loop, given.padded.observed);
    vxg_filter *spectrum = add_half_spectrum(job, estimate);
    vxg_filter *step = add_restoration(job, &given, LANDWEBER_STEP);
    vxg_connect(step, 2, spectrum, 0);
    vxg_set_measured(step, "constant", length, "step");
    vxg_filter *next = vxg_add(vxg_job_pipeline(job), "expression",
                               add_image_of_spectrum(job, step, given.padded.size[0]));
    vxg_set_text(next, "formula", "a < 0 ? 0 : a");
    vxg_loop_next(loop, estimate, next, 0);
    return end_deconvolution(job, &given.padded, vxg_loop_end(loop));
}

static const vxg_parameter landweber_parameters[] = {
    {"alpha", VXG_REAL, VXG_OPTIONAL, .range = "[0, inf)",
     .help = "The length of a step; by default 0.1, or less where the kernel makes that unstable. "
             "An unstable one is refused."},
    {"number_of_iterations", VXG_INTEGER, 0, "1", "[0, 4294967295]",
     .help = "More of them give more detail, and more noise."},
    CONVOLUTION_PARAMETERS,
    {0}};

const vxg_filter_type landweber_deconvolution_filter = {
    DECONVOLUTION_FILTER,
    .name = "landweber_deconvolution",
    .help = "Undoes a blur by the kernel image in1, by gradient descent. Any number of iterations "
            "takes the same time.",
    .parameters = landweber_parameters,
    .generate_pipeline = build_landweber,
    .example = "number_of_iterations=3 " SMALL_KERNEL "\nnumber_of_iterations=3",
    .tolerance = 1e-4,
};

const vxg_filter_type projected_landweber_deconvolution_filter = {
    DECONVOLUTION_FILTER,
    .name = "projected_landweber_deconvolution",
    .help = "Like landweber_deconvolution, but each iteration raises negative values to 0.",
    .parameters = landweber_parameters,
    .generate_pipeline = build_projected_landweber,
    .example = "number_of_iterations=3 " SMALL_KERNEL "\nnumber_of_iterations=3",
    .tolerance = 1e-4,
};
