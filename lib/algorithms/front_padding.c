/* Rows are padded to whole strips and one more. Along each later axis, one more row, plane or
 * volume lies after the last, and thus before the next first. */
#include "algorithms/front.h"
#include "core/convert.h"

enum { CELLS_IN_A_TASK = 1 << 15 };

INLINED void convert_sized(size_t size, const key_order *given, void *words, int64_t count,
                           bool to_keys)
{
    const key_order order = *given;
    if (to_keys) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            put_word(words, size, i, key_of(&order, get_word(words, size, i)));
    } else {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            put_word(words, size, i, bits_of(&order, get_word(words, size, i)));
    }
}

VXG_VECTORIZED static void convert_keys(const propagation *of, void *words, int64_t count,
                                        bool to_keys)
{
    const key_order *order = &of->grid.order;
    if (of->on_keys && (order->sign || order->flip))
        WITH_SIZE(convert_sized, vxg_type_size(of->value_type), order, words, count, to_keys);
}

/* Gives how many cells from `cell` on are alike: voxels from `voxel` on, or padding, for which that
 * is -1. */
static int64_t find_run(const padded_front *self, int64_t cell, int64_t *voxel)
{
    const int64_t *size = self->of->grid.size;
    int64_t found = 0;
    *voxel = -1;
    if (cell < 0)
        return -cell;
    for (int axis = self->of->dimension - 1; axis > 0; axis--) {
        int64_t index = cell / self->pitch[axis];
        cell %= self->pitch[axis];
        if (index == size[axis])
            return self->pitch[axis] - cell;
        found = found * size[axis] + index;
    }
    if (cell >= size[0])
        return self->pitch[1] - cell;
    *voxel = found * size[0] + cell;
    return size[0] - cell;
}

static char *cell_at(const void *copy, vxg_type type, int64_t cell)
{
    return (char *)copy + cell * (int64_t)vxg_type_size(type);
}

static void fill_run(const padded_front *self, int64_t cell, int64_t voxel, int64_t count)
{
    const propagation *of = self->of;
    const vxg_view *values = of->front->values;
    size_t size = vxg_type_size(values->type);
    char *to = cell_at(self->images.values, values->type, cell);
    if (voxel < 0) {
        copy_samples(size, to, 1, &of->grid.outside, 0, count);
    } else {
        memcpy(to, cell_at(values->write, values->type, voxel), (size_t)count * size);
        convert_keys(of, to, count, true);
    }
    for (int which = 0; which < VXG_FRONT_INPUTS; which++) {
        if (!of->front->inputs[which])
            continue;
        vxg_type type = of->on_keys ? values->type : of->input_type;
        to = cell_at(self->images.inputs[which], type, cell);
        if (voxel < 0) {
            memset(to, 0, (size_t)count * vxg_type_size(type));
        } else {
            vxg_load(of->front->inputs[which], voxel, count, type, to);
            convert_keys(of, to, count, true);
        }
    }
}

static void drain_run(const padded_front *self, int64_t cell, int64_t voxel, int64_t count)
{
    const vxg_view *values = self->of->front->values;
    char *from = cell_at(self->images.values, values->type, cell);
    if (voxel < 0)
        return;
    convert_keys(self->of, from, count, false);
    vxg_store(values, voxel, count, values->type, from);
}

typedef struct copying {
    const padded_front *front;
    void (*copy_run)(const padded_front *self, int64_t cell, int64_t voxel, int64_t count);
} copying;

static void copy_cells(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const copying *self = data;
    const padded_front *front = self->front;
    int64_t cell = task * CELLS_IN_A_TASK - front->margin, voxel = 0;
    int64_t end = min_i64(cell + CELLS_IN_A_TASK, front->pitch[front->of->dimension]);
    for (int64_t count = 0; cell < end; cell += count) {
        count = min_i64(find_run(front, cell, &voxel), end - cell);
        self->copy_run(front, cell, voxel, count);
    }
}

static int64_t cell_count(const padded_front *self)
{
    return self->margin + self->pitch[self->of->dimension];
}

static vxg_status copy_all(vxg_job *job, copying work)
{
    return vxg_job_parallel(job, divide_up(cell_count(work.front), CELLS_IN_A_TASK), 0, copy_cells,
                            &work);
}

static void *new_copy(vxg_job *job, const padded_front *self, vxg_type type)
{
    const vxg_view *copy = vxg_job_scratch(job, type, cell_count(self));
    return copy ? cell_at(copy->write, type, self->margin) : NULL;
}

vxg_status pad_front(vxg_job *job, const propagation *of, padded_front *self)
{
    static const uint64_t zeros[VXG_FRONT_LANES];
    const front_grid *grid = &of->grid;
    *self = (padded_front){
        of,
        {.dimension = of->dimension, .neighbours = of->neighbours},
        .pitch = {1, (divide_up(grid->size[0], VXG_FRONT_LANES) + 1) * VXG_FRONT_LANES},
        .margin = VXG_FRONT_LANES};
    for (int axis = 1; axis < of->dimension; axis++) {
        self->pitch[axis + 1] = self->pitch[axis] * (grid->size[axis] + 1);
        self->margin += self->pitch[axis];
    }
    vxg_front_images *images = &self->images;
    for (int k = 0; k < of->neighbours; k++)
        for (int axis = 0; axis < of->dimension; axis++)
            self->steps[k] +=
                neighbour_step(k, of->neighbours, of->dimension, axis) * self->pitch[axis];
    images->steps = self->steps;
    memcpy(images->spacing, grid->spacing, sizeof images->spacing);
    memcpy(images->parameters, grid->parameters, sizeof images->parameters);
    images->values = new_copy(job, self, of->value_type);
    for (int which = 0; which < VXG_FRONT_INPUTS; which++) {
        bool is_given = of->front->inputs[which] != NULL;
        images->inputs[which] = is_given ? new_copy(job, self, of->input_type) : zeros;
        images->input_masks[which] = is_given ? -1 : 0;
    }
    return copy_all(job, (copying){self, fill_run});
}

vxg_status unpad_front(vxg_job *job, padded_front *self)
{
    return copy_all(job, (copying){self, drain_run});
}
