/* RTK's TotalVariationDenoisingBPDQ. Approaches the y that minimises |y - f|^2 / 2 plus gamma times
 * the sum of |grad y|, by projected gradient steps on a dual field g, of which y = f - div g.
 * Computes in f32. */
#include "family.h"

#include "kernels/smoothing/total_variation.cu.h"
#include "kernels/smoothing/total_variation.h"

#include <math.h>
#include <string.h>

enum { CHUNK = 2048, CHUNKS_IN_A_TASK = 16, MARCH = 4 };

static int64_t iterations_of(vxg_job *job)
{
    return vxg_job_integer(job, "number_of_iterations");
}

/* RTK's first step goes the wrong way, and is too long by 1 / spacing. The later ones undo it by
 * about the square of their number. It is kept, for RTK's results, only where they succeed. */
static double step_at(vxg_job *job, int64_t iteration, double finest)
{
    double count = (double)iterations_of(job);
    bool is_as_in_rtk = iteration == 0 && count > 1 && finest * count * count >= 4;
    return is_as_in_rtk ? -finest : finest * finest;
}

static dual_grid grid_for(vxg_job *job, int64_t iteration)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int64_t is_processed[VXG_AXES] = {0};
    vxg_job_integers(job, "dimensions_processed", info->dimension, is_processed);
    double finest = info->spacing[0], share = 0.9, gamma = vxg_job_real(job, "gamma");
    for (int axis = 0; axis < VXG_AXES; axis++) {
        finest = is_processed[axis] ? fmin(finest, info->spacing[axis]) : finest;
        share /= is_processed[axis] ? 2 : 1;
    }
    /* The field's vectors are about as long as gamma. In this unit their squares fit f32. */
    double unit = gamma > 0x1p32 ? 0x1p64 : gamma > 0 && gamma < 0x1p-32 ? 0x1p-64 : 1;
    double step = share * step_at(job, iteration, finest);
    dual_grid grid = {.voxels = 1, .gamma = (float)(gamma / unit)};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        double rate = is_processed[axis] ? 1 / info->spacing[axis] : 0;
        grid.size[axis] = info->size[axis];
        grid.stride[axis] = grid.voxels;
        grid.voxels *= info->size[axis];
        grid.rate[axis] = (float)(rate * unit);
        grid.step[axis] = (float)(step * rate / unit);
    }
    return grid;
}

/* ---- On the host, the output holds the estimate, and the field changes in place ---- */

typedef struct denoising {
    dual_grid grid;
    int axes;
    const vxg_view *image;
    float *estimate, *dual;
    bool has_field;
} denoising;

/* Part of a row. */
typedef struct chunk {
    int64_t offset, count, index[VXG_AXES];
} chunk;

static int64_t chunk_count(const dual_grid *grid)
{
    return parts(grid->size[0], CHUNK) * (grid->voxels / grid->size[0]);
}

static bool find_chunk(const denoising *self, int64_t number, chunk *found)
{
    int64_t width = self->grid.size[0], in_a_row = parts(width, CHUNK);
    found->offset = number / in_a_row * width + number % in_a_row * CHUNK;
    vxg_index(self->image, found->offset, found->index);
    found->count = smaller(CHUNK, width - found->index[0]);
    return found->offset < self->grid.voxels;
}

#define EACH_VOXEL _Pragma("omp simd") for (int64_t i = 0; i < count; i++)

VXG_VECTORIZED static void add_scaled(float *restrict sums, const float *values, float factor,
                                      int64_t count)
{
    EACH_VOXEL sums[i] += values[i] * factor;
}

VXG_VECTORIZED static void subtract_differences(float *restrict sums, const float *higher,
                                                const float *lower, float factor, int64_t count)
{
    EACH_VOXEL sums[i] -= (higher[i] - lower[i]) * factor;
}

static void update_estimate(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const denoising *self = data;
    chunk at;
    for (int i = 0; i < CHUNKS_IN_A_TASK; i++) {
        if (!find_chunk(self, task * CHUNKS_IN_A_TASK + i, &at))
            return;
        float *values = self->estimate + at.offset;
        vxg_load(self->image, at.offset, at.count, VXG_F32, values);
        for (int axis = 0; axis < self->axes; axis++) {
            float *field = self->dual + axis * self->grid.voxels + at.offset;
            if (!self->has_field) {
                memset(field, 0, (size_t)at.count * sizeof *field);
                continue;
            }
            int64_t on_face = at.index[axis] > 0 ? 0 : axis == 0 ? 1 : at.count;
            add_scaled(values, field, -self->grid.rate[axis], on_face);
            if (on_face < at.count)
                subtract_differences(values + on_face, field + on_face,
                                     field + on_face - self->grid.stride[axis],
                                     self->grid.rate[axis], at.count - on_face);
        }
    }
}

VXG_VECTORIZED static void shrink(const denoising *self, const chunk *at, float *restrict factors)
{
    float *field = self->dual + at->offset, gamma = self->grid.gamma;
    const int64_t count = at->count, voxels = self->grid.voxels;
    memset(factors, 0, (size_t)count * sizeof *factors);
    for (int axis = 0; axis < self->axes; axis++)
        EACH_VOXEL factors[i] += field[axis * voxels + i] * field[axis * voxels + i];
    EACH_VOXEL factors[i] = shrinkage(factors[i], gamma);
    for (int axis = 0; axis < self->axes; axis++)
        EACH_VOXEL field[axis * voxels + i] *= factors[i];
}

