#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "job/traversal.h"
#include "kernels/stencil.cu.h"
#include "kernels/stencil_grid.h"

#include <string.h>

/* ---- On the host: the rows around a stretch of output are loaded side by side. ---- */

enum { STRETCH = 512, VOXELS_IN_A_TASK = 1 << 15, MOST_ROWS = 9 * 9 * 9 };

typedef struct stencil_work {
    const vxg_view *in;
    const lease *out;
    const int *radius;
    int64_t strides[VXG_AXES], centre; /* in the scratch, in samples */
    int row_count;
    const int *rows[MOST_ROWS]; /* the offset of one step that reads each row */
    int64_t stretches_in_a_row, stretches, stretches_in_a_task;
} stencil_work;

static void list_rows(stencil_work *self)
{
    const program *run = self->out->fused.program;
    for (int which = 0; which < run->steps.count; which++) {
        const instruction *is = &run->steps.items[which].is;
        bool is_new = is->code == OP_GIVEN;
        for (int row = 0; is_new && row < self->row_count; row++)
            is_new = memcmp(self->rows[row] + 1, is->offset + 1, 3 * sizeof(int)) != 0;
        if (is_new)
            self->rows[self->row_count++] = is->offset;
    }
}

static void compute_stretch(const stencil_work *self, int64_t stretch, char *scratch)
{
    const vxg_region *region = &self->out->view.region;
    int64_t size = (int64_t)vxg_type_size(self->in->type);
    int64_t x = stretch % self->stretches_in_a_row * STRETCH,
            row = stretch / self->stretches_in_a_row;
    int64_t count = min_i64(STRETCH, region->size[0] - x), first = row * region->size[0] + x;
    given_values given = {.samples = scratch + self->centre * size,
                          .index = {region->index[0] + x}};
    memcpy(given.strides, self->strides, sizeof given.strides);
    for (int axis = 1; axis < VXG_AXES; row /= region->size[axis++])
        given.index[axis] = region->index[axis] + row % region->size[axis];

    for (int which = 0; which < self->row_count; which++) {
        int64_t index[VXG_AXES], offset = self->centre;
        for (int axis = 0; axis < VXG_AXES; axis++) {
            int move = axis ? self->rows[which][axis] : -self->radius[0];
            index[axis] = given.index[axis] + move;
            offset += move * self->strides[axis];
        }
        vxg_load_row(self->in, index, count + 2 * (int64_t)self->radius[0], self->in->type,
                     scratch + offset * size);
    }
    const item_layout *result = &self->out->fused.program->result;
    size_t offset = (size_t)(first * result->components) * vxg_type_size(result->type);
    interpret(&self->out->fused, first, count, &given, (char *)self->out->memory + offset);
}

static void compute_stretches(void *data, int64_t task, void *scratch)
{
    const stencil_work *self = data;
    int64_t first = task * self->stretches_in_a_task;
    for (int64_t i = first; i < min_i64(first + self->stretches_in_a_task, self->stretches); i++)
        compute_stretch(self, i, scratch);
}

static vxg_status run_on_host(vxg_job *job, const vxg_view *in, const lease *out)
{
    const vxg_region *region = &out->view.region;
    stencil_work self = {.in = in, .out = out, .radius = job->filter->traits.radius};
    int64_t length = min_i64(STRETCH, region->size[0]), samples = in->info->components;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        self.strides[axis] = samples;
        self.centre += self.radius[axis] * samples;
        samples *= 2 * (int64_t)self.radius[axis] + (axis ? 1 : divide_up(length, 16) * 16);
    }
    list_rows(&self);
    self.stretches_in_a_row = divide_up(region->size[0], STRETCH);
    self.stretches = region_voxels(region) / region->size[0] * self.stretches_in_a_row;
    self.stretches_in_a_task = VOXELS_IN_A_TASK / length;
    return vxg_job_parallel(job, divide_up(self.stretches, self.stretches_in_a_task),
                            (size_t)samples * vxg_type_size(in->type), compute_stretches, &self);
}

/* ---- On the device ---- */

enum { THREADS_IN_A_BLOCK = 256, WARP = 32 };

static bool wastes_threads(int64_t needed, int in_a_block)
{
    return divide_up(needed, in_a_block) * in_a_block > needed + needed / 8;
}

static int64_t voxels_along_x(const vxg_view *in, const stencil_grid *grid, const program *run)
{
    if (in->info->components > 4 || run->result.components > 4 || run->steps.count > 256)
        return 1;
    int64_t width = vxg_type_size(in->type) == 8 ? 2 : 4;
    while ((grid->input_size[0] | grid->output_size[0] | grid->shift[0]) % width != 0)
        width /= 2;
    return width;
}

static vxg_status run_on_device(vxg_job *job, const vxg_view *in, const lease *out)
{
    const program *run = out->fused.program;
    const vxg_region *region = &out->view.region;
    int dimension = in->info->dimension, march = dimension > 2 ? 2 : 1;
    stencil_grid grid;
    bool is_large = max_i64(in->samples, out->view.samples) > INT32_MAX / 2;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        grid.input_size[axis] = in->region.size[axis];
        grid.output_size[axis] = region->size[axis];
        grid.shift[axis] = region->index[axis] - in->region.index[axis];
        grid.index[axis] = region->index[axis];
        is_large |= in->info->size[axis] > INT32_MAX / 2;
    }
    int64_t width = voxels_along_x(in, &grid, run);
    int64_t depth = dimension == 1 || run->steps.count > 128 ? 1 : width == 1 ? 8 : 4;
    int threads[3] = {dimension == 1 ? THREADS_IN_A_BLOCK : THREADS_IN_A_BLOCK / 2, 1, 1};
    while (dimension > 1 && threads[0] > WARP &&
           wastes_threads(region->size[0] / width, threads[0]))
        threads[0] /= 2;
    threads[1] = THREADS_IN_A_BLOCK / threads[0];
    int64_t blocks[3] = {1, 1, 1};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t covered = (axis < 2 ? threads[axis] : 1) * (axis == 0 ? width : 1);
        grid.tiles[axis] = divide_up(region->size[axis], covered * (axis == march ? depth : 1));
        blocks[0] *= grid.tiles[axis];
    }

    vxg_kernel *kernel = vxg_job_kernel(job, stencil_cu, "stencil");
    vxg_define(kernel, "DIMENSION", dimension);
    vxg_define(kernel, "COMPONENTS", in->info->components);
    vxg_define(kernel, "WIDTH", width);
    vxg_define(kernel, "DEPTH", depth);
    vxg_define(kernel, "MARCH", march);
    vxg_define_type(kernel, "coordinate", is_large ? VXG_I64 : VXG_I32);
    vxg_pass_input(kernel, in);
    vxg_pass_output(kernel, &out->view);
    vxg_pass_struct(kernel, &grid, sizeof grid);
    return vxg_launch(kernel, blocks, threads, 0);
}

vxg_status run_stencil(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const lease *out = (const lease *)vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    return job->side == ON_HOST ? run_on_host(job, in, out) : run_on_device(job, in, out);
}
