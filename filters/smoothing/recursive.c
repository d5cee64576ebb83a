#include "recursive.h"
#include "vectors.h"

#include "kernels/smoothing/recursive.cu.h"

#include <string.h>
#include <tgmath.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

/* With fewer samples in a row than this, neighbouring lines lie too far apart to move together. */
enum { NARROWEST_ROW = 16 };

vxg_status recursive_request(vxg_job *job)
{
    int axis = ((const recursive *)vxg_job_state(job))->axis;
    vxg_region region = *vxg_job_region(job);
    region.index[axis] = 0;
    region.size[axis] = vxg_job_input_info(job, 0)->size[axis];
    return vxg_job_request(job, 0, &region);
}

typedef struct work {
    const vxg_view *in, *out;
    vxg_type real;
    recursive_pass pass;
    int64_t lanes; /* on the host: the most lines in a task */
} work;

static bool prepare(vxg_job *job, work *made)
{
    const recursive *filter = vxg_job_state(job);
    *made = (work){vxg_job_input(job, 0, VXG_ANY_TYPE), vxg_job_output(job, 0, VXG_ANY_TYPE),
                   .pass = filter->pass};
    if (!made->in || !made->out)
        return false;
    made->real = filter->needs_f64 ? VXG_F64 : vxg_stencil_type(made->in->type, made->out->type);
    const vxg_region *piece = &made->out->region;
    recursive_pass *pass = &made->pass;
    pass->length = made->in->region.size[filter->axis];
    pass->first = piece->index[filter->axis];
    pass->count = piece->size[filter->axis];
    pass->inner = made->in->info->components;
    for (int axis = 0; axis < filter->axis; axis++)
        pass->inner *= piece->size[axis];
    pass->outer = made->out->samples / pass->inner / pass->count;
    return true;
}

/* ---- On the host: a task lays some lines side by side, and filters them as one vector. ---- */

enum { MOST_LANES = 256, TRANSPOSED_LANES = 32 };

/* In flat areas the sums decay into subnormal numbers, on which x86 processors crawl. */
static unsigned flush_subnormals(void)
{
#ifdef __SSE2__
    unsigned usual = _mm_getcsr();
    _mm_setcsr(usual | _MM_FLUSH_ZERO_ON);
    return usual;
#else
    return 0;
#endif
}

static void restore_subnormals(unsigned usual)
{
#ifdef __SSE2__
    _mm_setcsr(usual);
#endif
    (void)usual;
}

#define EACH_LANE _Pragma("omp simd") for (int64_t i = 0; i < lanes; i++)

#define ADVANCE_LANE(T)                                                                            \
    T a = sums[0][i], b = sums[1][i], c = sums[2][i], d = sums[3][i];                              \
    ADVANCE_POLE(T, a, b, poles, previous[i] - value[i]);                                          \
    ADVANCE_POLE(T, c, d, poles + 2, previous[i] - value[i]);                                      \
    sums[0][i] = a, sums[1][i] = b, sums[2][i] = c, sums[3][i] = d

#define DEFINE_SWEEP(name, T)                                                                      \
    VXG_VECTORIZED static void name(const recursive_pass *pass, bool is_backward, int64_t lanes,   \
                                    const T *values, T *results)                                   \
    {                                                                                              \
        T poles[4], weights[4], gain = (T)pass->gain, sums[4][MOST_LANES] = {{0}};                 \
        for (int i = 0; i < 4; i++) {                                                              \
            poles[i] = (T)pass->poles[i];                                                          \
            weights[i] = (T)pass->weights[is_backward][i];                                         \
        }                                                                                          \
        int64_t steps = is_backward ? pass->length - pass->first : pass->first + pass->count;      \
        const T *previous = values + (is_backward ? pass->length - 1 : 0) * lanes;                 \
        for (int64_t step = 0; step < steps; step++) {                                             \
            int64_t row = is_backward ? pass->length - 1 - step : step;                            \
            const T *value = values + row * lanes;                                                 \
            T *result = results + row * lanes;                                                     \
            if (is_backward && row < pass->first + pass->count) {                                  \
                EACH_LANE                                                                          \
                {                                                                                  \
                    ADVANCE_LANE(T);                                                               \
                    result[i] = fma(gain, value[i], ADD_WEIGHTED(result[i], weights, a, b, c, d)); \
                }                                                                                  \
            } else {                                                                               \
                EACH_LANE                                                                          \
                {                                                                                  \
                    ADVANCE_LANE(T);                                                               \
                    result[i] = ADD_WEIGHTED((T)0, weights, a, b, c, d);                           \
                }                                                                                  \
            }                                                                                      \
            previous = value;                                                                      \
        }                                                                                          \
    }

DEFINE_SWEEP(sweep_f32, float)
DEFINE_SWEEP(sweep_f64, double)

static void filter_lines(const work *self, int64_t lanes, const void *values, void *results)
{
    unsigned usual = flush_subnormals();
    for (int is_backward = 0; is_backward < 2; is_backward++) {
        if (self->real == VXG_F32)
            sweep_f32(&self->pass, is_backward, lanes, values, results);
        else
            sweep_f64(&self->pass, is_backward, lanes, values, results);
    }
    restore_subnormals(usual);
}

