#include "core/convert.h"
#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "job/traversal.h"
#include "kernels/runtime/stencil.cu.h"
#include "kernels/runtime/stencil_grid.h"

/* ---- On the host: a task marches through a brick, with the rows that it has read in a ring. ----
 */

enum { CHUNK_BYTES = 4096, ROWS_IN_A_BRICK = 32, FEWEST_SLICES = 8, BRICKS_FOR_A_THREAD = 8 };

typedef struct stencil_work {
    const vxg_view *in;
    const lease *out;
    const int *radius;
    int row_count;
    const int *rows[GIVEN_ROWS];               /* the offset of one step that reads each row */
    int64_t brick[VXG_AXES], bricks[VXG_AXES]; /* its size, and how many lie along each axis */
    int64_t ring[VXG_AXES];                    /* its size: bytes along x, and then rows */
    int64_t voxel;                             /* in bytes */
} stencil_work;

static void list_rows(stencil_work *self)
{
    const program *run = self->out->fused.program;
    for (int which = 0; which < run->steps.count; which++) {
        const instruction *is = &run->steps.items[which].is;
        bool is_new = is->code == OP_GIVEN;
        for (int row = 0; is_new && row < self->row_count; row++)
            is_new = given_row(self->rows[row]) != given_row(is->offset);
        if (is_new)
            self->rows[self->row_count++] = is->offset;
    }
}

static void compute_slice(const stencil_work *self, const vxg_region *brick, int64_t z, char *ring)
{
    const int *radius = self->radius;
    const int64_t *size = self->ring, *first = brick->index;
    const void *rows[GIVEN_ROWS], **centre = rows + GIVEN_ROWS / 2;
    for (int which = 0; which < self->row_count; which++) {
        const int *offset = self->rows[which];
        int64_t slice = (offset[3] + radius[3]) * size[2] + (z + offset[2] + radius[2]) % size[2];
        centre[given_row(offset)] =
            ring + (slice * size[1] + offset[1] + radius[1]) * size[0] + radius[0] * self->voxel;
    }
    given_values given = {
        centre, self->in->info->components, {first[0], 0, first[2] + z, first[3]}};

    /* Each row of the newest slice is loaded just before its first use, so that reading and
     * computing overlap. */
    char *newest = ring + (z + 2 * radius[2]) % size[2] * size[1] * size[0];
    for (int64_t y = -2 * radius[1]; y < brick->size[1]; y++, newest += size[0]) {
        for (int64_t t = 0; t < size[3]; t++) {
            const int64_t index[VXG_AXES] = {first[0] - radius[0], first[1] + y + radius[1],
                                             first[2] + z + radius[2], first[3] + t - radius[3]};
            vxg_load_row(self->in, index, brick->size[0] + 2 * radius[0], self->in->type,
                         newest + t * size[2] * size[1] * size[0]);
        }
        if (y < 0 || z < 0)
            continue;
        given.index[1] = first[1] + y;
        const vxg_view *out = &self->out->view;
        compute_output(self->out, vxg_offset(out, given.index) / out->info->components,
                       brick->size[0], &given);
        for (int which = 0; which < self->row_count; which++) {
            const void **row = &centre[given_row(self->rows[which])];
            *row = (const char *)*row + size[0];
        }
    }
}

static void compute_brick(void *data, int64_t task, void *scratch)
{
    const stencil_work *self = data;
    vxg_region brick = self->out->view.region;
    for (int axis = 0; axis < VXG_AXES; task /= self->bricks[axis++]) {
        int64_t skipped = task % self->bricks[axis] * self->brick[axis];
        brick.index[axis] += skipped;
        brick.size[axis] = min_i64(self->brick[axis], brick.size[axis] - skipped);
    }
    for (int64_t z = -2 * self->radius[2]; z < brick.size[2]; z++)
        compute_slice(self, &brick, z, scratch);
}

static vxg_status run_on_host(vxg_job *job, const vxg_view *in, const lease *out)
{
    stencil_work self = {.in = in, .out = out, .radius = job->filter->expression.traits.radius};
    self.voxel = in->info->components * (int64_t)vxg_type_size(in->type);
    list_rows(&self);
    const int64_t *size = out->view.region.size;
    int64_t enough = BRICKS_FOR_A_THREAD * (int64_t)vxg_job_threads(job), tasks = 1, bytes = 1;
    int64_t wanted[VXG_AXES] = {divide_up(CHUNK_BYTES, self.voxel), ROWS_IN_A_BRICK, 0, 1};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (axis == 2)
            wanted[2] = max_i64(divide_up(size[2], divide_up(enough, tasks)), FEWEST_SLICES);
        self.brick[axis] = min_i64(wanted[axis], size[axis]);
        tasks *= self.bricks[axis] = divide_up(size[axis], self.brick[axis]);
        self.ring[axis] = 2 * self.radius[axis] + (axis < 2 ? self.brick[axis] : 1);
        if (axis == 0)
            self.ring[0] = (divide_up(self.ring[0] * self.voxel, CACHE_LINE) | 1) * CACHE_LINE;
        bytes *= self.ring[axis];
    }
    return vxg_job_parallel(job, tasks, (size_t)bytes, compute_brick, &self);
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

vxg_status launch_stencil(vxg_job *job, const vxg_view *in, const lease *out)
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
    int64_t width = vxg_job_wants_general(job) ? 1 : voxels_along_x(in, &grid, run);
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
    return job->side == ON_HOST ? run_on_host(job, in, out) : launch_stencil(job, in, out);
}
