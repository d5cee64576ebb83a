/* Lindeberg's discrete Gaussian: the taps are exp(-t) I_j(t), where I is the modified Bessel
 * function and t the variance in voxels squared. The radius grows until the taps hold all but
 * `maximum_error` of the weight. Unlike ITK, it rounds an integer result once, to nearest. */
#include "separable.h"

#include <math.h>
#include <stdlib.h>

enum { WIDEST_RADIUS = 1 << 16 };

typedef struct gaussian {
    separable filter;
    double *taps[VXG_AXES];
} gaussian;

/* exp(-t) I_j(t) for j from 0 to `last`. The ratios I_j / I_(j-1) come from a downward recurrence
 * that starts where the terms no longer count, and the terms of all orders add up to 1. */
static void bessel_taps(double t, int64_t last, double *taps)
{
    int64_t start = last + 40 + (int64_t)(10 * sqrt(t));
    double ratio = 0, tail = 0;
    for (int64_t j = start; j > 0; j--) {
        ratio = t / (2 * (double)j + t * ratio);
        tail = ratio * (1 + tail);
        if (j <= last)
            taps[j] = ratio;
    }
    taps[0] = 1 / (1 + 2 * tail);
    for (int64_t j = 1; j <= last; j++)
        taps[j] *= taps[j - 1];
}

/* Leaves the normalised taps from the centre to the radius that it returns. */
static int64_t cut_taps(double *taps, int64_t last, double error)
{
    int64_t radius = 1;
    double sum = taps[0] + 2 * taps[1];
    while (sum < 1 - error && radius < last && taps[radius + 1] > 0)
        sum += 2 * taps[++radius];
    for (int64_t j = 0; j <= radius; j++)
        taps[j] /= sum;
    return radius;
}

/* Turns such taps into those of a derivative, and gives their radius. As in ITK, the outermost tap
 * goes on for ever, and an odd order has the opposite sign. `taps` needs `order` + 2 more places.
 */
static int64_t differentiate_taps(double *taps, int64_t radius, int64_t order, double scale)
{
    int64_t end = radius + order + 1;
    for (int64_t j = radius + 1; j <= end; j++)
        taps[j] = taps[radius];
    for (int64_t left = order; left > 0; left -= 2) {
        double back = taps[1];
        for (int64_t j = 0; j < end; j++) {
            double own = taps[j];
            taps[j] = left > 1 ? (taps[j + 1] - own) + (back - own) : (taps[j + 1] - back) / 2;
            back = own;
        }
    }
    for (int64_t j = 0; j < end; j++)
        taps[j] *= scale;
    return radius + (order - 1) / 2;
}

/* Taps that lie beyond the image from every voxel meet the edge voxel, and join the outer ones. */
static vxg_status keep_taps(gaussian *self, int axis, double *half, int64_t radius, int64_t size,
                            bool is_odd)
{
    for (; radius > larger(size - 1, 1); radius--)
        half[radius - 1] += half[radius];
    if (radius > WIDEST_RADIUS)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the variance asks for a radius above the limit of %d voxels: use "
                        "smoothing_recursive_gaussian",
                        WIDEST_RADIUS);
    double *taps = realloc(self->taps[axis], (size_t)(2 * radius + 1) * sizeof *taps);
    if (!taps)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t j = 0; j <= radius; j++) {
        taps[radius - j] = is_odd ? -half[j] : half[j];
        taps[radius + j] = half[j];
    }
    self->filter.taps[axis] = self->taps[axis] = taps;
    self->filter.radius[axis] = radius;
    return VXG_OK;
}

static vxg_status make_taps(vxg_job *job, int axis, double t, double error, int64_t order)
{
    int64_t size = vxg_job_input_info(job, 0)->size[axis], last = 40 + (int64_t)(10 * sqrt(t));
    if (order == 0 && (t == 0 || size == 1))
        return VXG_OK;
    if (vxg_job_count(job, "maximum_kernel_width"))
        last = smaller(last, vxg_job_integer(job, "maximum_kernel_width"));
    double *half = calloc((size_t)(last + order + 2), sizeof *half);
    if (!half)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    bessel_taps(t, last, half);
    int64_t radius = cut_taps(half, last, error);
    if (order > 0) {
        bool normalizes = vxg_job_integer(job, "normalize_across_scale");
        radius =
            differentiate_taps(half, radius, order, normalizes ? pow(t, (double)order / 2) : 1);
    }
    vxg_status status = keep_taps(vxg_job_state(job), axis, half, radius, size, order % 2);
    free(half);
    return status;
}

