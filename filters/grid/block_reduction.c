#include "block_reduction.h"
#include "vectors.h"

#include "kernels/grid/block_reduction.cu.h"

#include <math.h>

enum { COLUMNS = 2048, SAMPLES_IN_A_CHUNK = 1024, SAMPLES_IN_A_TASK = 1 << 16, WARP = 32 };

vxg_status block_reduction_request(vxg_job *job)
{
    const block_reduction *self = vxg_job_state(job);
    vxg_region box = *vxg_job_region(job);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        /* Trimming the leftovers from a whole axis would cost a copy. */
        bool is_whole = box.size[axis] == vxg_job_output_info(job, 0)->size[axis];
        box.index[axis] *= self->factors[axis];
        box.size[axis] = (box.size[axis] + is_whole) * self->factors[axis];
    }
    return vxg_job_request(job, 0, &box);
}

static block_plan plan_blocks(const block_reduction *self, const vxg_view *in, const vxg_view *out)
{
    block_plan plan = {.components = in->info->components};
    int64_t stride = plan.components, voxels = 1;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        plan.size[axis] = out->region.size[axis];
        plan.factors[axis] = self->factors[axis];
        plan.strides[axis] = stride;
        stride *= in->region.size[axis];
        voxels *= self->factors[axis];
    }
    plan.weight = self->operation == BLOCK_MEAN ? 1 / (double)voxels : 1;
    return plan;
}

/* ---- On the host, the rows of a block are combined first, and then its columns ---- */

typedef union total {
    double real;
    int64_t whole;
    uint64_t natural;
} total;

typedef enum rule { SUM, LARGER_REAL, LARGER_WHOLE, LARGER_NATURAL } rule;

typedef struct reducing {
    block_plan plan;
    const vxg_view *in, *out;
    vxg_type type; /* of the totals */
    rule rule;
    total start;
    int64_t blocks, columns; /* taken at once: blocks of a row, and voxels along each */
    int64_t chunks, chunks_in_a_task;
} reducing;

#define EACH_TOTAL _Pragma("omp simd") for (int64_t i = 0; i < count; i++)

/* With constants for the rule and the stride, the compiler makes vector code. */
INLINED void combine(rule how, total *restrict results, const total *restrict values,
                     int64_t stride, int64_t count)
{
    EACH_TOTAL
    {
        total *result = &results[i];
        const total *value = &values[i * stride];
        if (how == SUM)
            result->real += value->real;
        else if (how == LARGER_REAL)
            result->real = value->real > result->real ? value->real : result->real;
        else if (how == LARGER_WHOLE)
            result->whole = larger(value->whole, result->whole);
        else
            result->natural = value->natural > result->natural ? value->natural : result->natural;
    }
}

INLINED void combine_blocks(rule how, total *results, total *columns, int64_t blocks, int64_t width,
                            int64_t components)
{
    int64_t left = width, stride = width * components;
    /* A wide block is folded in halves, which is vector work. */
    for (; left > 8; left -= left / 2)
        for (total *first = columns; first < columns + blocks * stride; first += stride)
            combine(how, first, first + (left - left / 2) * components, 1, left / 2 * components);
    for (const total *column = columns; column < columns + left * components;
         column += components) {
        if (width == 1)
            combine(how, results, column, 1, blocks * components);
        else if (stride == 2)
            combine(how, results, column, 2, blocks);
        else if (components == 1)
            combine(how, results, column, width, blocks);
        else if (components == 4)
            for (int64_t block = 0; block < blocks; block++)
                combine(how, results + block * 4, column + block * stride, 1, 4);
        else
            for (int64_t block = 0; block < blocks; block++)
                combine(how, results + block * components, column + block * stride, 1, components);
    }
}

/* Joins the `width` columns of each block to its result. It spoils the columns. */
VXG_VECTORIZED static void combine_columns(const reducing *self, total *results, total *columns,
                                           int64_t blocks, int64_t width)
{
    int64_t components = self->plan.components;
    if (self->rule == SUM)
        combine_blocks(SUM, results, columns, blocks, width, components);
    else if (self->rule == LARGER_REAL)
        combine_blocks(LARGER_REAL, results, columns, blocks, width, components);
    else if (self->rule == LARGER_WHOLE)
        combine_blocks(LARGER_WHOLE, results, columns, blocks, width, components);
    else
        combine_blocks(LARGER_NATURAL, results, columns, blocks, width, components);
}

VXG_VECTORIZED static void reset(total *totals, total start, int64_t count)
{
    EACH_TOTAL totals[i].natural = start.natural;
}

VXG_VECTORIZED static void finish_means(total *sums, int64_t count, double weight, bool rounds)
{
    if (rounds) {
        EACH_TOTAL sums[i].real = floor(sums[i].real * weight + 0.5);
    } else {
        EACH_TOTAL sums[i].real *= weight;
    }
}

