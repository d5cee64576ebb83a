/* Dilation by a large element, after Urbach and Wilkinson (2008). A table holds, at each voxel, the
 * highest key in a brick that starts there. A few bricks cover a box of the element, so a box costs
 * a few reads whatever its size; and a pass over the table makes its bricks several times longer.
 */
#include "dilation.h"

#include "kernels/morphology/dilation_pass.h"
#include "kernels/morphology/dilation_passes.cu.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROWTH = 6,
    TAPS = 3,
    CORNERS = 1 << VXG_AXES,
    WARP = 32,
    RUN = 4,
    STRIP = 2048,
    STRIPS_IN_A_TASK = 16
};

typedef struct passes {
    const rank_work *work;
    int64_t padded[VXG_AXES]; /* the size of a table: the output and what its windows cover */
    int64_t brick[VXG_AXES];
    const vxg_view *table, *spare, *highest;
    int64_t *offsets, count; /* the bricks of this size that have not been gathered yet */
} passes;

/* One pass. Without `from` it loads the input's keys. */
typedef struct sweep {
    const rank_work *work;
    dilation_pass pass;
    const vxg_view *from, *to;
    const int64_t *offsets;
    int64_t strips[VXG_AXES]; /* on the host: how many lie along each axis */
} sweep;

/* ---- Running a pass ---- */

/* Four rows at a time, of which the last may repeat. */
#define DEFINE_GATHER(BITS)                                                                        \
    VXG_VECTORIZED static void gather_##BITS(void *result, const void *keys, int64_t length,       \
                                             const int64_t *offsets, int64_t count)                \
    {                                                                                              \
        typedef uint##BITS##_t key;                                                                \
        key *highest = result;                                                                     \
        const key *from = keys;                                                                    \
        for (int64_t n = 0, last = count - 1; n < count; n += 4) {                                 \
            const key *a = from + offsets[n], *b = from + offsets[smaller(n + 1, last)];           \
            const key *c = from + offsets[smaller(n + 2, last)];                                   \
            const key *d = from + offsets[smaller(n + 3, last)];                                   \
            _Pragma("omp simd") for (int64_t i = 0; i < length; i++)                               \
            {                                                                                      \
                key ab = HIGHER(a[i], b[i]), cd = HIGHER(c[i], d[i]), all = HIGHER(ab, cd);        \
                highest[i] = HIGHER(highest[i], all);                                              \
            }                                                                                      \
        }                                                                                          \
    }
#define HIGHER(a, b) ((a) > (b) ? (a) : (b))

FOR_EACH_KEY(DEFINE_GATHER)

/* Three keys for each voxel, at offsets of its own. */
#define DEFINE_PICK(BITS)                                                                          \
    static void pick_##BITS(void *result, const void *keys, int64_t length,                        \
                            const int64_t *offsets)                                                \
    {                                                                                              \
        typedef uint##BITS##_t key;                                                                \
        const key *from = keys;                                                                    \
        for (int64_t i = 0; i < length; i++, offsets += TAPS) {                                    \
            const key higher = HIGHER(from[i + offsets[0]], from[i + offsets[1]]);                 \
            ((key *)result)[i] = HIGHER(higher, from[i + offsets[2]]);                             \
        }                                                                                          \
    }

FOR_EACH_KEY(DEFINE_PICK)

static int64_t offset_at(const int64_t *position, const int64_t *stride)
{
    int64_t offset = 0;
    for (int axis = 0; axis < VXG_AXES; axis++)
        offset += position[axis] * stride[axis];
    return offset;
}

static char *key_at(const vxg_view *keys, int64_t offset)
{
    return (char *)keys->write + (size_t)offset * vxg_type_size(keys->type);
}

static void sweep_strip(const sweep *self, int64_t *position, int64_t length, void *scratch)
{
    const rank_work *work = self->work;
    const dilation_pass *pass = &self->pass;
    void *to = key_at(self->to, pass->to_start + offset_at(position, pass->to_stride));
    if (!self->from) {
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] += work->window.corner[axis];
        rank_load_row(work, position, length, to);
        return;
    }
    if (!pass->accumulates)
        to = memset(pass->is_last ? scratch : to, 0, (size_t)length * work->key_size);
    const void *from = key_at(self->from, offset_at(position, pass->from_stride));
    const int64_t *offsets = self->offsets + offset_at(position, pass->offsets_stride);
    if (pass->offsets_stride[0])
        FOR_KEY_SIZE(pick, work->key_size)(to, from, length, offsets);
    else
        FOR_KEY_SIZE(gather, work->key_size)(to, from, length, offsets, pass->count);
    if (pass->is_last)
        rank_store_row(work, position, length, to);
}