static void update_field(void *data, int64_t task, void *scratch)
{
    const denoising *self = data;
    const dual_grid *grid = &self->grid;
    chunk at;
    for (int i = 0; i < CHUNKS_IN_A_TASK; i++) {
        if (!find_chunk(self, task * CHUNKS_IN_A_TASK + i, &at))
            return;
        const float *values = self->estimate + at.offset;
        for (int axis = 0; axis < self->axes; axis++) {
            int64_t beyond = grid->size[axis] - 1 - at.index[axis];
            if (beyond > 0)
                subtract_differences(self->dual + axis * grid->voxels + at.offset,
                                     values + grid->stride[axis], values, grid->step[axis],
                                     axis == 0 ? smaller(at.count, beyond) : at.count);
        }
        shrink(self, &at, scratch);
    }
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_F32);
    int axes = vxg_job_input_info(job, 0)->dimension;
    const vxg_view *dual = in ? vxg_job_scratch(job, VXG_F32, axes * in->samples) : NULL;
    if (!out || !dual)
        return vxg_job_status(job);
    denoising work = {grid_for(job, 0), axes, in, out->write, dual->write, false};
    int64_t tasks = parts(chunk_count(&work.grid), CHUNKS_IN_A_TASK), count = iterations_of(job);
    vxg_job_stage(job, 0, 0);
    vxg_status status = vxg_job_parallel(job, tasks, 0, update_estimate, &work);
    work.has_field = true;
    for (int64_t iteration = 0; iteration < count && status == VXG_OK; iteration++) {
        work.grid = grid_for(job, iteration);
        vxg_job_stage(job, (double)iteration / (double)count,
                      (double)(iteration + 1) / (double)count);
        vxg_job_parallel(job, tasks, CHUNK * sizeof(float), update_field, &work);
        status = vxg_job_parallel(job, tasks, 0, update_estimate, &work);
    }
    return status;
}

/* ---- On the device, two fields take turns ---- */

/* Padding the field's rows lets a thread take four voxels, whatever the image's width. */
static dual_grid padded_grid_for(vxg_job *job, int64_t iteration)
{
    enum { SHORTEST_PADDED_ROW = 12 };
    dual_grid grid = grid_for(job, iteration);
    bool is_plain = grid.size[0] < SHORTEST_PADDED_ROW || vxg_job_wants_general(job);
    grid.voxels = is_plain ? grid.size[0] : parts(grid.size[0], 4) * 4;
    for (int axis = 1; axis < VXG_AXES; grid.voxels *= grid.size[axis++])
        grid.stride[axis] = grid.voxels;
    return grid;
}

static vxg_status launch(vxg_job *job, vxg_kernel *kernel, const dual_grid *grid, bool is_first,
                         int march)
{
    int width = grid->stride[1] % 4 == 0 && !vxg_job_wants_general(job) ? 4 : 1,
        rows = grid->size[1] > 1 ? 8 : 1;
    int threads[3] = {256 / rows, rows};
    int64_t blocks[3] = {parts(grid->size[0], (int64_t)threads[0] * width) *
                         parts(grid->size[1], rows) * parts(grid->size[2], march) * grid->size[3]};
    vxg_define(kernel, "AXES", vxg_job_input_info(job, 0)->dimension);
    vxg_define(kernel, "WIDTH", width);
    vxg_define(kernel, "IS_PADDED", grid->stride[1] > grid->size[0]);
    vxg_define(kernel, "IS_FIRST", is_first);
    vxg_pass_struct(kernel, grid, sizeof *grid);
    vxg_pass_integer(kernel, march);
    return vxg_launch(kernel, blocks, threads, 0);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_F32);
    if (!in || !out)
        return vxg_job_status(job);
    int axes = in->info->dimension;
    int64_t count = iterations_of(job);
    dual_grid grid = padded_grid_for(job, 0);
    const vxg_view *duals[2] = {vxg_job_scratch(job, VXG_F32, axes * grid.voxels),
                                vxg_job_scratch(job, VXG_F32, axes * grid.voxels)};
    for (int64_t iteration = 0; iteration < count; iteration++) {
        if (vxg_job_progress(job, (double)iteration / (double)count) != VXG_OK)
            return vxg_job_status(job);
        grid = padded_grid_for(job, iteration);
        vxg_kernel *kernel = vxg_job_kernel(job, total_variation_cu, "iterate");
        vxg_pass_input(kernel, in);
        vxg_pass_view(kernel, duals[iteration % 2]);
        vxg_pass_view(kernel, duals[(iteration + 1) % 2]);
        launch(job, kernel, &grid, iteration == 0, MARCH);
    }
    vxg_kernel *kernel = vxg_job_kernel(job, total_variation_cu, "finish");
    vxg_pass_input(kernel, in);
    vxg_pass_view(kernel, duals[count % 2]);
    vxg_pass_output(kernel, out);
    return launch(job, kernel, &grid, false, 1);
}

const vxg_filter_type total_variation_denoising_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "total_variation_denoising",
    .help = "Smooths noise and keeps edges, by lowering the total variation.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"gamma", VXG_REAL, 0, "1", "[0, inf)", .help = "The weight of the total variation."},
        {"number_of_iterations", VXG_INTEGER, 0, "1", "[1, inf)",
         .help = "More of them come closer to the minimum; 5 to 10 are usual."},
        {"dimensions_processed", VXG_BOOLEAN, VXG_PER_AXIS, "1",
         .help = "The axes along which to smooth."}),
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .example = "gamma=3 number_of_iterations=4 dimensions_processed=1",
    .tolerance = 1e-5,
};
