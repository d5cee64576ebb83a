/* A task takes a panel of lines, one in each lane, and calls the body for one position after
 * another. Lines along x are neighbours in y, and are turned on their way in and out. */
#include "body/host.h"
#include "core/region.h"

#include <string.h>

enum { LANES = 128, TURNED_LANES = 16, TURNED_AT_ONCE = 256 };

typedef struct line_work {
    host_work *shared;
    int axis, lane_axis, passes;
    int64_t length, lanes;
    int64_t panels[VXG_AXES];
} line_work;

typedef struct line_task {
    host_task common;
    /* For each group: the lanes of each component, at each position that is held. */
    char *in[2 * VXG_BODY_IMAGES], *out[VXG_BODY_IMAGES];
    char *kept, *turned;
} line_task;

/* Across x, the inputs are loaded again for each position. */
static int64_t positions_held(const line_work *work)
{
    return work->axis == 0 ? TURNED_AT_ONCE : 1;
}

static void take_scratch(line_task *self, const line_work *work, arena *scratch)
{
    const host_work *shared = work->shared;
    vxg_body_row *row = &self->common.row;
    double real = (double)vxg_type_size(shared->body->real),
           held = (double)(positions_held(work) * work->lanes);
    host_task_begin(&self->common, shared, scratch, max_i64(LANES, TURNED_AT_ONCE));
    for (int i = 0; i < shared->in_count; i++)
        self->in[i] = arena_take(scratch, held * shared->in[i].components * sizeof(double));
    for (int i = 0; i < shared->out_count; i++) {
        self->out[i] = arena_take(scratch, held * shared->out[i].components * sizeof(double));
        row->out[shared->out[i].which] = arena_take(
            scratch, (double)VXG_BODY_PITCH * shared->out[i].components * sizeof(double));
    }
    row->state = arena_take(scratch, BODY_STATES * VXG_BODY_PITCH * real);
    row->kept = arena_take(scratch, shared->body->source.kept * VXG_BODY_PITCH * real);
    self->kept =
        arena_take(scratch, work->passes > 1 ? shared->body->source.kept * (double)work->length *
                                                   (double)work->lanes * real
                                             : 0);
    self->turned =
        arena_take(scratch, (double)TURNED_AT_ONCE * shared->most_components * sizeof(double));
}

static void copy_strided(char *to, int64_t to_step, const char *from, int64_t from_step,
                         int64_t count, int64_t size)
{
    if (size == 4)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + 4 * i * to_step, from + 4 * i * from_step, 4);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + 8 * i * to_step, from + 8 * i * from_step, 8);
}

/* Moves `count` positions from `first` on between an image and its panel. */
static void move_panel(const line_task *self, const line_work *work, const plane_group *of,
                       char *panel, int64_t first, int64_t count, bool loads)
{
    const vxg_body_row *row = &self->common.row;
    int64_t index[VXG_AXES], size = size_of(of),
                             component_step = positions_held(work) * work->lanes;
    memcpy(index, row->index, sizeof index);
    index[work->axis] = first;
    if (work->axis > 0 && loads)
        load_planes(work->shared, of, index, work->lanes, panel, component_step,
                    self->common.interleaved);
    else if (work->axis > 0)
        store_planes(of, index, row->count, panel, component_step, self->common.interleaved);
    for (int64_t lane = 0; work->axis == 0 && lane < (loads ? work->lanes : row->count); lane++) {
        index[1] = row->index[1] + min_i64(lane, row->count - 1);
        if (loads)
            load_planes(work->shared, of, index, count, self->turned, TURNED_AT_ONCE,
                        self->common.interleaved);
        for (int64_t component = 0; component < of->components; component++) {
            char *line = self->turned + component * TURNED_AT_ONCE * size,
                 *column = panel + (component * component_step + lane) * size;
            copy_strided(loads ? column : line, loads ? work->lanes : 1, loads ? line : column,
                         loads ? 1 : work->lanes, count, size);
        }
        if (!loads)
            store_planes(of, index, count, self->turned, TURNED_AT_ONCE, self->common.interleaved);
    }
}

static void move_kept(const line_task *self, const line_work *work, bool loads)
{
    const vxg_body_row *row = &self->common.row;
    size_t real = vxg_type_size(work->shared->body->real), bytes = (size_t)work->lanes * real;
    for (int64_t which = 0; which < work->shared->body->source.kept; which++) {
        char *lanes = (char *)row->kept + (size_t)which * VXG_BODY_PITCH * real;
        char *line = self->kept + (size_t)(which * work->length + row->position) * bytes;
        if (loads && row->pass == 0)
            memset(lanes, 0, bytes);
        else if (loads || row->pass < work->passes - 1)
            memcpy(loads ? lanes : line, loads ? line : lanes, bytes);
    }
}

