/* A task takes a column of rows and marches along z. It filters each slice in x and y into a ring,
 * and sums the ring's slices, so the image passes through the cache once. */
#include "separable.h"
#include "weighted_sum.h"

#include <string.h>

enum { SAMPLES_IN_A_ROW = 1024, ROWS_IN_A_COLUMN = 32, ENOUGH_TASKS = 64 };

typedef struct work {
    const vxg_view *in, *out;
    separable_pass pass; /* its fourth axis is not filtered */
    const double *taps[3];
    separable_arithmetic sums;
    int64_t extent[3], columns[3]; /* a column's size, and how many lie along each axis */
    int64_t ring_slices;
    size_t pitch, line_bytes, row_bytes, pointer_bytes; /* the parts of a thread's scratch */
} work;

typedef struct column {
    const work *work;
    int64_t first[VXG_AXES], count[3], length;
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
    size_t voxel = (size_t)pass->components * vxg_type_size(all->sums.real);
    int64_t radius = pass->radius[0], count = self->count[0] + 2 * radius;
    int64_t start = self->first[0] + pass->shift[0] - radius;
    int64_t before = larger(-start, 0);
    int64_t inside = smaller(start + count, pass->input_size[0]) - (start + before);
    int64_t row = (self->first[3] * pass->input_size[2] + z) * pass->input_size[1] + y;

    vxg_load(all->in, (row * pass->input_size[0] + start + before) * pass->components,
             inside * pass->components, all->sums.real, self->line + (size_t)before * voxel);
    for (int64_t x = 0; x < before; x++)
        memcpy(self->line + (size_t)x * voxel, self->line + (size_t)before * voxel, voxel);
    for (int64_t x = before + inside; x < count; x++)
        memcpy(self->line + (size_t)x * voxel, self->line + (size_t)(x - 1) * voxel, voxel);
    for (int64_t tap = 0; tap <= 2 * radius; tap++)
        self->pointers[tap] = self->line + (size_t)tap * voxel;
    weighted_sum(all->sums.real, result, self->pointers, all->taps[0], 2 * radius + 1,
                 self->length);
}

static char *ring_row(const column *self, int64_t z, int64_t y)
{
    const work *all = self->work;
    return self->ring + (size_t)(z % all->ring_slices * all->extent[1] + y) * all->pitch;
}

static void filter_slice(const column *self, int64_t z)
{
    const work *all = self->work;
    int64_t radius = all->pass.radius[1], lowest = in_input(&all->pass, 1, self->first[1] - radius);
    for (int64_t y = 0, next = lowest; y < self->count[1]; y++) {
        for (; next <= in_input(&all->pass, 1, self->first[1] + y + radius); next++)
            filter_along_x(self, next, z, self->rows + (size_t)(next - lowest) * all->pitch);
        for (int64_t tap = 0; tap <= 2 * radius; tap++) {
            int64_t row = in_input(&all->pass, 1, self->first[1] + y + tap - radius) - lowest;
            self->pointers[tap] = self->rows + (size_t)row * all->pitch;
        }
        weighted_sum(all->sums.real, ring_row(self, z, y), self->pointers, all->taps[1],
                     2 * radius + 1, self->length);
    }
}

static void store_slice(const column *self, int64_t z)
{
    const work *all = self->work;
    const int64_t radius = all->pass.radius[2], *size = all->pass.output_size;
    for (int64_t tap = 0; tap <= 2 * radius; tap++)
        self->pointers[tap] = ring_row(self, in_input(&all->pass, 2, z + tap - radius), 0);
    for (int64_t y = 0; y < self->count[1]; y++) {
        weighted_sum(all->sums.real, self->line, self->pointers, all->taps[2], 2 * radius + 1,
                     self->length);
        finish_sums(all->sums.real, self->line, self->length, all->sums.finish, all->sums.operand);
        int64_t row = (self->first[3] * size[2] + z) * size[1] + self->first[1] + y;
        vxg_store(all->out, (row * size[0] + self->first[0]) * all->pass.components, self->length,
                  all->sums.real, self->line);
        for (int64_t tap = 0; tap <= 2 * radius; tap++)
            self->pointers[tap] = (const char *)self->pointers[tap] + all->pitch;
    }
}

static void filter_column(void *data, int64_t task, void *scratch)
{
    const work *all = data;
    column self = {.work = all, .pointers = scratch, .line = (char *)scratch + all->pointer_bytes};
    self.rows = self.line + all->line_bytes;
    self.ring = self.rows + all->row_bytes;
    for (int axis = 0; axis < 3; task /= all->columns[axis++]) {
        self.first[axis] = task % all->columns[axis] * all->extent[axis];
        self.count[axis] =
            smaller(all->extent[axis], all->pass.output_size[axis] - self.first[axis]);
    }
    self.first[3] = task;
    self.length = self.count[0] * all->pass.components;

    int64_t radius = all->pass.radius[2], next = in_input(&all->pass, 2, self.first[2] - radius);
    for (int64_t z = self.first[2]; z < self.first[2] + self.count[2]; z++) {
        for (; next <= in_input(&all->pass, 2, z + radius); next++)
            filter_slice(&self, next);
        store_slice(&self, z);
    }
}

static vxg_status run_pass(vxg_job *job, work *self)
{
    const int64_t *radius = self->pass.radius, *size = self->pass.output_size;
    int64_t tasks = size[3];
    self->extent[0] = parts(SAMPLES_IN_A_ROW, self->pass.components);
    self->extent[1] = larger(ROWS_IN_A_COLUMN, 6 * radius[1]);
    for (int axis = 0; axis < 3; axis++) {
        if (axis == 2)
            self->extent[2] = larger(parts(size[2], parts(ENOUGH_TASKS, tasks)), 32 * radius[2]);
        self->extent[axis] = smaller(self->extent[axis], size[axis]);
        self->columns[axis] = parts(size[axis], self->extent[axis]);
        tasks *= self->columns[axis];
    }
    size_t voxel = (size_t)self->pass.components * vxg_type_size(self->sums.real);
    int64_t rows = smaller(self->extent[1] + 2 * radius[1], self->pass.input_size[1]);
    self->ring_slices = smaller(2 * radius[2] + 1, self->pass.input_size[2]);
    /* An odd number of cache lines keeps the rows of a sum out of each other's cache sets. */
    self->pitch = aligned_bytes(self->extent[0], voxel) | CACHE_LINE_BYTES;
    self->line_bytes = aligned_bytes(self->extent[0] + 2 * radius[0], voxel);
    self->row_bytes = (size_t)rows * self->pitch;
    self->pointer_bytes =
        aligned_bytes(2 * larger(radius[0], larger(radius[1], radius[2])) + 1, sizeof(void *));
    size_t ring_bytes = (size_t)(self->ring_slices * self->extent[1]) * self->pitch;
    return vxg_job_parallel(job, tasks,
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