/* Takes a segment of each row of one block. */
static void filter_segment(void *data, int64_t task, void *scratch)
{
    const work *self = data;
    const recursive_pass *pass = &self->pass;
    int64_t segments = parts(pass->inner, self->lanes), block = task / segments;
    int64_t start = task % segments * self->lanes,
            lanes = smaller(self->lanes, pass->inner - start);
    int64_t pitch = lanes * (int64_t)vxg_type_size(self->real);
    char *values = scratch, *results = values + pass->length * pitch;
    for (int64_t row = 0; row < pass->length; row++)
        vxg_load(self->in, (block * pass->length + row) * pass->inner + start, lanes, self->real,
                 values + row * pitch);
    filter_lines(self, lanes, values, results);
    for (int64_t row = 0; row < pass->count; row++)
        vxg_store(self->out, (block * pass->count + row) * pass->inner + start, lanes, self->real,
                  results + (pass->first + row) * pitch);
}

/* Takes several whole blocks. */
static void filter_blocks(void *data, int64_t task, void *scratch)
{
    const work *self = data;
    const recursive_pass *pass = &self->pass;
    int64_t most = self->lanes / pass->inner, start = task * most;
    int64_t blocks = smaller(most, pass->outer - start), lanes = blocks * pass->inner;
    int64_t size = pass->inner * (int64_t)vxg_type_size(self->real);
    char *values = scratch, *results = values + pass->length * blocks * size;
    vxg_load(self->in, start * pass->length * pass->inner, pass->length * lanes, self->real,
             results);
    transpose(values, blocks * size, results, pass->length * size, blocks, pass->length, size);
    filter_lines(self, lanes, values, results);
    transpose(values, pass->count * size, results + pass->first * blocks * size, blocks * size,
              pass->count, blocks, size);
    vxg_store(self->out, start * pass->count * pass->inner, pass->count * lanes, self->real,
              values);
}

vxg_status recursive_on_host(vxg_job *job)
{
    work self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    int64_t inner = self.pass.inner, outer = self.pass.outer;
    bool transposes = inner < NARROWEST_ROW;
    self.lanes =
        transposes ? smaller(TRANSPOSED_LANES / inner, outer) * inner : smaller(MOST_LANES, inner);
    int64_t tasks =
        transposes ? parts(outer, self.lanes / inner) : parts(inner, self.lanes) * outer;
    return vxg_job_parallel(job, tasks,
                            2 * (size_t)(self.pass.length * self.lanes) * vxg_type_size(self.real),
                            transposes ? filter_blocks : filter_segment, &self);
}

/* ---- On the device ---- */

/* With fewer lines, a card has too few warps to hide the memory's latency. */
enum { ENOUGH_LINES = 1 << 16 };

static void pass_factors(vxg_kernel *kernel, const work *self)
{
    double precise[14] = {[12] = self->pass.gain};
    float single[14];
    memcpy(precise, self->pass.poles, sizeof self->pass.poles);
    memcpy(precise + 4, self->pass.weights, sizeof self->pass.weights);
    for (int i = 0; i < 14; i++)
        single[i] = (float)precise[i];
    if (self->real == VXG_F32)
        vxg_pass_struct(kernel, single, sizeof single);
    else
        vxg_pass_struct(kernel, precise, sizeof precise);
}

vxg_status recursive_on_device(vxg_job *job)
{
    work self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    const recursive_pass *pass = &self.pass;
    int chunk = self.real == VXG_F32 ? 32 : 16;
    int64_t lines = pass->inner * pass->outer;
    int64_t noted = (pass->first + pass->count - 1) / chunk - pass->first / chunk;
    const vxg_view *notes = vxg_job_scratch(job, self.real, larger(4 * noted * lines, 1));

    bool is_general = vxg_job_wants_general(job), are_few = is_general || lines < ENOUGH_LINES;
    int threads = are_few ? 64 : lines < 2 * ENOUGH_LINES ? 128 : 256;

    vxg_kernel *kernel = vxg_job_kernel(job, recursive_cu, "recursive");
    vxg_define_type(kernel, "real", self.real);
    vxg_define_type(kernel, "coordinate", self.in->samples > INT32_MAX / 2 ? VXG_I64 : VXG_I32);
    vxg_define(kernel, "KEEPS_IN_STEP", !are_few);
    vxg_define(kernel, "CHUNK", chunk);
    vxg_define(kernel, "THREADS", threads);
    vxg_define(kernel, "PREFETCHED", are_few ? 2 : 0);
    vxg_define(kernel, "TRANSPOSES", !is_general && pass->inner < NARROWEST_ROW);
    vxg_pass_input(kernel, self.in);
    vxg_pass_output(kernel, self.out);
    vxg_pass_view(kernel, notes);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    pass_factors(kernel, &self);
    return vxg_launch(kernel, (int64_t[3]){parts(lines, threads)}, (int[3]){threads}, 0);
}
