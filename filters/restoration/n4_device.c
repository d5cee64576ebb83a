#include "n4.h"

#include "kernels/restoration/n4.cu.h"

/* A block of the histogram takes at most 2^15 voxels, whose weights then fit 32 bits. */
enum { THREADS = 256, VOXELS_IN_A_ROUND = 8 * THREADS, MOST_ROUNDS = 16, USUAL_BLOCKS = 512 };
enum { WARP = 32, SHARED_CELLS = 8192, SHARPENING_THREADS = 512 };

/* Only the passes over segments depend on the taps. */
static vxg_kernel *begin(vxg_job *job, const char *name, int64_t taps)
{
    vxg_kernel *kernel = vxg_job_kernel(job, n4_cu, name);
    vxg_define(kernel, "THREADS", THREADS);
    vxg_define(kernel, "TAPS", taps);
    return kernel;
}

static void launch(vxg_kernel *kernel, int64_t blocks, int threads, size_t shared_bytes)
{
    vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){threads}, shared_bytes);
}

static int64_t blocks_over(const lattice_columns *columns)
{
    return parts(columns->count, THREADS) * columns->segments;
}

static void pass_columns(vxg_kernel *kernel, const lattice_columns *columns)
{
    vxg_pass_view(kernel, columns->bounds);
    vxg_pass_view(kernel, columns->weights);
    vxg_pass_integer(kernel, columns->count);
}

static void project(vxg_job *job, const lattice_columns *columns, const vxg_view *voxels,
                    const vxg_view *mapping, const vxg_view *sums)
{
    vxg_kernel *kernel = begin(job, "project", columns->taps);
    vxg_pass_view(kernel, voxels);
    vxg_pass_view(kernel, mapping);
    vxg_pass_view(kernel, sums);
    pass_columns(kernel, columns);
    launch(kernel, blocks_over(columns), THREADS, 0);
}

static void advance(vxg_job *job, const vxg_view *steps, const vxg_view *denominators,
                    const vxg_view *controls)
{
    vxg_kernel *kernel = begin(job, "advance", 1);
    vxg_pass_view(kernel, steps);
    vxg_pass_view(kernel, denominators);
    vxg_pass_view(kernel, controls);
    vxg_pass_integer(kernel, controls->samples);
    vxg_launch_over(kernel, controls->samples);
}

static const vxg_view *correct(vxg_job *job, const lattice_columns *columns, const vxg_view *voxels,
                               const vxg_view *slices)
{
    const vxg_view *totals = vxg_job_scratch(job, VXG_F64, N4_TOTALS * blocks_over(columns));
    vxg_kernel *kernel = begin(job, "correct", columns->taps);
    vxg_pass_view(kernel, voxels);
    vxg_pass_view(kernel, slices ? slices : voxels);
    vxg_pass_integer(kernel, slices != NULL);
    vxg_pass_view(kernel, totals);
    pass_columns(kernel, columns);
    vxg_pass_integer(kernel, columns->per_span);
    launch(kernel, blocks_over(columns), THREADS, 0);
    return totals;
}

static void count_bins(vxg_job *job, int64_t bins, const vxg_view *voxels, const vxg_view *mapping,
                       const vxg_view *histogram)
{
    const int64_t rounds =
        clamped(voxels->samples / VOXELS_IN_A_ROUND / USUAL_BLOCKS, 1, MOST_ROUNDS);
    int64_t copies = WARP;
    while (copies > 1 && copies * (bins + 1) > SHARED_CELLS)
        copies /= 2;
    vxg_kernel *kernel = begin(job, "count_bins", 1);
    vxg_pass_view(kernel, voxels);
    vxg_pass_integer(kernel, voxels->samples);
    vxg_pass_integer(kernel, rounds);
    vxg_pass_view(kernel, mapping);
    vxg_pass_view(kernel, histogram);
    vxg_pass_integer(kernel, bins);
    vxg_pass_integer(kernel, copies);
    launch(kernel, parts(voxels->samples, rounds * VOXELS_IN_A_ROUND), THREADS,
           copies * (bins + 1) * sizeof(uint32_t));
}

static void sharpen(vxg_job *job, const n4_settings *settings, const vxg_view *voxels,
                    const vxg_view *totals, const vxg_view *mapping, const vxg_view *measurements)
{
    const vxg_view *histogram = vxg_job_scratch(job, VXG_I64, settings->bins + 1);
    const vxg_view *work = vxg_job_scratch(job, VXG_F64, N4_PERIODS_OF_WORK * settings->padded);
    vxg_kernel *kernel = begin(job, "conclude", 1);
    vxg_pass_view(kernel, totals);
    vxg_pass_integer(kernel, totals->samples / N4_TOTALS);
    vxg_pass_view(kernel, mapping);
    vxg_pass_view(kernel, measurements);
    vxg_pass_view(kernel, histogram);
    vxg_pass_struct(kernel, settings, sizeof *settings);
    launch(kernel, 1, THREADS, 0);

    count_bins(job, settings->bins, voxels, mapping, histogram);

    kernel = begin(job, "sharpen", 1);
    vxg_pass_view(kernel, histogram);
    vxg_pass_view(kernel, work);
    vxg_pass_view(kernel, mapping);
    vxg_pass_struct(kernel, settings, sizeof *settings);
    launch(kernel, 1, SHARPENING_THREADS, 0);
}

const n4_processor n4_on_device = {project, advance, correct, sharpen};
