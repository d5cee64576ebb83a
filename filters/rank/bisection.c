#include "bisection.h"
#include "tiling.h"

#include "kernels/rank/bisection.cu.h"

#include <string.h>

/* Along an axis, the outputs from `first` to `end` have their whole window in the image. */
static void find_interior(const rank_window *window, int axis, int64_t *first, int64_t *end)
{
    const int64_t size = window->output_size[axis], corner = window->corner[axis];
    *first = clamped(-corner, 0, size);
    *end = clamped(window->input_size[axis] - window->width[axis] + 1 - corner, *first, size);
}

/* ---- On the host, a strip of outputs along x at a time ---- */

enum { STRIP = 64, ROW = 256, ROWS = 8, TAPS_IN_A_BYTE = 255 };

#define EACH_LANE _Pragma("omp simd") for (int i = 0; i < lanes; i++)

/* Counts are as narrow as the keys for as long as they fit. */
#define DEFINE_BISECT(BITS)                                                                        \
    VXG_VECTORIZED static void bisect_##BITS(const char *keys, const int64_t *offsets,             \
                                             int64_t count, const uint32_t *wanted, void *result)  \
    {                                                                                              \
        typedef uint##BITS##_t key;                                                                \
        typedef key strip __attribute__((vector_size(STRIP), aligned(1), may_alias));              \
        enum { lanes = STRIP / sizeof(key) };                                                      \
        key *found = result, guess[lanes];                                                         \
        *(strip *)found = (strip){0};                                                              \
        for (key bit = (key)1 << ((BITS)-1); bit; bit >>= 1) {                                     \
            uint32_t below[lanes] = {0};                                                           \
            EACH_LANE guess[i] = found[i] | bit;                                                   \
            for (int64_t first = 0; first < count; first += TAPS_IN_A_BYTE) {                      \
                key part[lanes] = {0};                                                             \
                for (int64_t tap = first; tap < smaller(first + TAPS_IN_A_BYTE, count); tap++) {   \
                    const key *near = (const key *)(keys + offsets[tap]);                          \
                    EACH_LANE part[i] += near[i] < guess[i];                                       \
                }                                                                                  \
                EACH_LANE below[i] += (uint32_t)part[i];                                           \
            }                                                                                      \
            EACH_LANE found[i] = below[i] <= wanted[i] ? guess[i] : found[i];                      \
        }                                                                                          \
    }

FOR_EACH_KEY(DEFINE_BISECT)

typedef struct blocks {
    const rank_work *work;
    const bisection *problem;
    tiling cut;
    int64_t staged[VXG_AXES];               /* the size of a block's keys; bytes along x */
    int64_t first[VXG_AXES], end[VXG_AXES]; /* of the interior */
    int64_t *offsets;                       /* of the members among those keys */
    /* Those of the members that start and that end a run along x, if a histogram is to slide. */
    int64_t *starts, *ends, runs;
} blocks;

typedef struct histogram {
    uint32_t counts[256], below; /* the keys below `key` */
    int key;
} histogram;

static void tally(histogram *self, const uint8_t *keys, const int64_t *offsets, int64_t count,
                  uint32_t change)
{
    const int key = self->key;
    uint32_t below = self->below;
    for (int64_t i = 0; i < count; i++) {
        self->counts[keys[offsets[i]]] += change;
        below += keys[offsets[i]] < key ? change : 0;
    }
    self->below = below;
}

/* Huang's sliding histogram, for long runs of 8-bit keys. Between two outputs, it lacks the ends.
 */
static void slide(const blocks *self, histogram *held, const uint8_t *keys, const uint32_t *wanted,
                  uint8_t *found)
{
    for (int i = 0; i < STRIP; i++) {
        tally(held, keys + i, self->ends, self->runs, 1);
        while (held->below > wanted[i])
            held->below -= held->counts[--held->key];
        while (held->below + held->counts[held->key] <= wanted[i])
            held->below += held->counts[held->key++];
        found[i] = (uint8_t)held->key;
        tally(held, keys + i, self->starts, self->runs, UINT32_MAX);
    }
}

/* Leaves in sums[x] how many members before that x of the window lie in rows of the image. */
static void count_columns(const blocks *self, const int64_t *position, uint32_t *sums)
{
    const rank_window *window = &self->work->window;
    memset(sums, 0, (size_t)(window->width[0] + 1) * sizeof *sums);
    for (int64_t number = 0; number < self->problem->count; number++) {
        const int32_t *member = self->problem->members + VXG_AXES * number;
        bool is_inside = true;
        for (int axis = 1; axis < VXG_AXES; axis++)
            is_inside &= (uint64_t)(position[axis] + window->corner[axis] + member[axis]) <
                         (uint64_t)window->input_size[axis];
        sums[member[0] + 1] += is_inside;
    }
    for (int64_t x = 0; x < window->width[0]; x++)
        sums[x + 1] += sums[x];
}