static void sweep_strips(void *data, int64_t task, void *scratch)
{
    const sweep *self = data;
    int64_t first = task * STRIPS_IN_A_TASK, position[VXG_AXES];
    int64_t end = smaller(first + STRIPS_IN_A_TASK, volume(self->strips));
    for (int64_t strip = first; strip < end; strip++) {
        position_of(strip, self->strips, position);
        position[0] *= STRIP;
        sweep_strip(self, position, smaller(STRIP, self->pass.size[0] - position[0]), scratch);
    }
}

static void sweep_on_host(sweep *self)
{
    memcpy(self->strips, self->pass.size, sizeof self->strips);
    self->strips[0] = parts(self->strips[0], STRIP);
    vxg_job_parallel(self->work->job, parts(volume(self->strips), STRIPS_IN_A_TASK),
                     STRIP * self->work->key_size, sweep_strips, self);
}

static void sweep_on_device(const sweep *self, int64_t table_size)
{
    const rank_work *work = self->work;
    const dilation_pass *pass = &self->pass;
    const int64_t varied = offset_at(pass->size, pass->offsets_stride);
    const int64_t count = larger(varied, pass->count);
    const vxg_view *offsets =
        self->from ? vxg_job_table(work->job, VXG_I64, count, VXG_I64, self->offsets) : NULL;
    vxg_kernel *kernel = rank_kernel(work, dilation_passes_cu,
                                     self->from ? "gather_highest" : "load_keys", table_size);
    vxg_define(kernel, "RUN", RUN);
    vxg_define(kernel, "OFFSETS_VARY", varied > 0);
    if (self->from) {
        vxg_pass_view(kernel, self->from);
        vxg_pass_view(kernel, offsets);
        vxg_pass_view(kernel, self->to);
        vxg_pass_output(kernel, work->out);
    } else {
        vxg_pass_input(kernel, work->in);
        vxg_pass_view(kernel, self->to);
    }
    vxg_pass_struct(kernel, &work->window, sizeof work->window);
    vxg_pass_struct(kernel, pass, sizeof *pass);
    int64_t rows = volume(pass->size) / pass->size[0];
    vxg_launch_over(kernel, rows * parts(pass->size[0], WARP * RUN) * WARP);
}

static void get_strides(const int64_t *size, int64_t *stride)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        stride[axis] = axis == 0 ? 1 : stride[axis - 1] * size[axis - 1];
}

/* Computes a box of `size` in an image of keys of `to_size`. */
static void run_sweep(const passes *self, sweep one, const int64_t *size, const int64_t *to_size)
{
    one.work = self->work;
    memcpy(one.pass.size, size, sizeof one.pass.size);
    get_strides(self->padded, one.pass.from_stride);
    get_strides(to_size, one.pass.to_stride);
    if (self->work->on_device)
        sweep_on_device(&one, volume(self->padded));
    else
        sweep_on_host(&one);
}

/* ---- Which passes an element takes ---- */

static void start_table(passes *self)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        self->brick[axis] = 1;
    run_sweep(self, (sweep){.to = self->table}, self->padded, self->padded);
}

/* Adds the offsets of the bricks that cover a box. The last along each axis may overlap. */
static void cover(passes *self, const element_box *box)
{
    int64_t bricks[VXG_AXES], position[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        bricks[axis] = parts(box->size[axis], self->brick[axis]);
    for (int64_t number = 0; number < volume(bricks); number++) {
        position_of(number, bricks, position);
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] = box->first[axis] + smaller(position[axis] * self->brick[axis],
                                                        box->size[axis] - self->brick[axis]);
        self->offsets[self->count++] = number_of(position, self->padded);
    }
}

static void lengthen_bricks(passes *self, int axis, int64_t length)
{
    element_box longer = {0};
    int64_t size[VXG_AXES];
    memcpy(longer.size, self->brick, sizeof longer.size);
    longer.size[axis] = length;
    cover(self, &longer);
    self->brick[axis] = length;
    for (int each = 0; each < VXG_AXES; each++)
        size[each] = self->padded[each] - self->brick[each] + 1;
    sweep one = {.pass = {.count = self->count}, self->table, self->spare, self->offsets};
    run_sweep(self, one, size, self->padded);
    self->table = one.to;
    self->spare = one.from;
    self->count = 0;
}

/* Takes the waiting bricks into the highest keys so far. */
static void gather(passes *self, bool is_last)
{
    const int64_t *size = self->work->window.output_size;
    dilation_pass pass = {.count = self->count, .accumulates = !!self->highest, .is_last = is_last};
    if (!self->highest)
        self->highest = is_last
                            ? self->spare
                            : vxg_job_scratch(self->work->job, self->work->key_type, volume(size));
    run_sweep(self, (sweep){.pass = pass, self->table, self->highest, self->offsets}, size, size);
    self->count = 0;
}

