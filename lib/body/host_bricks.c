/* A task marches through a brick, slice by slice. It keeps a window of the slices that it has
 * loaded, with their margins, so that any neighbour lies a fixed step away. */
#include "body/host.h"
#include "core/region.h"

#include <string.h>

/* A brick has at least the rows of a block on the device, so there is a slot for each. */
enum {
    FEWEST_ROWS = 8,
    MOST_ROWS = 32,
    ROWS_OF_ALL_PLANES = 32,
    FEWEST_SLICES = 8,
    BRICKS_FOR_A_THREAD = 8
};
enum { VOXELS_FOR_A_PRIVATE_BIN = 2, JOINED_VOXELS = 1 << 14 };
enum { ROWS_AHEAD = 2, VOXELS_AHEAD = 1024 };
/* With more bytes in a lane, all lanes would crowd the first cache. */
enum { LIGHT_LANE = 32 };

typedef struct brick_work {
    host_work *shared;
    const int64_t *radius;
    int64_t brick[VXG_AXES], bricks[VXG_AXES]; /* its size, and how many lie along each axis */
    int64_t margin, window;                    /* elements before a row, and slices */
    int64_t step[VXG_AXES], plane;             /* in the window */
    bool joins_rows;                           /* of a brick, which then has whole ones, into one */
    int64_t lanes;                             /* the most that a call has */
} brick_work;

typedef struct brick_task {
    host_task common;
    vxg_region brick;
    char *in[2 * VXG_BODY_IMAGES]; /* each group's window */
    int64_t *bins;
} brick_task;

static int64_t in_vectors(int64_t count)
{
    return divide_up(count, VXG_BODY_VECTOR) * VXG_BODY_VECTOR;
}

static bool has_private_bins(const body *self)
{
    return self->partials.bins > 0 &&
           self->partials.bins <= self->task_voxels / VOXELS_FOR_A_PRIVATE_BIN && accumulates(self);
}

static void take_scratch(brick_task *self, const brick_work *work, arena *scratch)
{
    const host_work *shared = work->shared;
    vxg_body_row *row = &self->common.row;
    host_task_begin(&self->common, shared, scratch, in_vectors(work->lanes) + 2 * work->radius[0]);
    double plane = (double)work->step[3] * (2 * (double)work->radius[3] + 1);
    for (int i = 0; i < shared->in_count; i++)
        self->in[i] =
            arena_take(scratch, plane * shared->in[i].components * (double)size_of(&shared->in[i]));
    for (int i = 0; i < shared->out_count; i++)
        row->out[shared->out[i].which] =
            arena_take(scratch, (double)(VXG_BODY_PITCH * shared->out[i].components *
                                         size_of(&shared->out[i])));
    row->totals =
        arena_take(scratch, (double)shared->body->totals * VXG_BODY_PITCH * sizeof(double));
    self->bins = arena_take(scratch, has_private_bins(shared->body)
                                         ? (double)shared->body->partials.bins * sizeof(int64_t)
                                         : 0);
}

/* ---- Totals and bins ---- */

static int64_t slot_of(const brick_work *work, int64_t task)
{
    const body *self = work->shared->body;
    int64_t in_a_chunk = 1;
    for (int axis = 0; axis < body_last_axis(self); axis++)
        in_a_chunk *= work->bricks[axis];
    return task / in_a_chunk * self->task_chunks * self->partials.slots_in_a_chunk +
           task % in_a_chunk;
}

static int64_t *bins_of(const brick_work *work, int64_t task)
{
    const body_partials *layout = &work->shared->body->partials;
    int64_t row = slot_of(work, task) / (layout->chunks_in_a_row * layout->slots_in_a_chunk);
    return (int64_t *)work->shared->run->partials + row * layout->row_words;
}

VXG_VECTORIZED static void clear_lanes(const body *own, double *lanes, int64_t count)
{
    for (int total = 0; total < own->totals; total++, lanes += VXG_BODY_PITCH) {
        const double none = no_total(own, total);
#pragma omp simd
        for (int64_t lane = 0; lane < count; lane++)
            lanes[lane] = none;
    }
}

