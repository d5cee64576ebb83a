/* A task takes a column of rows and marches along z. It filters each slice in x and y into a ring,
 * and sums the ring's slices, so the image passes through the cache once. */
#include "separable.h"
#include "tiling.h"
#include "weighted_sum.h"

/* Slices that are summed together find most of their rows in the first cache. */
enum { SLICES_AT_ONCE = 4, FIRST_CACHE_BYTES = 24 << 10, ROWS_IN_A_COLUMN = 32 };

typedef struct work {
    const vxg_view *in, *out;
    separable_pass pass; /* its fourth axis is not filtered */
    const double *taps[3];
    separable_arithmetic sums;
    const vxg_job *job;
    tiling columns;
    int64_t slices_at_once, ring_slices;
    size_t voxel, pitch, line_bytes, row_bytes, pointer_bytes; /* the parts of a thread's scratch */
} work;

typedef struct column {
    const work *work;
    vxg_region box;
    int64_t length;
    const void **pointers;
    char *line, *rows, *ring;
} column;

static int64_t in_input(const separable_pass *pass, int axis, int64_t position)
{
    return clamped(position + pass->shift[axis], 0, pass->input_size[axis] - 1);
}

static void filter_along_x(const column *self, int64_t y, int64_t z, void *result)
{
    const work *all = self->work;
    const separable_pass *pass = &all->pass;
    const int64_t *size = pass->input_size, *origin = all->in->region.index, t = self->box.index[3];
    int64_t radius = pass->radius[0], x = self->box.index[0] + pass->shift[0] - radius;
    if (radius == 0) {
        vxg_load(all->in, (((t * size[2] + z) * size[1] + y) * size[0] + x) * pass->components,
                 self->length, all->sums.real, result);
        return;
    }
    vxg_load_row(all->in, (int64_t[]){origin[0] + x, origin[1] + y, origin[2] + z, origin[3] + t},
                 self->box.size[0] + 2 * radius, all->sums.real, self->line);
    for (int64_t tap = 0; tap <= 2 * radius; tap++)
        self->pointers[tap] = self->line + (size_t)tap * all->voxel;
    weighted_sum(all->sums.real, result, self->pointers, all->taps[0], 2 * radius + 1,
                 self->length);
}

static char *ring_slice(const column *self, int64_t z)
{
    const work *all = self->work;
    return self->ring + (size_t)(z % all->ring_slices * all->columns.tile[1]) * all->pitch;
}

/* The rows that are filtered in x have a ring of their own, and pointers that move up by one. */
static void filter_slice(const column *self, int64_t z)
{
    const work *all = self->work;
    const int64_t radius = all->pass.radius[1], taps = 2 * radius + 1;
    const void **rows = self->pointers + 2 * all->pass.radius[0] + 1;
    char *slice = ring_slice(self, z), *spare = self->rows;
    for (int64_t y = 0, loaded = -1; y < self->box.size[1] + 2 * radius; y++) {
        int64_t source = in_input(&all->pass, 1, self->box.index[1] + y - radius);
        if (source == loaded) {
            rows[y] = rows[y - 1];
        } else {
            filter_along_x(self, loaded = source, z, spare);
            rows[y] = spare;
            spare += all->pitch;
            spare = spare == self->rows + all->row_bytes ? self->rows : spare;
        }
        if (y >= 2 * radius)
            weighted_sum(all->sums.real, slice + (size_t)(y - 2 * radius) * all->pitch,
                         rows + y - 2 * radius, all->taps[1], taps, self->length);
    }
}

static void store_slices(const column *self, int64_t z, int64_t count)
{
    const work *all = self->work;
    const int64_t radius = all->pass.radius[2], *size = all->pass.output_size;
    const int64_t *first = self->box.index;
    for (int64_t tap = 0; tap < count + 2 * radius; tap++)
        self->pointers[tap] = ring_slice(self, in_input(&all->pass, 2, z + tap - radius));
    for (int64_t y = first[1]; y < first[1] + self->box.size[1]; y++) {
        for (int64_t slice = 0; slice < count; slice++) {
            weighted_sum(all->sums.real, self->line, self->pointers + slice, all->taps[2],
                         2 * radius + 1, self->length);
            finish_sums(all->sums.real, self->line, self->length, all->sums.finish,
                        all->sums.operand);
            int64_t row = (first[3] * size[2] + z + slice) * size[1] + y;
            vxg_store(all->out, (row * size[0] + first[0]) * all->pass.components, self->length,
                      all->sums.real, self->line);
        }
        for (int64_t tap = 0; tap < count + 2 * radius; tap++)
            self->pointers[tap] = (const char *)self->pointers[tap] + all->pitch;
    }
}