/* `held` is the position's which among those in the panels. */
static void compute_position(line_task *self, const line_work *work, int64_t held, bool stores)
{
    const host_work *shared = work->shared;
    vxg_body_row *row = &self->common.row;
    for (int i = 0; i < shared->in_count; i++)
        (shared->in[i].type == VXG_I64 ? row->integers : row->in)[shared->in[i].which] =
            self->in[i] + held * work->lanes * size_of(&shared->in[i]);
    for (const plane_group *out = shared->out; stores && out < shared->out + shared->out_count;
         out++)
        for (int64_t component = 0; component < out->components; component++)
            memset((char *)row->out[out->which] + component * VXG_BODY_PITCH * size_of(out), 0,
                   (size_t)(work->lanes * size_of(out)));
    move_kept(self, work, true);
    shared->function(row);
    move_kept(self, work, false);
    for (int i = 0; stores && i < shared->out_count; i++) {
        int64_t size = size_of(&shared->out[i]), place = shared->body->projects ? 0 : held;
        for (int64_t component = 0; component < shared->out[i].components; component++)
            memcpy(self->out[i] + (component * positions_held(work) + place) * work->lanes * size,
                   (char *)row->out[shared->out[i].which] + component * VXG_BODY_PITCH * size,
                   (size_t)(work->lanes * size));
    }
}

static void run_pass(line_task *self, const line_work *work)
{
    const host_work *shared = work->shared;
    vxg_body_row *row = &self->common.row;
    bool goes_back = row->pass % 2, is_last = row->pass == work->passes - 1,
         projects = shared->body->projects;
    for (int64_t done = 0, count; done < work->length; done += count) {
        count = min_i64(positions_held(work), work->length - done);
        int64_t first = goes_back ? work->length - done - count : done;
        for (int i = 0; i < shared->in_count; i++)
            move_panel(self, work, &shared->in[i], self->in[i], first, count, true);
        bool stores = is_last && (!projects || done + count == work->length);
        for (int64_t i = 0; i < count; i++) {
            int64_t held = goes_back ? count - 1 - i : i;
            row->index[work->axis] = row->position = first + held;
            compute_position(self, work, held, stores);
        }
        for (int i = 0; stores && i < shared->out_count; i++)
            move_panel(self, work, &shared->out[i], self->out[i], projects ? 0 : first,
                       projects ? 1 : count, false);
    }
}

static void compute_panel(void *data, int64_t task, void *scratch)
{
    const line_work *work = data;
    const vxg_region *region = &work->shared->run->region;
    if (work->shared->has_stopped)
        return;
    line_task self;
    take_scratch(&self, work, &(arena){scratch, 0});
    vxg_body_row *row = &self.common.row;
    for (int axis = 0; axis < VXG_AXES; task /= work->panels[axis++]) {
        int64_t skipped = task % work->panels[axis] * (axis == work->lane_axis ? work->lanes : 1);
        row->index[axis] = region->index[axis] + skipped;
        if (axis == work->lane_axis)
            row->count = (int)min_i64(work->lanes, region->size[axis] - skipped);
    }
    size_t real = vxg_type_size(work->shared->body->real);
    for (size_t state = 0; state < BODY_STATES; state++)
        memset((char *)row->state + state * VXG_BODY_PITCH * real, 0, (size_t)work->lanes * real);
    for (row->pass = 0; row->pass < work->passes; row->pass++)
        run_pass(&self, work);
    host_task_end(&self.common, work->shared, row->count);
}

vxg_status host_run_lines(host_work *work)
{
    const vxg_traversal *traversal = &work->body->traversal;
    const int64_t *size = work->run->region.size;
    line_work self = {work, traversal->axis, traversal->axis == 0,
                      (int)max_i64(traversal->passes, 1), .length = size[traversal->axis]};
    self.lanes = self.axis == 0
                     ? TURNED_LANES
                     : min_i64(LANES, divide_up(size[0], VXG_BODY_VECTOR) * VXG_BODY_VECTOR);
    int64_t tasks = 1;
    for (int axis = 0; axis < VXG_AXES; axis++)
        tasks *= self.panels[axis] = axis == self.axis        ? 1
                                     : axis == self.lane_axis ? divide_up(size[axis], self.lanes)
                                                              : size[axis];
    work->row.lane_axis = self.lane_axis;
    work->row.length = self.length;
    work->row.component_step = positions_held(&self) * self.lanes;
    arena counted = {0};
    take_scratch(&(line_task){0}, &self, &counted);
    return host_run_tasks(work, tasks, &counted, compute_panel, &self);
}