static void begin_bins(brick_task *self, const brick_work *work, int64_t task)
{
    const body *own = work->shared->body;
    vxg_body_row *row = &self->common.row;
    row->bin_count = own->partials.bins;
    row->bin_scale = own->partials.bin_scale;
    row->largest_weight = own->partials.largest_weight;
    row->shares_bins = !has_private_bins(own);
    row->bins = row->shares_bins ? bins_of(work, task)
                                 : memset(self->bins, 0, (size_t)row->bin_count * sizeof(int64_t));
}

static double *totals_of(const brick_work *work, int64_t task)
{
    const body *own = work->shared->body;
    return (double *)work->shared->run->partials +
           body_slot_offset(&own->partials, slot_of(work, task), own->totals);
}

static void end_bins(brick_task *self, const brick_work *work, int64_t task)
{
    const body *own = work->shared->body;
    int64_t *shared = bins_of(work, task);
    for (int64_t bin = 0; has_private_bins(own) && bin < own->partials.bins; bin++)
        if (self->bins[bin])
            __atomic_fetch_add(shared + bin, self->bins[bin], __ATOMIC_RELAXED);
}

static void clear_partials(const body_run *run)
{
    const body_partials *layout = &run->body->partials;
    for (int64_t row = 0; row < run->partial_rows; row++) {
        uint64_t *words = run->partials + row * layout->row_words;
        memset(words, 0, (size_t)layout->bins * sizeof *words);
        double *totals = (double *)words + layout->bins;
        for (int total = 0; total < run->body->totals; total++)
            totals[total] = no_total(run->body, total);
        for (int64_t word = run->body->totals; word < layout->row_words - layout->bins; word++)
            totals[word] = totals[word - run->body->totals];
    }
}

/* ---- Marching ---- */

static char *in_window(const brick_task *self, const brick_work *work, int which, int64_t y,
                       int64_t slice, int64_t t)
{
    int64_t offset = work->margin + (y + work->radius[1]) * work->step[1] + slice * work->step[2] +
                     (t + work->radius[3]) * work->step[3];
    return self->in[which] + offset * size_of(&work->shared->in[which]);
}

/* The memory delivers a later row of the brick while the body works on this one. */
static void prefetch_ahead(const brick_task *self, const plane_group *from, int64_t margin,
                           int64_t y, int64_t z)
{
    const vxg_region *brick = &self->brick;
    bool wraps = y + ROWS_AHEAD >= brick->size[1] + margin;
    y += ROWS_AHEAD - (wraps ? brick->size[1] + 2 * margin : 0);
    const int64_t index[VXG_AXES] = {brick->index[0], brick->index[1] + y,
                                     brick->index[2] + z + wraps, brick->index[3]};
    prefetch_voxels(from, index, brick->size[0]);
}

/* Of the inputs with neighbours. */
static void load_rows(brick_task *self, const brick_work *work, int64_t y, int64_t z, int64_t slice)
{
    const host_work *shared = work->shared;
    const vxg_region *brick = &self->brick;
    const int64_t *radius = work->radius;
    for (int i = 0; i < shared->in_count; i++) {
        if (!has(shared->body->reaching, shared->in[i].which))
            continue;
        prefetch_ahead(self, &shared->in[i], radius[1], y, z);
        for (int64_t t = -radius[3]; t <= radius[3]; t++) {
            const int64_t index[VXG_AXES] = {brick->index[0] - radius[0], brick->index[1] + y,
                                             brick->index[2] + z, brick->index[3] + t};
            load_planes(shared, &shared->in[i], index, in_vectors(brick->size[0]) + 2 * radius[0],
                        in_window(self, work, i, y, slice, t) - radius[0] * size_of(&shared->in[i]),
                        work->plane, self->common.interleaved);
        }
    }
}

static const void *find_row(const brick_task *self, const brick_work *work, int which, int64_t y,
                            int64_t z, int64_t slice)
{
    const plane_group *from = &work->shared->in[which];
    const vxg_body_row *row = &self->common.row;
    if (has(work->shared->body->reaching, from->which))
        return in_window(self, work, which, y, slice, 0);
    if (work->joins_rows)
        prefetch_voxels(
            from,
            (int64_t[]){row->index[0] + VOXELS_AHEAD, row->index[1], row->index[2], row->index[3]},
            row->count);
    else
        prefetch_ahead(self, from, 0, y, z);
    return fetch_planes(from, row->index, row->count, self->in[which], work->plane,
                        self->common.interleaved);
}

