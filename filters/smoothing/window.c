/* A task takes a column of rows and marches along z, with the slices under the box in a ring. */
#include "window.h"

#include "tiling.h"

#include <string.h>

/* A task is not interrupted, so its products bound the time that cancelling takes. */
enum { SAMPLES_IN_A_ROW = 512, ROWS_IN_A_COLUMN = 32, PRODUCTS_IN_A_TASK = 1 << 25 };

window window_between(const vxg_view *in, const vxg_view *out, const int64_t size[VXG_AXES],
                      const int64_t before[VXG_AXES], int boundary)
{
    window box = {.components = in->info->components, .boundary = boundary};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        box.size[axis] = size[axis];
        box.start[axis] = out->region.index[axis] - before[axis];
        box.image_size[axis] = in->info->size[axis];
        box.input_index[axis] = in->region.index[axis];
        box.input_size[axis] = in->region.size[axis];
        box.output_size[axis] = out->region.size[axis];
    }
    return box;
}

typedef struct work {
    const window *box;
    const vxg_view *in;
    vxg_type real;
    window_function *compute;
    const void *data;
    tiling columns;
    size_t voxel, pitch, pointer_bytes;
} work;

typedef struct column {
    const work *work;
    const int64_t *first, *count;
    const void **pointers;
    char *lines, *ring;
} column;

static char *ring_row(const column *self, int64_t y, int64_t z, int64_t t)
{
    const int64_t *size = self->work->box->size, rows = self->work->columns.tile[1] + size[1] - 1;
    return self->ring + (size_t)((t * size[2] + z % size[2]) * rows + y) * self->work->pitch;
}

/* `row` counts the rows of the input view, or is negative for one of zeros. */
static void load_row(const column *self, int64_t row, char *values)
{
    const work *all = self->work;
    const window *box = all->box;
    int64_t count = self->count[0] + box->size[0] - 1;
    for (int64_t x = 0, run; x < count; x += run) {
        int64_t source = window_source(box, 0, self->first[0] + x);
        bool is_inside = source + box->input_index[0] == box->start[0] + self->first[0] + x;
        run = is_inside && source >= 0 ? smaller(count - x, box->input_size[0] - source) : 1;
        if (row < 0 || source < 0)
            memset(values + (size_t)x * all->voxel, 0, (size_t)run * all->voxel);
        else
            vxg_load(all->in, (row * box->input_size[0] + source) * box->components,
                     run * box->components, all->real, values + (size_t)x * all->voxel);
    }
}

static void load_slice(const column *self, int64_t z, int64_t t)
{
    const window *box = self->work->box;
    int64_t volume = window_source(box, 3, self->first[3] + t), slice = window_source(box, 2, z);
    for (int64_t y = 0; y < self->count[1] + box->size[1] - 1; y++) {
        int64_t line = window_source(box, 1, self->first[1] + y);
        int64_t row = (volume * box->input_size[2] + slice) * box->input_size[1] + line;
        load_row(self, volume < 0 || slice < 0 || line < 0 ? -1 : row, ring_row(self, y, z, t));
    }
}

static void compute_slice(const column *self, int64_t z)
{
    const work *all = self->work;
    const int64_t *taps = all->box->size, *size = all->box->output_size;
    int64_t count = 0;
    for (int64_t t = 0; t < taps[3]; t++)
        for (int64_t k = 0; k < taps[2]; k++)
            for (int64_t j = 0; j < taps[1]; j++)
                self->pointers[count++] = ring_row(self, j, z + k, t);

    window_row row = {self->pointers, .length = self->count[0] * all->box->components,
                      .lines = {self->lines, self->lines + all->pitch}};
    for (int64_t y = self->first[1]; y < self->first[1] + self->count[1]; y++) {
        int64_t voxel = ((self->first[3] * size[2] + z) * size[1] + y) * size[0] + self->first[0];
        row.offset = voxel * all->box->components;
        all->compute(all->data, &row);
        for (int64_t i = 0; i < count; i++)
            self->pointers[i] = (const char *)self->pointers[i] + all->pitch;
    }
}

static void compute_column(void *data, int64_t task, void *scratch)
{
    const work *all = data;
    const window *box = all->box;
    vxg_region tile = tiling_tile(&all->columns, task);
    column self = {all, tile.index, tile.size, scratch,
                   .lines = (char *)scratch + all->pointer_bytes};
    self.ring = self.lines + 2 * all->pitch;
    for (int64_t z = self.first[2], next = z; z < self.first[2] + self.count[2]; z++) {
        for (; next < z + box->size[2]; next++)
            for (int64_t t = 0; t < box->size[3]; t++)
                load_slice(&self, next, t);
        compute_slice(&self, z);
    }
}

static tiling choose_columns(const vxg_job *job, const window *box)
{
    const int64_t *taps = box->size, *size = box->output_size;
    int64_t samples = larger(PRODUCTS_IN_A_TASK / taps[0] / taps[1] / taps[2] / taps[3], 32);
    int64_t width = clamped(smaller(samples, SAMPLES_IN_A_ROW) / box->components, 1, size[0]);
    int64_t rows = samples / (width * box->components);
    int64_t height = clamped(rows, 1, smaller(ROWS_IN_A_COLUMN, size[1]));
    return tiling_for_threads(job, size, (int64_t[]){width, height, rows / height, 1},
                              (int64_t[]){0, 1, 1, 0});
}

vxg_status window_on_host(vxg_job *job, const window *box, const vxg_view *in, vxg_type real,
                          window_function *compute, const void *data)
{
    work self = {box, in, real, compute, data, .columns = choose_columns(job, box)};
    const int64_t *taps = box->size, *tile = self.columns.tile;
    self.voxel = (size_t)box->components * vxg_type_size(real);
    self.pitch = row_pitch(tile[0] + taps[0] - 1, self.voxel);
    self.pointer_bytes = aligned_bytes(taps[1] * taps[2] * taps[3], sizeof(void *));
    size_t rows = 2 + (size_t)((tile[1] + taps[1] - 1) * taps[2] * taps[3]);
    return vxg_job_parallel(job, tiling_tasks(&self.columns),
                            self.pointer_bytes + rows * self.pitch, compute_column, &self);
}