static vxg_status make_filter(vxg_job *job, const int64_t *order)
{
    /* Bounds the recurrence's length. The taps are flat by then. */
    const double widest_variance = 1e12;
    const vxg_info *info = vxg_job_input_info(job, 0);
    gaussian *self = vxg_job_state(job);
    double variance[VXG_AXES] = {0}, error[VXG_AXES] = {0};
    vxg_job_reals(job, "variance", info->dimension, variance);
    vxg_job_reals(job, "maximum_error", info->dimension, error);
    self->filter = (separable){0};
    vxg_status status = vxg_job_status(job);
    for (int axis = 0; status == VXG_OK && axis < info->dimension; axis++) {
        double step = vxg_job_integer(job, "use_image_spacing") ? info->spacing[axis] : 1;
        status = make_taps(job, axis, fmin(variance[axis] / step / step, widest_variance),
                           error[axis], order[axis]);
    }
    return status;
}

static vxg_status generate_output_information(vxg_job *job)
{
    return make_filter(job, (int64_t[VXG_AXES]){0});
}

static vxg_status make_derivative(vxg_job *job)
{
    int64_t order[VXG_AXES] = {0};
    vxg_job_integers(job, "order", vxg_job_input_info(job, 0)->dimension, order);
    return make_filter(job, order);
}

static void free_state(void *state)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        free(((gaussian *)state)->taps[axis]);
}

const vxg_filter_type discrete_gaussian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "discrete_gaussian",
    .help = "Smooths with a discrete Gaussian. Integers are rounded to nearest.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .parameters =
        PARAMETERS({"variance", VXG_REAL, VXG_PER_AXIS, "1", "[0, inf)",
                    .help = "The square of sigma. ITK's C++ default is 0."},
                   {"maximum_kernel_width", VXG_INTEGER, VXG_OPTIONAL, .range = "[1, inf)",
                    .help = "The largest radius, in voxels; by default none. ITK's default is 32."},
                   {"maximum_error", VXG_REAL, VXG_PER_AXIS, "0.01", "(0, 1)",
                    .help = "The share of the Gaussian's weight that the taps may leave out."},
                   USE_IMAGE_SPACING),
    .generate_output_information = generate_output_information,
    SEPARABLE_HOOKS,
    .state_size = sizeof(gaussian),
    .free_state = free_state,
};

const vxg_filter_type discrete_gaussian_derivative_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "discrete_gaussian_derivative",
    .help =
        "A derivative of a discrete Gaussian, per voxel. As in ITK, each odd order flips the sign.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(
        {"variance", VXG_REAL, VXG_PER_AXIS, "0", "[0, inf)", .help = "The square of sigma."},
        {"order", VXG_INTEGER, VXG_PER_AXIS, "1", "[0, 100]",
         .help = "How many times to differentiate along each axis."},
        {"maximum_kernel_width", VXG_INTEGER, 0, "32", "[1, inf)",
         .help = "The Gaussian's largest radius, in voxels. Raise it for a sigma above 12."},
        {"maximum_error", VXG_REAL, VXG_PER_AXIS, "0.01", "(0, 1)",
         .help = "The share of the Gaussian's weight that the taps may leave out."},
        {"use_image_spacing", VXG_BOOLEAN, 0, "1",
         .help = "Takes the variance in square millimetres."},
        {"normalize_across_scale", VXG_BOOLEAN, 0, "0",
         .help = "Multiplies by sigma in voxels, once for each order."}),
    .generate_output_information = make_derivative,
    SEPARABLE_HOOKS,
    .state_size = sizeof(gaussian),
    .free_state = free_state,
    .example = "variance=2 order=1,0,2",
};