static void compute_row(brick_task *self, const brick_work *work, int64_t y, int64_t z,
                        int64_t slice)
{
    const host_work *shared = work->shared;
    vxg_body_row *row = &self->common.row;
    row->index[1] = self->brick.index[1] + y;
    row->index[2] = self->brick.index[2] + z;
    for (int i = 0; i < shared->in_count; i++)
        (shared->in[i].type == VXG_I64 ? row->integers : row->in)[shared->in[i].which] =
            find_row(self, work, i, y, z, slice);
    for (const plane_group *out = shared->out; out < shared->out + shared->out_count; out++)
        for (int component = 0; component < out->components; component++)
            memset((char *)row->out[out->which] + component * VXG_BODY_PITCH * size_of(out), 0,
                   (size_t)(row->count * size_of(out)));
    shared->function(row);
    for (const plane_group *out = shared->out; out < shared->out + shared->out_count; out++)
        if (out->view)
            store_planes(out, row->index, row->count, row->out[out->which], VXG_BODY_PITCH,
                         self->common.interleaved);
}

/* Moves the slices that are still needed to the window's start. */
static void slide(const brick_task *self, const brick_work *work)
{
    int64_t kept = 2 * work->radius[2];
    for (int i = 0; kept && i < work->shared->in_count; i++) {
        if (!has(work->shared->body->reaching, work->shared->in[i].which))
            continue;
        int64_t size = size_of(&work->shared->in[i]);
        for (int64_t first = 0; first < work->shared->in[i].components * work->plane;
             first += work->step[3])
            memmove(self->in[i] + first * size,
                    self->in[i] + (first + (work->window - kept) * work->step[2]) * size,
                    (size_t)(kept * work->step[2] * size));
    }
}

/* Each row of the newest slice is loaded just before its first use, so that reading and computing
 * overlap. */
static void march(brick_task *self, const brick_work *work)
{
    const int64_t *radius = work->radius, *size = self->brick.size;
    for (int64_t z = -radius[2], newest = 0; z < size[2] + radius[2]; z++, newest++) {
        if (newest == work->window) {
            slide(self, work);
            newest = 2 * radius[2];
        }
        for (int64_t y = -radius[1]; y < size[1] + radius[1]; y++) {
            load_rows(self, work, y, z, newest);
            if (y >= radius[1] && z >= radius[2])
                compute_row(self, work, y - radius[1], z - radius[2], newest - radius[2]);
        }
    }
}

static void compute_brick(void *data, int64_t task, void *scratch)
{
    const brick_work *work = data;
    const body *own = work->shared->body;
    if (work->shared->has_stopped)
        return;
    brick_task self;
    take_scratch(&self, work, &(arena){scratch, 0});
    vxg_body_row *row = &self.common.row;
    self.brick = work->shared->run->region;
    for (int64_t axis = 0, rest = task; axis < VXG_AXES; rest /= work->bricks[axis++]) {
        int64_t skipped = rest % work->bricks[axis] * work->brick[axis];
        row->index[axis] = self.brick.index[axis] += skipped;
        self.brick.size[axis] = min_i64(work->brick[axis], self.brick.size[axis] - skipped);
    }
    for (int axis = 1; work->joins_rows && axis < 3; axis++) {
        self.brick.size[0] *= self.brick.size[axis];
        self.brick.size[axis] = 1;
        if (work->bricks[axis] > 1)
            break;
    }
    if (accumulates(own))
        begin_bins(&self, work, task);
    /* A row may be many times as long as a body takes at once. The totals of lanes that only fill
     * up a vector must not count, so a shorter part starts anew. */
    row->count = 0;
    for (int64_t left = self.brick.size[0]; left > 0; left -= work->lanes) {
        self.brick.size[0] = min_i64(left, work->lanes);
        if (row->count != self.brick.size[0])
            clear_lanes(own, row->totals, in_vectors(row->count = (int)self.brick.size[0]));
        march(&self, work);
        row->index[0] = self.brick.index[0] += work->lanes;
        if (left - row->count >= row->count)
            continue;
        if (accumulates(own))
            merge_lanes(own, totals_of(work, task), row->totals, row->count);
        host_task_end(&self.common, work->shared, row->count);
    }
    if (accumulates(own))
        end_bins(&self, work, task);
}

