/* Dilation on the device by a ball, box or cross of moderate size: see
 * kernels/morphology/dilation_lines.cu. A box takes a sweep for each axis beyond x, and the others
 * take one in all. */
#include "dilation.h"

#include "kernels/morphology/dilation_lines.cu.h"
#include "kernels/morphology/dilation_lines.h"

#include <stdlib.h>
#include <string.h>

enum { PACKET_BYTES = 16, FURTHEST_REACH = 48, THREADS = 512, LONGEST_ROW = 32 };

typedef struct sweeping {
    const rank_work *work;
    line_sweep table; /* its box is the whole table */
    int64_t keys;     /* in a packet */
    vxg_type coordinate;
    const vxg_view *from, *spare;
} sweeping;

static int64_t margin_for(const rank_work *work)
{
    return parts(work->window.width[0] / 2 * (int64_t)work->key_size, PACKET_BYTES);
}

bool lines_suit(const rank_work *work, const element *shape)
{
    bool suits = work->on_device;
    for (int axis = 0; axis < VXG_AXES; axis++)
        suits &= shape->reach[axis] <= FURTHEST_REACH;
    for (const element_box *box = shape->boxes; box < shape->boxes + shape->count; box++)
        suits &= 2 * box->first[0] + box->size[0] == work->window.width[0];
    return suits;
}

static vxg_kernel *begin_call(const sweeping *self, const char *name, bool is_aligned, bool is_last)
{
    vxg_kernel *kernel =
        rank_kernel(self->work, dilation_lines_cu, name, volume(self->table.size) * self->keys);
    vxg_define_type(kernel, "word", self->work->key_size == 8 ? VXG_U64 : VXG_U32);
    vxg_define(kernel, "THREADS", THREADS);
    vxg_define(kernel, "IS_ALIGNED", is_aligned);
    vxg_define(kernel, "IS_LAST", is_last);
    return kernel;
}

static void make_table(sweeping *self)
{
    const rank_window *window = &self->work->window;
    line_sweep *table = &self->table;
    table->margin = margin_for(self->work);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        table->size[axis] = axis ? window->output_size[axis] + window->width[axis] - 1
                                 : parts(window->output_size[0], self->keys) + 2 * table->margin;
        table->stride[axis] = axis ? table->stride[axis - 1] * table->size[axis - 1] : 1;
    }
    self->coordinate = rank_coordinate(self->work, volume(table->size) * self->keys);
    self->from =
        vxg_job_scratch(self->work->job, self->work->key_type, volume(table->size) * self->keys);
    int64_t offsets = window->input_size[0] | (window->corner[0] + window->width[0] / 2);
    vxg_kernel *kernel = begin_call(self, "make_table", offsets % self->keys == 0, false);
    vxg_pass_input(kernel, self->work->in);
    vxg_pass_view(kernel, self->from);
    vxg_pass_struct(kernel, window, sizeof *window);
    vxg_pass_struct(kernel, table, sizeof *table);
    vxg_launch_over(kernel, volume(table->size));
}

/* The kernel's `lines`, for boxes of which the narrowest come first. */
static const vxg_view *list_lines(const sweeping *self, const element_box *boxes, int64_t count)
{
    const int64_t *width = self->work->window.width;
    int64_t widest = boxes[count - 1].size[0] / 2, length = widest + 1, end = length;
    for (int64_t which = 0; which < count; which++)
        length += volume(boxes[which].size) / boxes[which].size[0];
    int64_t *lines = malloc((size_t)length * sizeof *lines);
    if (!lines)
        return NULL;
    for (int64_t group = 0, left = count; group <= widest; lines[group++] = end) {
        for (; left > 0 && boxes[left - 1].size[0] / 2 == widest - group; left--) {
            const element_box *box = &boxes[left - 1];
            for (int64_t voxel = 0; voxel < volume(box->size); voxel += box->size[0], end++) {
                int64_t position[VXG_AXES];
                position_of(voxel, box->size, position);
                lines[end] = 0;
                for (int axis = 1; axis < VXG_AXES; axis++)
                    lines[end] += (box->first[axis] + position[axis] - width[axis] / 2) *
                                  self->table.stride[axis];
            }
        }
    }
    const vxg_view *table =
        vxg_job_table(self->work->job, self->coordinate, length, VXG_I64, lines);
    free(lines);
    return table;
}

