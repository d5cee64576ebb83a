/* Deriche's recursive Gaussian and its derivatives, with the constants that ITK uses. At j samples
 * from the centre the response is the real part of a sum of two terms, amplitude * pole^j. */
#include "direction.h"
#include "recursive.h"

#include <complex.h>
#include <math.h>

/* Beyond this sigma, in voxels, f32 places the poles too coarsely. */
enum { WIDEST_F32_SIGMA = 32 };

typedef struct response {
    double complex poles[2], amplitudes[2];
} response;

static response response_of(int64_t order, double sigma)
{
    static const double decays[2] = {-1.3932, -1.3732}, frequencies[2] = {0.6681, 2.0787};
    static const double cosines[3][2] = {{1.3530, -0.3531}, {-0.6724, 0.6724}, {-1.3563, 0.3446}};
    static const double sines[3][2] = {{1.8151, 0.0902}, {-3.4327, 0.6100}, {5.2318, -2.2355}};
    response made;
    for (int i = 0; i < 2; i++) {
        made.poles[i] = cexp((decays[i] + frequencies[i] * I) / sigma);
        made.amplitudes[i] = cosines[order][i] - sines[order][i] * I;
    }
    return made;
}

/* What the filter of that order makes of a constant 1, of the ramp i, or of i^2 / 2. */
static double gain_of(const response *self, int64_t order)
{
    double complex sum = 0;
    for (int i = 0; i < 2; i++) {
        double complex pole = self->poles[i], rest = 1 - pole;
        sum += self->amplitudes[i] * (order == 0   ? (1 + pole) / rest
                                      : order == 1 ? -2 * pole / (rest * rest)
                                                   : pole * (1 + pole) / (rest * rest * rest));
    }
    return creal(sum);
}

static recursive_pass pass_of(int64_t order, double sigma, double scale)
{
    response own = response_of(order, sigma), smoothing = response_of(0, sigma);
    if (order == 2) {
        double share = gain_of(&own, 0) / gain_of(&smoothing, 0);
        for (int i = 0; i < 2; i++)
            own.amplitudes[i] -= share * smoothing.amplitudes[i];
    }
    recursive_pass pass = {.gain = order == 0};
    for (int i = 0; i < 2; i++) {
        /* A difference counts for all the samples that lie beyond it. */
        double complex pole = own.poles[i];
        double complex weight =
            own.amplitudes[i] * pole / (1 - pole) * scale / gain_of(&own, order);
        pass.poles[2 * i] = creal(pole);
        pass.poles[2 * i + 1] = cimag(pole);
        pass.weights[0][2 * i] = creal(weight);
        pass.weights[0][2 * i + 1] = -cimag(weight);
    }
    for (int i = 0; i < 4; i++)
        pass.weights[1][i] = order == 1 ? -pass.weights[0][i] : pass.weights[0][i];
    return pass;
}

static vxg_status generate_output_information(vxg_job *job)
{
    /* In voxels. Outside these the response no longer changes, but its formulas break down. */
    const double narrowest = 0.02, widest = 1e10;
    vxg_status status = check_direction(job);
    if (status != VXG_OK)
        return status;
    int axis = (int)vxg_job_integer(job, "direction");
    int64_t order = vxg_job_integer(job, "order");
    double sigma = vxg_job_real(job, "sigma");
    double scale = vxg_job_integer(job, "normalize_across_scale") ? pow(sigma, (double)order) : 1;
    sigma = fmin(fmax(sigma / fabs(vxg_job_input_info(job, 0)->spacing[axis]), narrowest), widest);
    *(recursive *)vxg_job_state(job) =
        (recursive){axis, sigma > WIDEST_F32_SIGMA, pass_of(order, sigma, scale)};
    return VXG_OK;
}

const vxg_filter_type recursive_gaussian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "recursive_gaussian",
    .help = "A Gaussian or its derivative along one axis, in a time that does not grow with sigma.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"sigma", VXG_REAL, 0, "1", "(0, inf)", .help = "The Gaussian's width, in millimetres."},
        NORMALIZE_ACROSS_SCALE,
        {"order", VXG_CHOICE, 0, "zero_order", "zero_order|first_order|second_order",
         .help = "The derivative, which is taken per voxel and not per millimetre, as in ITK."},
        DIRECTION),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = recursive_request,
    .generate_data = recursive_on_host,
    .gpu_generate_data = recursive_on_device,
    .state_size = sizeof(recursive),
    .example = "sigma=2\nsigma=2 direction=1",
    .tolerance = RECURSIVE_TOLERANCE,
};

/* ---- Along all axes ---- */

vxg_filter *add_recursive_gaussian(vxg_job *job, vxg_filter *input, int axis, int order)
{
    static const char *const orders[] = {"zero_order", "first_order", "second_order"};
    double sigma[VXG_AXES] = {0};
    vxg_job_reals(job, "sigma", vxg_job_input_info(job, 0)->dimension, sigma);
    vxg_filter *pass = vxg_add_type(vxg_job_pipeline(job), &recursive_gaussian_filter, input);
    vxg_set_real(pass, "sigma", sigma[axis]);
    vxg_set_integer(pass, "direction", axis);
    vxg_set_text(pass, "order", orders[order]);
    vxg_job_forward(job, "normalize_across_scale", pass, "normalize_across_scale");
    return pass;
}

/* The last axis comes first, so that the later passes of a slab of slices need no others. */
static vxg_status smooth_along_each_axis(vxg_job *job)
{
    int last = vxg_job_input_info(job, 0)->dimension - 1;
    vxg_filter *smoothed = add_recursive_gaussian(job, vxg_job_source(job, 0), last, 0);
    for (int axis = 0; axis < last; axis++)
        smoothed = add_recursive_gaussian(job, smoothed, axis, 0);
    return vxg_graft(job, 0, smoothed, 0);
}

const vxg_filter_type smoothing_recursive_gaussian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "smoothing_recursive_gaussian",
    .help = "Smooths with a Gaussian, in a time that does not grow with sigma.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .output_type = VXG_F32,
    .parameters = PARAMETERS({"sigma", VXG_REAL, VXG_PER_AXIS, "1", "(0, inf)",
                              .help = "The Gaussian's width, in millimetres."},
                             NORMALIZE_ACROSS_SCALE),
    .generate_pipeline = smooth_along_each_axis,
    .tolerance = RECURSIVE_TOLERANCE,
};
