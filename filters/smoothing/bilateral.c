/* Tomasi and Manduchi's filter: a mean weighted by a Gaussian of the distance and a Gaussian of the
 * difference in value. As in ITK, the first ends at 2.5 sigma, and the second is a staircase that
 * ends at 4 sigma. What is summed is the difference from the centre, so flat areas stay exact. */
#include "weighted_sum.h"
#include "window.h"

#include "kernels/smoothing/bilateral.cu.h"
#include "kernels/smoothing/bilateral.h"

#include <float.h>
#include <stdlib.h>
#include <tgmath.h>

enum { WIDEST_RADIUS = 1 << 24, RUN = 4 };

typedef struct bilateral {
    int64_t radius[VXG_AXES], size[VXG_AXES];
    double *weights; /* those of each axis, and then the staircase */
    int64_t domain_count, step_count;
    double scale; /* steps to a unit of value */
} bilateral;

/* Taps that lie beyond the image from every voxel meet the edge voxel, and join the outer ones. */
static void fill_domain(double *weights, int64_t kept, int64_t radius, double sigma)
{
    double *centre = weights + kept, sum = 1;
    for (int64_t j = 0; j <= kept; j++)
        centre[j] = j == 0;
    for (int64_t j = 1; kept > 0 && j <= radius; j++) {
        double distance = (double)j / sigma, weight = exp(-0.5 * distance * distance);
        centre[smaller(j, kept)] += weight;
        sum += 2 * weight;
    }
    for (int64_t j = 0; j <= kept; j++)
        centre[-j] = centre[j] /= sum;
}

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    bilateral *self = vxg_job_state(job);
    double sigma[VXG_AXES] = {0}, radius[VXG_AXES];
    vxg_job_reals(job, "domain_sigma", info->dimension, sigma);
    self->domain_count = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        radius[axis] = ceil(2.5 * sigma[axis] / fabs(info->spacing[axis]));
        if (radius[axis] > WIDEST_RADIUS)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "domain_sigma=%g asks for a radius above the limit of %d voxels",
                            sigma[axis], WIDEST_RADIUS);
        self->radius[axis] = smaller((int64_t)radius[axis], info->size[axis] - 1);
        self->domain_count += self->size[axis] = 2 * self->radius[axis] + 1;
    }
    int64_t steps = self->step_count = vxg_job_integer(job, "number_of_range_gaussian_samples");
    self->scale = (double)steps / (4 * vxg_job_real(job, "range_sigma"));

    size_t count = (size_t)(self->domain_count + steps + 1);
    double *weights = realloc(self->weights, count * sizeof *weights);
    if (!weights)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    self->weights = weights;
    for (int axis = 0; axis < VXG_AXES; weights += self->size[axis++])
        fill_domain(weights, self->radius[axis], (int64_t)radius[axis],
                    sigma[axis] / info->spacing[axis]);
    for (int64_t step = 0; step < steps; step++) {
        double distance = 4 * (double)step / (double)steps;
        weights[step] = exp(-0.5 * distance * distance);
    }
    weights[steps] = 0;
    return VXG_OK;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_request_around(job, 0, ((const bilateral *)vxg_job_state(job))->radius);
}

typedef struct work {
    const vxg_view *in, *out, *domain, *steps;
    vxg_type real;
    window box;
    double scale, last_step;
} work;

/* Rounds up, so that a difference on the edge of a step, as integers often are, counts for it. */
static double scale_as(vxg_type real, double scale)
{
    if (real == VXG_F64)
        return fmin(scale, DBL_MAX);
    float single = (float)fmin(scale, FLT_MAX);
    return single < scale ? nextafterf(single, FLT_MAX) : single;
}

static bool prepare(vxg_job *job, work *made)
{
    const bilateral *self = vxg_job_state(job);
    made->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    made->out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!made->in || !made->out)
        return false;
    made->real = vxg_stencil_type(made->in->type, made->out->type);
    made->box =
        window_between(made->in, made->out, self->size, self->radius, ZERO_FLUX_NEUMANN_PAD);
    made->scale = scale_as(made->real, self->scale);
    made->last_step = (double)self->step_count;
    made->domain = vxg_job_table(job, made->real, self->domain_count, VXG_F64, self->weights);
    made->steps = vxg_job_table(job, made->real, self->step_count + 1, VXG_F64,
                                self->weights + self->domain_count);
    return vxg_job_status(job) == VXG_OK;
}

#define EACH _Pragma("omp simd") for (int64_t i = 0; i < length; i++)

