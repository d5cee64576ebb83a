/* Stark, "Adaptive image contrast enhancement using generalizations of histogram equalization"
 * (2000). With the values scaled to lie from -1/2 to 1/2, a voxel u becomes the mean of
 * sign(u - v) |2 (u - v)|^alpha / 2 + beta v over the voxels v of its box that lie in the image. */
#include "composing.h"
#include "smoothing/window.h"
#include "vectors.h"

#include <string.h>
#include <voxgraft/body.h>

/* `half` is 2^alpha / 2. */
VXG_SHARED_SOURCE(
    cumulation, VXG_INLINE float cumulate(float u, float v, float alpha, float half, float beta) {
        /* The logarithm of a mantissa near 1, by the series of the inverse hyperbolic tangent. */
        float mantissa = fabs(u - v);
        int32_t bits;
        memcpy(&bits, &mantissa, sizeof bits);
        const int32_t exponent = (bits - 0x3f3504f3) >> 23;
        bits -= exponent * 0x800000;
        memcpy(&mantissa, &bits, sizeof bits);
        const float s = fast_divide(mantissa - 1, mantissa + 1), square = s * s;
        const float series = fma(fma(fma(0.41219858F, square, 0.57707802F), square, 0.96179669F),
                                 square, 2.88539008F);
        const float power = fast_exp2(alpha * fma(s, series, (float)exponent));
        return fma(u > v ? half : u < v ? -half : 0.0F, power, beta * v);
    });

VXG_BODY(equalize, (real alpha, real half, real beta), {
    float sum = 0, count = 1;
    int first[VXG_AXES] = {0}, last[VXG_AXES] = {0};
    FOR_AXES (axis) {
        const int64_t before = INDEX(axis), after = SIZE(axis) - 1 - before;
        first[axis] = before < RADIUS(axis) ? -(int)before : -RADIUS(axis);
        last[axis] = after < RADIUS(axis) ? (int)after : RADIUS(axis);
        count *= (float)(last[axis] - first[axis] + 1);
    }
    const float own = IN(0);
    for (int t = first[3]; t <= last[3]; t++)
        for (int z = first[2]; z <= last[2]; z++)
            for (int y = first[1]; y <= last[1]; y++) {
                const vxg_step row = y * STEP(1) + z * STEP(2) + t * STEP(3);
                float part = 0;
                for (int x = first[0]; x <= last[0]; x++)
                    part += cumulate(own, IN(0, row + x * STEP(0)), alpha, half, beta);
                sum += part;
            }
    OUT(0, sum / count);
});

/* ---- The same sums in vector code, which a body's loops of unknown length do not get ---- */

enum { LANES = 32 };

typedef struct equalizer {
    window box;
    const vxg_view *out;
    float alpha, half, beta;
} equalizer;

/* Adds the taps of one row for `LANES` voxels, of which the first has its first tap at `x`. */
INLINED void add_row(const equalizer *self, const float *own, const float *taps, int lanes, int x,
                     float *sums)
{
    const float alpha = self->alpha, half = self->half, beta = self->beta;
    const unsigned size = (unsigned)self->box.image_size[0];
    float parts[LANES] = {0};
    for (int tap = 0; tap < self->box.size[0]; tap++) {
#pragma omp simd
        for (int i = 0; i < lanes; i++) {
            const float term = cumulate(own[i], taps[tap + i], alpha, half, beta);
            parts[i] += (unsigned)(x + tap + i) < size ? term : 0;
        }
    }
    for (int i = 0; i < lanes; i++)
        sums[i] += parts[i];
}

