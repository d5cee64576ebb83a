#include "measurement/digits.h"

#include "measurement/runs.h"
#include "vectors.h"

#include "kernels/measurement/digit_counts.cu.h"

enum { LOADED_AT_ONCE = 512, LANES = 16 };

digit digit_in_pass(vxg_type type, int64_t pass)
{
    digit made = {.is_first = pass == 0, .is_single = vxg_stencil_type(type, VXG_F32) == VXG_F32};
    int64_t bits = made.is_single ? 32 : 64, width = WIDEST_DIGIT;
    if (made.is_single && type != VXG_F32) {
        bits = 8 * (int64_t)vxg_type_size(type), width = 8;
        made.bias = 0x1p23 - vxg_type_lowest(type);
        made.start = single_key(0x1p23F) >> bits;
    }
    made.width = (int32_t)smaller(width, bits - pass * width);
    made.shift = (int32_t)(bits - pass * width - made.width);
    return made;
}

digit digit_of(vxg_job *job)
{
    return digit_in_pass((vxg_type)vxg_job_integer(job, "pixel_type"),
                         vxg_job_integer(job, "pass"));
}

int64_t groups_of(vxg_job *job)
{
    return parts(vxg_job_count(job, "percents"), IN_A_GROUP / 2);
}

typedef struct counting {
    digit of;
    int64_t groups, bins; /* the bins are those of one group */
    runs all;
    chunks piece;
    const vxg_view *in, *sought, *out;
    uint64_t starts[2 * MOST_PERCENTS];
} counting;

static counting plan_counting(vxg_job *job)
{
    counting self = {.of = digit_of(job)};
    self.groups = self.of.is_first ? 1 : groups_of(job);
    self.bins = bins_in_a_group(&self.of);
    self.all = runs_of(vxg_job_input_info(job, 0), larger(1 << 15, 8 * self.groups * self.bins));
    return self;
}

static vxg_status describe_counts(vxg_job *job)
{
    counting self = plan_counting(job);
    return describe_rows(job, &self.all, VXG_U32, self.all.cut.in_a_run * self.groups * self.bins);
}

static vxg_status request_counted(vxg_job *job)
{
    counting self = plan_counting(job);
    return request_runs(job, &self.all);
}

/* Most values of a late pass are in no bin, and are passed over LANES at a time. */
#define DEFINE_COUNTING(name, Real, Key, key_of, bin_of_key)                                       \
    VECTORIZED_THROUGHOUT static void name(const counting *self, int64_t group,                    \
                                           const Real *values, uint32_t *counts)                   \
    {                                                                                              \
        const digit of = self->of;                                                                 \
        const Real bias = (Real)of.bias;                                                           \
        Key starts[IN_A_GROUP];                                                                    \
        for (int slot = 0; slot < IN_A_GROUP; slot++)                                              \
            starts[slot] = (Key)self->starts[group * IN_A_GROUP + slot];                           \
        int32_t bins[LOADED_AT_ONCE];                                                              \
        _Pragma("omp simd") for (int i = 0; i < LOADED_AT_ONCE; i++)                               \
        {                                                                                          \
            const int32_t bin = bin_of_key(&of, starts, key_of(values[i] + bias));                 \
            bins[i] = (bin < 0) | isnan(values[i]) ? -1 - i % LANES : bin;                         \
        }                                                                                          \
        for (const int32_t *some = bins; some < bins + LOADED_AT_ONCE; some += LANES) {            \
            int32_t in_all = -1;                                                                   \
            _Pragma("omp simd reduction(& : in_all)") for (int i = 0; i < LANES; i++) in_all &=    \
                some[i];                                                                           \
            if (in_all >= 0)                                                                       \
                _Pragma("GCC unroll 16") for (int i = 0; i < LANES; i++) counts[some[i]]++;        \
        }                                                                                          \
    }
DEFINE_COUNTING(count_singles, float, uint32_t, single_key, bin_of_single)
DEFINE_COUNTING(count_doubles, double, uint64_t, ordered_bits, bin_of_double)

/* Spare counts before each group's take the values of no bin, which spares a branch. */
static void count_chunk(void *data, int64_t chunk, void *scratch)
{
    const counting *self = data;
    const int64_t pitch = LANES + self->bins;
    uint32_t *counts =
        (uint32_t *)memset(scratch, 0, (size_t)(self->groups * pitch) * sizeof *counts) + LANES;
    union {
        float singles[LOADED_AT_ONCE];
        double doubles[LOADED_AT_ONCE];
    } values;
    for (span left = chunk_at(&self->piece, chunk); left.first < left.end;
         left.first += LOADED_AT_ONCE) {
        int64_t count = smaller(LOADED_AT_ONCE, left.end - left.first);
        if (count < LOADED_AT_ONCE) /* a NaN in either type */
            memset(&values, 0xff, sizeof values);
        vxg_load(self->in, left.first, count, self->of.is_single ? VXG_F32 : VXG_F64, &values);
        for (int64_t group = 0; group < self->groups; group++)
            if (self->of.is_single)
                count_singles(self, group, values.singles, counts + group * pitch);
            else
                count_doubles(self, group, values.doubles, counts + group * pitch);
    }
    for (int64_t group = 0; group < self->groups; group++)
        vxg_store(self->out, (chunk * self->groups + group) * self->bins, self->bins, VXG_U32,
                  counts + group * pitch);
}

static vxg_status count_on_host(vxg_job *job, counting *self)
{
    for (int which = 0; which < self->groups * IN_A_GROUP; which++)
        if (self->of.is_first)
            self->starts[which] = first_start(&self->of, which);
        else
            vxg_load(self->sought, (int64_t)which * WANTED_WORDS, 1, VXG_U64, &self->starts[which]);
    size_t scratch = (size_t)(self->groups * (LANES + self->bins)) * sizeof(uint32_t);
    return vxg_job_parallel(job, self->piece.count, scratch, count_chunk, self);
}

static vxg_status count_digits(vxg_job *job)
{
    counting self = plan_counting(job);
    /* The kernel of the first pass is that of the others, so it gets an input that it ignores. */
    self.sought = self.of.is_first ? vxg_job_table(job, VXG_U64, 1, VXG_U64, self.starts)
                                   : vxg_job_input(job, 1, VXG_U64);
    self.in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self.out = vxg_job_output(job, 0, VXG_U32);
    self.piece = chunks_of_piece(job, &self.all);
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job))
        return count_on_host(job, &self);
    vxg_kernel *kernel = vxg_job_kernel(job, digit_counts_cu, "count_digits");
    vxg_define_type(kernel, "key", self.of.is_single ? VXG_U32 : VXG_U64);
    define_packets(kernel, &self.piece, self.in);
    vxg_pass_input(kernel, self.in);
    vxg_pass_struct(kernel, &self.piece, sizeof self.piece);
    vxg_pass_struct(kernel, &self.of, sizeof self.of);
    vxg_pass_input(kernel, self.sought);
    vxg_pass_output(kernel, self.out);
    return vxg_launch(kernel, (int64_t[3]){self.piece.count, self.groups}, (int[3]){CHUNK_THREADS},
                      0);
}

const vxg_filter_type digit_counts = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "digit_counts",
    .help = "Counts a digit of the samples of each chunk.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(DIGIT_PARAMETERS),
    .generate_output_information = describe_counts,
    .generate_input_requested_region = request_counted,
    .generate_data = count_digits,
    .gpu_generate_data = count_digits,
};
