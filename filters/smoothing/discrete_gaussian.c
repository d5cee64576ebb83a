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

static vxg_status make_taps(gaussian *self, int axis, double t, double error, int64_t widest)
{
    int64_t last = smaller(larger(widest, 1), 40 + (int64_t)(10 * sqrt(t)));
    if (last > WIDEST_RADIUS)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "variance and maximum_kernel_width ask for a radius "
                        "above the limit of %d",
                        WIDEST_RADIUS);
    double *storage = realloc(self->taps[axis], (size_t)(2 * last + 1) * sizeof *storage);
    if (!storage)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    self->taps[axis] = storage;
    double *centre = storage + last;
    bessel_taps(t, last, centre);

    int64_t radius = t > 0;
    double sum = centre[0] + 2 * centre[1];
    while (sum < 1 - error && radius < last && centre[radius + 1] > 0)
        sum += 2 * centre[++radius];
    for (int64_t j = 0; j <= radius; j++)
        centre[-j] = centre[j] /= sum;
    self->filter.radius[axis] = radius;
    self->filter.taps[axis] = centre - radius;
    return VXG_OK;
}

static vxg_status generate_output_information(vxg_job *job)
{
    /* Bounds the recurrence's length. The taps are flat by then. */
    const double widest_variance = 1e12;
    const vxg_info *info = vxg_job_input_info(job, 0);
    gaussian *self = vxg_job_state(job);
    double variance[VXG_AXES] = {0}, error[VXG_AXES] = {0};
    vxg_job_reals(job, "variance", info->dimension, variance);
    vxg_job_reals(job, "maximum_error", info->dimension, error);
    self->filter = (separable){.rounds = true};
    vxg_status status = vxg_job_status(job);
    for (int axis = 0; status == VXG_OK && axis < info->dimension; axis++) {
        double step = vxg_job_integer(job, "use_image_spacing") ? info->spacing[axis] : 1;
        status = make_taps(self, axis, fmin(variance[axis] / step / step, widest_variance),
                           error[axis], vxg_job_integer(job, "maximum_kernel_width"));
    }
    return status;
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
                   {"maximum_kernel_width", VXG_INTEGER, 0, "32", "[1, inf)",
                    .help = "The largest radius, in voxels, as in ITK."},
                   {"maximum_error", VXG_REAL, VXG_PER_AXIS, "0.01", "(0, 1)",
                    .help = "The share of the Gaussian's weight that the taps may leave out."},
                   USE_IMAGE_SPACING),
    .generate_output_information = generate_output_information,
    SEPARABLE_HOOKS,
    .state_size = sizeof(gaussian),
    .free_state = free_state,
};