VECTORIZED_THROUGHOUT static void equalize_row(const void *data, const window_row *row)
{
    const equalizer *self = data;
    const int64_t *width = self->box.size, *size = self->box.image_size;
    const int64_t rows = width[1] * width[2] * width[3];
    int64_t start[VXG_AXES], inside = 0;
    vxg_index(self->out, row->offset, start);
    for (int axis = 0; axis < VXG_AXES; axis++)
        start[axis] -= width[axis] / 2;
    const float *own = (const float *)row->inputs[rows / 2] + width[0] / 2;
    float *sums = memset(row->lines[0], 0, (size_t)row->length * sizeof *sums);
    for (int64_t number = 0; number < rows; number++) {
        bool is_inside = true;
        for (int64_t axis = 1, rest = number; axis < VXG_AXES; rest /= width[axis++])
            is_inside &= (uint64_t)(start[axis] + rest % width[axis]) < (uint64_t)size[axis];
        inside += is_inside;
        for (int64_t i = 0; is_inside && i < row->length; i += LANES)
            add_row(self, own + i, (const float *)row->inputs[number] + i,
                    (int)smaller(LANES, row->length - i), (int)(start[0] + i), sums + i);
    }
    for (int64_t i = 0, x = start[0]; i < row->length; i++, x++)
        sums[i] /= (float)(inside * (smaller(x + width[0], size[0]) - larger(x, 0)));
    vxg_store(self->out, row->offset, row->length, VXG_F32, sums);
}

static void get_reach(vxg_job *job, int64_t *radius)
{
    get_box(job, "radius", radius);
    for (int axis = 0; axis < VXG_AXES; axis++)
        radius[axis] = smaller(radius[axis], vxg_job_input_info(job, 0)->size[axis] - 1);
}

static vxg_status equalize_on_host(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    int64_t radius[VXG_AXES], width[VXG_AXES];
    get_reach(job, radius);
    for (int axis = 0; axis < VXG_AXES; axis++)
        width[axis] = 2 * radius[axis] + 1;
    double alpha = vxg_job_real(job, "alpha");
    equalizer self = {window_between(in, out, width, radius, ZERO_FLUX_NEUMANN_PAD), out,
                      (float)alpha, (float)pow(2, alpha - 1), (float)vxg_job_real(job, "beta")};
    return window_on_host(job, &self.box, in, VXG_F32, equalize_row, &self);
}

static vxg_status prepare(vxg_job *job)
{
    get_reach(job, vxg_job_traversal(job)->radius);
    return vxg_job_set_value(job, "half", pow(2, vxg_job_real(job, "alpha") - 1));
}

#define EQUALIZATION_PARAMETERS                                                                    \
    PARAMETERS(BOX_RADIUS("radius", "5"),                                                          \
               {"alpha", VXG_REAL, 0, "0.3", "[0, 32]",                                            \
                .help = "0 equalises the histogram, and 1 subtracts the local mean."},             \
               {"beta", VXG_REAL, 0, "0.3", "(-inf, inf)",                                         \
                .help = "The share of the local mean to keep. With both 1, nothing changes."})

static const vxg_filter_type equalization_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "equalization_step",
    .inputs = 1,
    .outputs = 1,
    .parameters = EQUALIZATION_PARAMETERS,
    .generate_output_information = prepare,
    .traversal = VXG_TRAVERSAL(&equalize, .source = cumulation),
    .generate_data = equalize_on_host,
};

static vxg_filter *add_scaling(vxg_job *job, const char *formula, vxg_type type, vxg_filter *input,
                               vxg_filter *range)
{
    vxg_filter *step = add_formula_of(job, formula, type, input, NULL);
    vxg_set_measured(step, "low", range, "minimum");
    vxg_set_measured(step, "high", range, "maximum");
    return step;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0), *range = vxg_add(inner, "minimum_maximum", source);
    vxg_filter *step =
        vxg_add_type(inner, &equalization_step,
                     add_scaling(job, "high > low ? (f64(a) - low) / (high - low) - 0.5 : 0",
                                 VXG_F32, source, range));
    for (const vxg_parameter *each = equalization_step.parameters; each->name; each++)
        vxg_job_forward(job, each->name, step, each->name);
    return graft_converted(
        job, add_scaling(job, "low + (high - low) * (a + 0.5)", VXG_F64, step, range), VXG_F64);
}

const vxg_filter_type adaptive_histogram_equalization_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "adaptive_histogram_equalization",
    .help = "Raises the contrast within a box around each voxel. Integers are rounded to nearest.",
    .inputs = 1,
    .outputs = 1,
    .parameters = EQUALIZATION_PARAMETERS,
    .generate_pipeline = generate_pipeline,
    .example = "radius=3",
    .tolerance = 1e-5,
};