/* Whether the body cannot tell where its rows end, and its views hold just the voxels that it goes
 * over. The piece has no say in this, since the order of the totals depends on it. */
static bool can_join_rows(const host_work *work)
{
    const body *own = work->body;
    const vxg_region whole = region_whole(&own->grid);
    bool can = !own->reaching && !own->source.knows_place && !own->has_own_request;
    for (const plane_group *in = work->in; in < work->in + work->in_count; in++)
        can &= !has(own->sampled, in->which) &&
               vxg_info_samples(in->view->info) == in->components * region_voxels(&whole);
    return can;
}

/* With totals, the bricks must not depend on the piece or on the number of threads. */
static int64_t choose_bricks(brick_work *self)
{
    const host_work *shared = self->shared;
    const body *own = shared->body;
    const int64_t *size = shared->run->region.size;
    int64_t enough = BRICKS_FOR_A_THREAD * (int64_t)vxg_job_threads(shared->run->job), tasks = 1;
    int64_t rows = min_i64(max_i64(ROWS_OF_ALL_PLANES / max_i64(shared->in_planes, 1), FEWEST_ROWS),
                           MOST_ROWS);
    int64_t wanted[VXG_AXES] = {VXG_BODY_WIDTH * (body_last_axis(own) ? 1 : MOST_ROWS), rows,
                                size[2], 1};
    if (accumulates(own) && !own->reaching) {
        wanted[0] = size[0];
        wanted[1] = max_i64(divide_up(8 * own->task_voxels, size[0]), own->tiling.covered[1]);
    } else if (self->joins_rows) {
        for (int64_t axis = 0, left = JOINED_VOXELS; axis < 3; left /= min_i64(size[axis++], left))
            wanted[axis] = left;
    }
    if (accumulates(own))
        wanted[body_last_axis(own)] = own->task_chunks * own->tiling.covered[body_last_axis(own)];
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (axis == 2 && !accumulates(own) && !self->joins_rows)
            wanted[2] = max_i64(divide_up(size[2], divide_up(enough, tasks)),
                                FEWEST_SLICES * max_i64(self->radius[2], 1));
        self->brick[axis] = min_i64(wanted[axis], size[axis]);
        tasks *= self->bricks[axis] = divide_up(size[axis], self->brick[axis]);
    }
    return tasks;
}

static int choose_lanes(const host_work *work)
{
    int64_t bytes = work->body->totals * (int64_t)sizeof(double);
    for (int i = 0; i < work->out_count; i++)
        bytes += 2 * size_of(&work->out[i]) * work->out[i].components;
    return VXG_BODY_WIDTH / (bytes > LIGHT_LANE && !work->body->reaching ? 2 : 1);
}

vxg_status host_run_bricks(host_work *work)
{
    static const int64_t no_radius[VXG_AXES];
    brick_work self = {work, work->body->reaching ? work->body->traversal.radius : no_radius,
                       .step = {1}, .joins_rows = can_join_rows(work)};
    int64_t tasks = choose_bricks(&self);
    const int64_t *radius = self.radius;
    self.lanes = choose_lanes(work);
    self.lanes = self.joins_rows ? self.lanes : min_i64(self.brick[0], self.lanes);
    self.margin = in_vectors(radius[0]);
    self.window = radius[2] ? 2 * radius[2] + min_i64(6 * radius[2], self.brick[2]) : 1;
    int64_t pitch =
        ((self.margin + in_vectors(self.lanes + radius[0]) + VXG_BODY_VECTOR) / VXG_BODY_VECTOR |
         1) *
        VXG_BODY_VECTOR;
    /* Without neighbours in other rows, one row serves for all, and stays in the cache. */
    bool has_one_row = radius[1] == 0 && radius[2] == 0;
    self.step[1] = has_one_row ? 0 : pitch;
    self.step[2] = has_one_row ? pitch : pitch * (self.brick[1] + 2 * radius[1]);
    self.step[3] = self.step[2] * self.window;
    arena counted = {0};
    take_scratch(&(brick_task){0}, &self, &counted);
    if (counted.used < (double)INT64_MAX)
        self.plane = work->row.component_step = self.step[3] * (2 * radius[3] + 1);
    memcpy(work->row.step, self.step, sizeof self.step);
    if (accumulates(work->body))
        clear_partials(work->run);
    return host_run_tasks(work, tasks, &counted, compute_brick, &self);
}