/* Short rows, and as many of them along y as along z, keep a block's lines in the L1 cache. */
static void choose_tile(line_sweep *sweep, bool moves_along_y, bool moves_along_z)
{
    int64_t *tile = sweep->tile, *size = sweep->size;
    tile[0] = parts(size[0], parts(size[0], larger(LONGEST_ROW, 8 * sweep->margin)));
    int64_t rows = THREADS / (tile[0] + 2 * sweep->margin);
    tile[2] = moves_along_y ? 1 : rows;
    while (moves_along_y && moves_along_z && (tile[2] + 1) * (tile[2] + 1) <= rows)
        tile[2]++;
    tile[2] = smaller(larger(tile[2], rows / size[1]), size[2]);
    tile[1] = rows / tile[2];
}

/* Computes the output's extent along the axes up to `last_axis`, and the table's along the rest. */
static vxg_status sweep(sweeping *self, const element_box *boxes, int64_t count, int last_axis)
{
    const rank_work *work = self->work;
    line_sweep one = self->table;
    for (int axis = 0; axis <= last_axis; axis++) {
        one.first[axis] = axis ? work->window.width[axis] / 2 : one.margin;
        one.size[axis] -= 2 * one.first[axis];
    }
    one.widest = boxes[count - 1].size[0] / 2;
    one.margin = one.widest ? one.margin : 0;
    choose_tile(&one, count > 1 || boxes->size[1] > 1, count > 1 || boxes->size[2] > 1);
    int64_t blocks = one.size[3];
    for (int axis = 0; axis < 3; axis++)
        blocks *= parts(one.size[axis], one.tile[axis]);
    bool is_last = last_axis == VXG_AXES - 1;
    if (!is_last && !self->spare)
        self->spare =
            vxg_job_scratch(work->job, work->key_type, volume(self->table.size) * self->keys);
    const vxg_view *lines = list_lines(self, boxes, count),
                   *to = is_last ? self->from : self->spare;
    if (!lines && vxg_job_status(work->job) == VXG_OK)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");

    vxg_kernel *kernel = begin_call(
        self, "sweep_lines", !is_last || work->window.output_size[0] % self->keys == 0, is_last);
    vxg_pass_view(kernel, self->from);
    vxg_pass_view(kernel, lines);
    vxg_pass_view(kernel, to);
    vxg_pass_output(kernel, work->out);
    vxg_pass_struct(kernel, &work->window, sizeof work->window);
    vxg_pass_struct(kernel, &one, sizeof one);
    self->spare = self->from;
    self->from = to;
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){THREADS}, 0);
}

vxg_status dilate_by_lines(const rank_work *work, const element *shape)
{
    sweeping self = {work, .keys = PACKET_BYTES / (int64_t)work->key_size};
    make_table(&self);
    if (shape->count > 1)
        return sweep(&self, shape->boxes, shape->count, VXG_AXES - 1);

    const element_box *box = shape->boxes;
    int final = VXG_AXES - 1;
    while (final > 1 && work->window.width[final] == 1)
        final--;
    vxg_status status = VXG_OK;
    for (int along = 1; along <= final && status == VXG_OK; along++) {
        element_box part;
        for (int axis = 0; axis < VXG_AXES; axis++) {
            bool is_taken = axis == along || (axis == 0 && along == 1);
            part.first[axis] = is_taken ? box->first[axis] : shape->reach[axis];
            part.size[axis] = is_taken ? box->size[axis] : 1;
        }
        status = sweep(&self, &part, 1, along == final ? VXG_AXES - 1 : along);
    }
    return status;
}
