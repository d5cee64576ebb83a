/* Seeded noise. As in ITK, an integer result is rounded to nearest and saturates. */
#include "hooks.h"
#include "pixel_values.h"

#include "kernels/pointwise/noise.cu.h"

#include <math.h>

#include "kernels/pointwise/noise.h"

enum { SAMPLES_IN_A_TASK = 4096 };

#define SEED                                                                                       \
    {                                                                                              \
        "seed", VXG_INTEGER, 0, "0", "[0, inf)",                                                   \
            .help = "Each seed gives its own noise, every time."                                   \
    }

typedef struct noising {
    noise drawn;
    bool is_shot;
    const vxg_view *in, *out;
} noising;

static void place_piece(noise *drawn, const vxg_view *piece)
{
    int64_t stride = 1;
    drawn->run = 1;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t samples = axis == 0 ? piece->info->components : 1;
        drawn->size[axis] = piece->region.size[axis] * samples;
        drawn->stride[axis] = stride;
        drawn->first += piece->region.index[axis] * samples * stride;
        if (drawn->run == stride)
            drawn->run *= drawn->size[axis];
        stride *= piece->info->size[axis] * samples;
    }
}

static bool prepare(vxg_job *job, noising *self)
{
    self->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self->out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!self->in || !self->out)
        return false;
    self->drawn.seed = (uint64_t)vxg_job_integer(job, "seed");
    if (self->is_shot) {
        self->drawn.scale = vxg_job_real(job, "scale");
    } else {
        self->drawn.mean = vxg_job_real(job, "mean");
        self->drawn.standard_deviation = vxg_job_real(job, "standard_deviation");
    }
    place_piece(&self->drawn, self->out);
    return true;
}

static void add_noise_to_samples(void *data, int64_t task, void *scratch)
{
    const noising *self = data;
    double *values = scratch;
    int64_t first = task * SAMPLES_IN_A_TASK,
            count = smaller(SAMPLES_IN_A_TASK, self->out->samples - first);
    bool rounds = vxg_type_is_integer(self->out->type);
    vxg_load(self->in, first, count, VXG_F64, values);
    for (int64_t i = 0; i < count; i++) {
        double noisy = self->is_shot ? with_shot_noise(&self->drawn, first + i, values[i])
                                     : with_gaussian_noise(&self->drawn, first + i, values[i]);
        values[i] = rounds ? floor(noisy + 0.5) : noisy;
    }
    vxg_store(self->out, first, count, VXG_F64, values);
}

static vxg_status add_noise(vxg_job *job, noising *self)
{
    if (!prepare(job, self))
        return vxg_job_status(job);
    if (!vxg_job_on_device(job))
        return vxg_job_parallel(job, parts(self->out->samples, SAMPLES_IN_A_TASK),
                                SAMPLES_IN_A_TASK * sizeof(double), add_noise_to_samples, self);
    vxg_kernel *kernel = vxg_job_kernel(job, noise_cu, "add_noise");
    vxg_define(kernel, "IS_SHOT", self->is_shot);
    vxg_pass_input(kernel, self->in);
    vxg_pass_output(kernel, self->out);
    vxg_pass_integer(kernel, self->out->samples);
    vxg_pass_struct(kernel, &self->drawn, sizeof self->drawn);
    return vxg_launch_over(kernel, self->out->samples);
}

static vxg_status check_mean(vxg_job *job)
{
    return check_for_both_parts(job, "mean");
}

static vxg_status add_gaussian_noise(vxg_job *job)
{
    return add_noise(job, &(noising){.is_shot = false});
}

const vxg_filter_type additive_gaussian_noise_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "additive_gaussian_noise",
    .help = "Adds Gaussian noise.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES,
    .parameters = PARAMETERS(
        {"standard_deviation", VXG_REAL, 0, "1", "[0, inf)", .help = "That of the noise."},
        {"mean", VXG_REAL, 0, "0", "(-inf, inf)", .help = "That of the noise."}, SEED),
    .generate_output_information = check_mean,
    .generate_input_requested_region = request_the_piece,
    .generate_data = add_gaussian_noise,
    .gpu_generate_data = add_gaussian_noise,
    .example = "standard_deviation=5 seed=1",
    .tolerance = 1e-7,
};

static vxg_status add_shot_noise(vxg_job *job)
{
    return add_noise(job, &(noising){.is_shot = true});
}

const vxg_filter_type shot_noise_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "shot_noise",
    .help = "Replaces each value by a Poisson count with that mean. Negative values give 0.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_FUSES,
    .parameters = PARAMETERS({"scale", VXG_REAL, 0, "1", "(0, inf)",
                              .help = "Counts to a unit of the image; more give less noise."},
                             SEED),
    .generate_input_requested_region = request_the_piece,
    .generate_data = add_shot_noise,
    .gpu_generate_data = add_shot_noise,
    .example = "scale=0.5 seed=1",
};