#define DEFINE_ADD_TAP(name, T)                                                                    \
    VXG_VECTORIZED static void name(const T *values, const T *centre, T weight, const T *steps,    \
                                    T scale, T last, T *sums, T *weights, int64_t length)          \
    {                                                                                              \
        EACH BILATERAL_TAP(T, values[i] - centre[i], weight, steps, scale, last, sums[i],          \
                           weights[i]);                                                            \
    }

DEFINE_ADD_TAP(add_tap_f32, float)
DEFINE_ADD_TAP(add_tap_f64, double)

/* The taps come in the kernel's order, y fastest. */
#define DEFINE_FILTER_ROW(name, T, add_tap)                                                        \
    static void name(const void *data, const window_row *row)                                      \
    {                                                                                              \
        const work *self = data;                                                                   \
        const int64_t *taps = self->box.size, length = row->length, step = self->box.components;   \
        const T *along_x = self->domain->read, *along_y = along_x + taps[0];                       \
        const T *along_z = along_y + taps[1], *along_t = along_z + taps[2];                        \
        const T *steps = self->steps->read, scale = (T)self->scale, last = (T)self->last_step;     \
        const T *centre =                                                                          \
            (const T *)row->inputs[taps[1] * taps[2] * taps[3] / 2] + taps[0] / 2 * step;          \
        T *sums = row->lines[0], *weights = row->lines[1];                                         \
        EACH sums[i] = weights[i] = 0;                                                             \
        for (int64_t slice = 0; slice < taps[2] * taps[3]; slice++) {                              \
            for (int64_t x = 0; x < taps[0]; x++) {                                                \
                const T across = along_t[slice / taps[2]] * along_z[slice % taps[2]] * along_x[x]; \
                for (int64_t y = 0; y < taps[1]; y++) {                                            \
                    const T *values = (const T *)row->inputs[slice * taps[1] + y] + x * step;      \
                    add_tap(values, centre, across *along_y[y], steps, scale, last, sums, weights, \
                            length);                                                               \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        EACH sums[i] = centre[i] + sums[i] / weights[i];                                           \
        finish_sums(self->real, sums, length, vxg_type_is_integer(self->out->type) ? ROUND : KEEP, \
                    1);                                                                            \
        vxg_store(self->out, row->offset, length, self->real, sums);                               \
    }

DEFINE_FILTER_ROW(filter_row_f32, float, add_tap_f32)
DEFINE_FILTER_ROW(filter_row_f64, double, add_tap_f64)

static vxg_status generate_data(vxg_job *job)
{
    work self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    return window_on_host(job, &self.box, self.in, self.real,
                          self.real == VXG_F32 ? filter_row_f32 : filter_row_f64, &self);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    work self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    int64_t height = self.box.output_size[1];
    vxg_kernel *kernel = vxg_job_kernel(job, bilateral_cu, "bilateral");
    vxg_define_type(kernel, "real", self.real);
    vxg_define_type(kernel, "coordinate", self.in->samples > INT32_MAX / 4 ? VXG_I64 : VXG_I32);
    vxg_define(kernel, "RUN", RUN);
    vxg_pass_input(kernel, self.in);
    vxg_pass_output(kernel, self.out);
    vxg_pass_view(kernel, self.domain);
    vxg_pass_view(kernel, self.steps);
    vxg_pass_real(kernel, self.scale);
    vxg_pass_real(kernel, self.last_step);
    vxg_pass_struct(kernel, &self.box, sizeof self.box);
    return vxg_launch_over(kernel, self.out->samples / height * parts(height, RUN));
}

static void free_state(void *state)
{
    free(((bilateral *)state)->weights);
}

const vxg_filter_type bilateral_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bilateral",
    .help =
        "Smooths among voxels of like value, which keeps edges. Integers are rounded to nearest.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_FUSES,
    .parameters =
        PARAMETERS({"domain_sigma", VXG_REAL, VXG_PER_AXIS, "4", "[0, inf)",
                    .help = "The width of the Gaussian of distance, in millimetres."},
                   {"range_sigma", VXG_REAL, 0, "50", "(0, inf)",
                    .help = "The width of the Gaussian of the difference in value."},
                   {"number_of_range_gaussian_samples", VXG_INTEGER, 0, "100", "[1, 16777216]",
                    .help = "The number of steps in which that Gaussian falls."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .state_size = sizeof(bilateral),
    .free_state = free_state,
    .example = "domain_sigma=0.9 range_sigma=20",
};