static void run_row(const blocks *self, int64_t *position, int64_t length, const char *keys,
                    uint32_t *sums)
{
    const rank_window *window = &self->work->window;
    const int64_t size = (int64_t)self->work->key_size, lanes = STRIP / size, start = position[0];
    bool may_skip = self->problem->border_only;
    for (int axis = 1; axis < VXG_AXES; axis++)
        may_skip &= position[axis] >= self->first[axis] && position[axis] < self->end[axis];
    count_columns(self, position, sums);
    histogram held;
    if (self->runs) {
        held = (histogram){0};
        tally(&held, (const uint8_t *)keys, self->offsets, self->problem->count, 1);
        tally(&held, (const uint8_t *)keys, self->ends, self->runs, UINT32_MAX);
    }
    for (int64_t x = 0; x < length && !vxg_job_is_cancelled(self->work->job); x += lanes) {
        const int64_t count = smaller(lanes, length - x);
        position[0] = start + x;
        if (may_skip && position[0] >= self->first[0] && position[0] + count <= self->end[0])
            continue;
        uint32_t wanted[STRIP];
        uint64_t found[STRIP / sizeof(uint64_t)];
        for (int64_t i = 0, left = position[0] + window->corner[0]; i < lanes; i++, left++)
            wanted[i] =
                voxels_below(self->problem->rank,
                             sums[clamped(window->input_size[0] - left, 0, window->width[0])] -
                                 sums[clamped(-left, 0, window->width[0])]);
        if (self->runs)
            slide(self, &held, (const uint8_t *)keys + x, wanted, (uint8_t *)found);
        else
            FOR_KEY_SIZE(bisect, size)
        (keys + x * size, self->offsets, self->problem->count, wanted, found);
        rank_store_row(self->work, position, count, found);
    }
}

static void run_block(void *data, int64_t task, void *scratch)
{
    const blocks *self = data;
    const rank_window *window = &self->work->window;
    const vxg_region block = tiling_tile(&self->cut, task);
    const int64_t lanes = STRIP / (int64_t)self->work->key_size;
    char *keys = scratch;
    int64_t rows[VXG_AXES] = {1}, row[VXG_AXES], position[VXG_AXES];
    for (int axis = 1; axis < VXG_AXES; axis++)
        rows[axis] = block.size[axis] + window->width[axis] - 1;
    for (int64_t number = 0; number < volume(rows); number++) {
        position_of(number, rows, row);
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] = block.index[axis] + window->corner[axis] + row[axis];
        rank_load_row(self->work, position,
                      parts(block.size[0], lanes) * lanes + window->width[0] - 1,
                      keys + number_of(row, self->staged));
    }
    for (int64_t number = 0; number < volume(block.size); number += block.size[0]) {
        position_of(number, block.size, row);
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] = block.index[axis] + row[axis];
        run_row(self, position, block.size[0], keys + number_of(row, self->staged),
                (uint32_t *)(keys + volume(self->staged)));
    }
}

static void find_runs(blocks *self)
{
    const int64_t count = self->problem->count, *offsets = self->offsets;
    self->starts = self->offsets + count;
    self->ends = self->starts + count;
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || offsets[i - 1] + 1 != offsets[i])
            self->starts[self->runs++] = offsets[i];
        self->ends[self->runs - 1] = offsets[i];
    }
    /* Bisection compares a member for about a thirtieth of what sliding a run costs. */
    if (count < 30 * self->runs + 200)
        self->runs = 0;
}

static vxg_status on_host(const rank_work *work, const bisection *problem)
{
    const rank_window *window = &work->window;
    const int64_t size = (int64_t)work->key_size;
    blocks self = {work, problem,
                   .cut = tiling_of(window->output_size, (int64_t[]){ROW, ROWS, ROWS, 1})};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        self.staged[axis] = self.cut.tile[axis] + window->width[axis] - 1;
        find_interior(window, axis, &self.first[axis], &self.end[axis]);
    }
    self.staged[0] = (int64_t)row_pitch(self.staged[0] * size + STRIP, 1);
    const vxg_view *offsets = vxg_job_scratch(work->job, VXG_I64, 3 * problem->count);
    if (!offsets)
        return vxg_job_status(work->job);
    self.offsets = offsets->write;
    for (int64_t i = 0; i < problem->count; i++) {
        const int32_t *at = problem->members + VXG_AXES * i;
        self.offsets[i] = number_of((int64_t[]){at[0] * size, at[1], at[2], at[3]}, self.staged);
    }
    if (size == 1 && !problem->border_only)
        find_runs(&self);
    size_t scratch =
        (size_t)volume(self.staged) + (size_t)(window->width[0] + 1) * sizeof(uint32_t);
    return vxg_job_parallel(work->job, tiling_tasks(&self.cut), scratch, run_block, &self);
}

/* ---- On the device, where the border takes a launch for each axis ---- */

static vxg_status on_device(const rank_work *work, const bisection *problem)
{
    const int64_t *size = work->window.output_size;
    const vxg_view *members =
        vxg_job_table(work->job, VXG_I32, VXG_AXES * problem->count, VXG_I32, problem->members);
    int64_t held = problem->count <= 32 || work->key_size == 8 ? 32 : 128;
    held = problem->count <= 9 || vxg_job_wants_general(work->job) ? 9 : held;
    for (int axis = 0; axis < (problem->border_only ? VXG_AXES : 1); axis++) {
        int64_t first = 0, end = 0;
        if (problem->border_only)
            find_interior(&work->window, axis, &first, &end);
        int64_t threads = volume(size) / size[axis] * (size[axis] - (end - first));
        if (threads == 0)
            continue;
        vxg_kernel *kernel = rank_kernel(work, bisection_cu, "bisect", threads);
        vxg_define(kernel, "HELD", held);
        vxg_pass_input(kernel, work->in);
        vxg_pass_output(kernel, work->out);
        vxg_pass_struct(kernel, &work->window, sizeof work->window);
        vxg_pass_view(kernel, members);
        vxg_pass_integer(kernel, problem->count);
        vxg_pass_real(kernel, problem->rank);
        vxg_pass_integer(kernel, axis);
        vxg_pass_integer(kernel, first);
        vxg_pass_integer(kernel, end - first);
        vxg_pass_integer(kernel, threads);
        vxg_launch_over(kernel, threads);
    }
    return vxg_job_status(work->job);
}

vxg_status rank_by_bisection(rank_work *work, const bisection *problem)
{
    work->repeats_edge = false;
    work->window.outside = UINT64_MAX;
    return work->on_device ? on_device(work, problem) : on_host(work, problem);
}