static void filter_column(void *data, int64_t task, void *scratch)
{
    const work *all = data;
    column self = {all, tiling_tile(&all->columns, task), .pointers = scratch,
                   .line = (char *)scratch + all->pointer_bytes};
    self.rows = self.line + all->line_bytes;
    self.ring = self.rows + all->row_bytes;
    self.length = self.box.size[0] * all->pass.components;

    int64_t radius = all->pass.radius[2], z = self.box.index[2], end = z + self.box.size[2];
    for (int64_t next = in_input(&all->pass, 2, z - radius), count; z < end; z += count) {
        count = smaller(all->slices_at_once, end - z);
        for (; next <= in_input(&all->pass, 2, z + count - 1 + radius); next++) {
            if (vxg_job_is_cancelled(all->job))
                return;
            filter_slice(&self, next);
        }
        if (vxg_job_is_cancelled(all->job))
            return;
        store_slices(&self, z, count);
    }
}

static vxg_status run_pass(vxg_job *job, work *self)
{
    const int64_t *radius = self->pass.radius, *input_size = self->pass.input_size;
    self->job = job;
    self->voxel = (size_t)self->pass.components * vxg_type_size(self->sums.real);
    int64_t bytes = clamped(FIRST_CACHE_BYTES / (2 * larger(radius[1], radius[2]) + 1), 1024, 4096);
    int64_t rows = larger(ROWS_IN_A_COLUMN, (radius[2] ? 8 : 16) * radius[1]);
    self->columns = tiling_for_threads(
        job, self->pass.output_size,
        (int64_t[]){bytes / (int64_t)self->voxel, rows, larger(128, 32 * radius[2]), 1},
        (int64_t[]){0, radius[1], 2 * radius[2], 0});

    const int64_t *tile = self->columns.tile;
    self->slices_at_once = radius[2] > 1 ? SLICES_AT_ONCE : 1;
    self->ring_slices = smaller(2 * radius[2] + self->slices_at_once, input_size[2]);
    self->pitch = row_pitch(tile[0], self->voxel);
    self->line_bytes = aligned_bytes(tile[0] + 2 * radius[0], self->voxel);
    self->row_bytes = (size_t)smaller(2 * radius[1] + 1, input_size[1]) * self->pitch;
    self->pointer_bytes = aligned_bytes(
        2 * (radius[0] + radius[1] + radius[2]) + tile[1] + SLICES_AT_ONCE, sizeof(void *));
    size_t ring_bytes = (size_t)(self->ring_slices * tile[1]) * self->pitch;
    return vxg_job_parallel(job, tiling_tasks(&self->columns),
                            self->pointer_bytes + self->line_bytes + self->row_bytes + ring_bytes,
                            filter_column, self);
}

vxg_status separable_on_host(vxg_job *job)
{
    static const double one = 1;
    const separable *filter = vxg_job_state(job);
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    separable_pass whole = separable_whole_pass(filter, in, out);
    work space = {in, out, separable_part(&whole, 0, 2),
                  .sums = separable_arithmetic_for(filter, in->type, out->type)};
    for (int axis = 0; axis < 3; axis++)
        space.taps[axis] = filter->radius[axis] ? filter->taps[axis] : &one;
    if (filter->radius[3] == 0)
        return run_pass(job, &space);

    /* The fourth axis is then the z of an image with one long row in each slice. */
    work time = space;
    time.in = space.out =
        vxg_job_scratch(job, space.sums.real, separable_output_samples(&space.pass));
    space.sums.finish = KEEP;
    int64_t row = whole.output_size[0] * whole.output_size[1] * whole.output_size[2];
    time.pass = (separable_pass){{row, 1, whole.input_size[3], 1},
                                 {row, 1, whole.output_size[3], 1},
                                 {0, 0, whole.shift[3]},
                                 {0, 0, whole.radius[3]},
                                 whole.components};
    time.taps[0] = time.taps[1] = &one;
    time.taps[2] = filter->taps[3];
    run_pass(job, &space);
    return run_pass(job, &time);
}