static void add_box(passes *self, const element_box *box)
{
    bool are_too_long = false, are_too_short = false;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        are_too_long |= self->brick[axis] > box->size[axis];
        are_too_short |= 2 * self->brick[axis] < box->size[axis];
    }
    if ((are_too_long || are_too_short) && self->count > 0)
        gather(self, false);
    if (are_too_long)
        start_table(self);
    for (int axis = 0; axis < VXG_AXES; axis++)
        while (2 * self->brick[axis] < box->size[axis])
            lengthen_bricks(self, axis, smaller(GROWTH * self->brick[axis], box->size[axis]));
    cover(self, box);
}

vxg_status dilate_in_passes(const rank_work *work, const element *shape)
{
    passes self = {.work = work};
    for (int axis = 0; axis < VXG_AXES; axis++)
        self.padded[axis] = work->window.output_size[axis] + work->window.width[axis] - 1;
    self.table = vxg_job_scratch(work->job, work->key_type, volume(self.padded));
    self.spare = vxg_job_scratch(work->job, work->key_type, volume(self.padded));
    /* An element of several boxes has only lines, which take two bricks each. */
    self.offsets = calloc((size_t)(2 * shape->count + CORNERS), sizeof *self.offsets);
    if (!self.offsets)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    start_table(&self);
    for (int64_t box = 0; box < shape->count; box++)
        add_box(&self, &shape->boxes[box]);
    gather(&self, true);
    free(self.offsets);
    return vxg_job_status(work->job);
}

/* ---- Which passes a polygon takes ---- */

/* Computes a part of the table, or the output, from voxels that lie `stride` steps along a line.
 * `table` and `part` are in the indices of the polygon's box. */
static void sweep_line(passes *self, const polygon_line *line, int64_t stride,
                       const vxg_region *table, const vxg_region *part, bool is_last)
{
    int64_t corner[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        corner[axis] = part->index[axis] - table->index[axis];
    const int64_t start = number_of(corner, table->size);
    for (int64_t i = 0; i < (line->is_straight ? 1 : part->size[line->axis]); i++)
        for (int tap = 0; tap < TAPS; tap++)
            self->offsets[TAPS * i + tap] =
                start +
                polygon_offset(line, part->index[line->axis] + i, (tap - 1) * stride, table->size);
    dilation_pass pass = {.to_start = is_last ? 0 : start, .count = TAPS, .is_last = is_last};
    pass.offsets_stride[line->axis] = line->is_straight ? 0 : TAPS;
    sweep one = {.pass = pass, self->table, self->spare, self->offsets};
    run_sweep(self, one, part->size, is_last ? part->size : table->size);
    self->table = one.to;
    self->spare = one.from;
}

vxg_status dilate_along_polygon(const rank_work *work, const polygon *shape, const vxg_region *box,
                                bool is_reversed)
{
    rank_work shifted = *work;
    passes self = {.work = &shifted};
    vxg_region output = work->out->region, needed, table;
    int64_t longest = 1;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        output.index[axis] -= box->index[axis];
        const int64_t first = output.index[axis] - shape->reach[axis];
        const int64_t end = output.index[axis] + output.size[axis] + shape->reach[axis];
        needed.index[axis] = larger(first, 0);
        needed.size[axis] = smaller(end, box->size[axis]) - needed.index[axis];
        table.index[axis] = needed.index[axis] - shape->line_reach[axis];
        table.size[axis] = self.padded[axis] = needed.size[axis] + 2 * shape->line_reach[axis];
        shifted.window.corner[axis] += table.index[axis] - first;
        longest = larger(longest, needed.size[axis]);
    }
    self.table = vxg_job_scratch(work->job, work->key_type, volume(self.padded));
    self.spare = vxg_job_scratch(work->job, work->key_type, volume(self.padded));
    self.offsets = calloc((size_t)(TAPS * longest), sizeof *self.offsets);
    if (!self.offsets)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    /* Both tables get a rim that no later pass writes. */
    run_sweep(&self, (sweep){.to = self.table}, self.padded, self.padded);
    run_sweep(&self, (sweep){.to = self.spare}, self.padded, self.padded);
    for (int left = shape->count - 1; left >= 0; left--) {
        const polygon_line *line = &shape->lines[is_reversed ? left : shape->count - 1 - left];
        for (int64_t reached = 0, stride = 1; stride > 0; reached += stride) {
            stride = polygon_stride(line, reached);
            const bool is_last = left == 0 && reached + stride == line->half;
            if (stride > 0 || is_last)
                sweep_line(&self, line, stride, &table, is_last ? &output : &needed, is_last);
            if (is_last)
                break;
        }
    }
    free(self.offsets);
    return vxg_job_status(work->job);
}