static void reduce_chunk(const reducing *self, int64_t chunk, total *scratch)
{
    const block_plan *plan = &self->plan;
    const int64_t *factors = plan->factors, *strides = plan->strides;
    int64_t in_a_row = parts(plan->size[0], self->blocks), row = chunk / in_a_row;
    int64_t x = chunk % in_a_row * self->blocks, first = x * factors[0] * strides[0];
    int64_t blocks = smaller(self->blocks, plan->size[0] - x), results = blocks * plan->components;
    for (int64_t axis = 1, rest = row; axis < VXG_AXES; rest /= plan->size[axis++])
        first += rest % plan->size[axis] * factors[axis] * strides[axis];

    int64_t room = self->blocks * self->columns * plan->components;
    total *columns = scratch + room, *loaded = columns + room;
    /* A NaN must not become a column's maximum. */
    bool takes_first_row = self->rule == SUM || vxg_type_is_integer(self->in->type);
    reset(scratch, self->start, results);
    for (int64_t done = 0; done < factors[0]; done += self->columns) {
        int64_t width = smaller(self->columns, factors[0] - done), count = results * width;
        if (!takes_first_row)
            reset(columns, self->start, count);
        for (int64_t t = 0; t < factors[3]; t++)
            for (int64_t z = 0; z < factors[2]; z++)
                for (int64_t y = 0; y < factors[1]; y++) {
                    int64_t offset = y * strides[1] + z * strides[2] + t * strides[3];
                    bool is_first = takes_first_row && offset == 0;
                    vxg_load(self->in, first + done * strides[0] + offset, count, self->type,
                             is_first ? columns : loaded);
                    if (!is_first)
                        combine_columns(self, columns, loaded, blocks * width, 1);
                }
        combine_columns(self, scratch, columns, blocks, width);
    }
    if (self->rule == SUM)
        finish_means(scratch, results, plan->weight, vxg_type_is_integer(self->out->type));
    vxg_store(self->out, (row * plan->size[0] + x) * plan->components, results, self->type,
              scratch);
}

static void reduce_chunks(void *data, int64_t task, void *scratch)
{
    const reducing *self = data;
    int64_t first = task * self->chunks_in_a_task;
    for (int64_t i = first; i < smaller(first + self->chunks_in_a_task, self->chunks); i++)
        reduce_chunk(self, i, scratch);
}

/* Rows of blocks that follow one another in the input are taken as one. */
static void join_rows(block_plan *plan)
{
    for (int axis = 1; axis < VXG_AXES && plan->factors[axis] == 1; axis++) {
        if (plan->strides[axis] != plan->size[0] * plan->factors[0] * plan->components)
            return;
        plan->size[0] *= plan->size[axis];
        plan->size[axis] = 1;
    }
}

vxg_status block_reduction_on_host(vxg_job *job)
{
    const block_reduction *filter = vxg_job_state(job);
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    reducing self = {plan_blocks(filter, in, out), in, out, VXG_F64, .rule = SUM};
    if (filter->operation == BLOCK_MAXIMUM && (in->type == VXG_I64 || in->type == VXG_U64)) {
        self.type = in->type;
        self.rule = in->type == VXG_I64 ? LARGER_WHOLE : LARGER_NATURAL;
        self.start.whole = in->type == VXG_I64 ? INT64_MIN : 0;
    } else if (filter->operation == BLOCK_MAXIMUM) {
        self.rule = LARGER_REAL;
        self.start.real = vxg_type_lowest(in->type);
    }
    join_rows(&self.plan);
    int64_t voxels = parts(COLUMNS, self.plan.components), width = self.plan.size[0];
    self.columns = smaller(filter->factors[0], voxels);
    self.blocks = clamped(SAMPLES_IN_A_CHUNK / self.plan.components / self.columns, 1, width);
    self.chunks = parts(width, self.blocks) * (out->samples / self.plan.components / width);
    self.chunks_in_a_task = parts(SAMPLES_IN_A_TASK, in->samples / self.chunks);
    return vxg_job_parallel(job, parts(self.chunks, self.chunks_in_a_task),
                            3 * (size_t)(voxels * self.plan.components) * sizeof(total),
                            reduce_chunks, &self);
}

/* ---- On the device, for means ---- */

vxg_status block_reduction_on_device(vxg_job *job)
{
    const block_reduction *filter = vxg_job_state(job);
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    block_plan plan = plan_blocks(filter, in, out);
    int64_t lanes = filter->factors[0] >= WARP ? WARP : 1;
    bool is_general = vxg_job_wants_general(job);
    bool is_small_sum =
        !is_general && vxg_type_size(in->type) < 4 && in->samples / out->samples < 1 << 15;
    /* Small blocks need several in a thread to pay for finding them. */
    int64_t run =
        !is_general && lanes == 1 && plan.size[0] >= 64 && out->samples >= 1 << 20 ? 4 : 1;
    int64_t threads = out->samples / plan.size[0] * parts(plan.size[0], run);
    vxg_kernel *kernel = vxg_job_kernel(job, block_reduction_cu, "reduce_blocks");
    vxg_define_type(kernel, "coordinate", in->samples > INT32_MAX / 2 ? VXG_I64 : VXG_I32);
    vxg_define_type(kernel, "total", is_small_sum ? VXG_I32 : VXG_F64);
    vxg_define(kernel, "LANES", is_general ? 0 : lanes);
    vxg_define(kernel, "RUN", run);
    vxg_define(kernel, "ROUNDS", vxg_type_is_integer(out->type));
    vxg_pass_input(kernel, in);
    vxg_pass_output(kernel, out);
    vxg_pass_integer(kernel, threads);
    vxg_pass_integer(kernel, lanes);
    vxg_pass_struct(kernel, &plan, sizeof plan);
    return vxg_launch_over(kernel, threads * lanes);
}
