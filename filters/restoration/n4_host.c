#include "n4.h"

#include <string.h>

/* A task goes through one segment of so many columns, which stay in the first cache. */
enum { WIDTH = 512 };
/* The fractions of a task's voxels fit the lower half of a cell, and the upper half counts. */
enum { COUNTED_IN_A_TASK = 1 << 16, COPIES = 4 };

typedef struct pass {
    const lattice_columns *columns;
    const vxg_view *voxels;
    const float *mapping, *slices;
    void *results;
    int64_t bins;
} pass;

typedef struct segment {
    int64_t number, column, first, end;
    int width;
} segment;

static int64_t tasks_over(const lattice_columns *columns)
{
    return parts(columns->count, WIDTH) * columns->segments;
}

static segment segment_of(const lattice_columns *columns, int64_t task)
{
    const int64_t *bounds = columns->bounds->read, chunks = parts(columns->count, WIDTH);
    const int64_t number = task / chunks, column = task % chunks * WIDTH;
    return (segment){number, column, bounds[number], bounds[number + 1],
                     (int)smaller(WIDTH, columns->count - column)};
}

/* The next slice lies on another page, which the processor does not fetch by itself. */
static inline void fetch_next_slice(const float *row, const segment *own, int64_t slice,
                                    int64_t columns)
{
    for (int x = 0; slice + 1 < own->end && x < own->width; x += CACHE_LINE_BYTES / sizeof *row)
        __builtin_prefetch(row + columns + x);
}

VXG_VECTORIZED static void project_segment(void *data, int64_t task, void *scratch)
{
    const pass *self = data;
    const segment own = segment_of(self->columns, task);
    const int64_t columns = self->columns->count, taps = self->columns->taps;
    const n4_bins range = *(const n4_bins *)self->mapping;
    const float *table = self->mapping + N4_RESIDUALS, *weights = self->columns->weights->read;
    float *residuals = scratch, *sums = residuals + WIDTH;
    memset(sums, 0, taps * WIDTH * sizeof *sums);
    for (int64_t slice = own.first; slice < own.end; slice++) {
        const float *row = (const float *)self->voxels->read + slice * columns + own.column;
        fetch_next_slice(row, &own, slice, columns);
#pragma omp simd
        for (int x = 0; x < own.width; x++)
            residuals[x] = n4_residual(row[x], range, table);
        for (int64_t k = 0; k < taps; k++) {
            const float weight = weights[slice * taps + k];
#pragma omp simd
            for (int x = 0; x < own.width; x++)
                sums[k * WIDTH + x] += weight * residuals[x];
        }
    }
    for (int64_t k = 0; k < taps; k++)
        memcpy((float *)self->results + (own.number * taps + k) * columns + own.column,
               sums + k * WIDTH, own.width * sizeof *sums);
}

static void project(vxg_job *job, const lattice_columns *columns, const vxg_view *voxels,
                    const vxg_view *mapping, const vxg_view *sums)
{
    vxg_job_parallel(job, tasks_over(columns), (1 + columns->taps) * WIDTH * sizeof(float),
                     project_segment,
                     &(pass){columns, voxels, mapping->read, .results = sums->write});
}

static void advance(vxg_job *job, const vxg_view *steps, const vxg_view *denominators,
                    const vxg_view *controls)
{
    (void)job;
    float *step = steps->write, *control = controls->write;
    for (int64_t i = 0; i < controls->samples; i++)
        control[i] += step[i] = n4_step(step[i], ((const float *)denominators->read)[i]);
}

VXG_VECTORIZED static void correct_segment(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const pass *self = data;
    const segment own = segment_of(self->columns, task);
    const int64_t columns = self->columns->count, taps = self->columns->taps;
    const float *weights = self->columns->weights->read;
    float counts[WIDTH] = {0}, changes[WIDTH] = {0}, squares[WIDTH] = {0};
    float lowest[WIDTH], highest[WIDTH];
    for (int x = 0; x < WIDTH; x++)
        lowest[x] = INFINITY, highest[x] = -INFINITY;
    for (int64_t slice = own.first; slice < own.end; slice++) {
        float *row = (float *)self->voxels->write + slice * columns + own.column;
        float steps[WIDTH] = {0};
        fetch_next_slice(row, &own, slice, columns);
        for (int64_t k = 0; self->slices && k < taps; k++) {
            const float weight = weights[slice * taps + k];
            const float *controls =
                self->slices + (own.number / self->columns->per_span + k) * columns + own.column;
#pragma omp simd
            for (int x = 0; x < own.width; x++)
                steps[x] += weight * controls[x];
        }
#pragma omp simd
        for (int x = 0; x < own.width; x++) {
            const float value = row[x] - steps[x], factor = exp(-steps[x]);
            const float change = value == value ? factor - 1 : 0;
            row[x] = value;
            counts[x] += value == value ? 1.0F : 0.0F;
            changes[x] += change;
            squares[x] += change * change;
            lowest[x] = value < lowest[x] ? value : lowest[x];
            highest[x] = value > highest[x] ? value : highest[x];
        }
    }
    n4_totals all = {.lowest = INFINITY, .highest = -INFINITY};
    for (int x = 0; x < own.width; x++)
        all = n4_merge(all, (n4_totals){counts[x], changes[x], squares[x], lowest[x], highest[x]});
    ((n4_totals *)self->results)[task] = all;
}

static const vxg_view *correct(vxg_job *job, const lattice_columns *columns, const vxg_view *voxels,
                               const vxg_view *slices)
{
    const vxg_view *totals = vxg_job_scratch(job, VXG_F64, N4_TOTALS * tasks_over(columns));
    if (totals)
        vxg_job_parallel(job, tasks_over(columns), 0, correct_segment,
                         &(pass){columns, voxels, .slices = slices ? slices->read : NULL,
                                 .results = totals->write});
    return totals;
}

/* Neighbouring voxels fall into one bin, and would each wait for the one before. So a bin has
 * several cells. A further bin takes the voxels that have no part. */
VXG_VECTORIZED static void count_bins(void *data, int64_t task, void *scratch)
{
    const pass *self = data;
    const int bins = (int)self->bins;
    const n4_bins range = *(const n4_bins *)self->mapping;
    const int64_t end = smaller((task + 1) * COUNTED_IN_A_TASK, self->voxels->samples);
    uint64_t *cells = memset(scratch, 0, (self->bins + 1) * COPIES * sizeof *cells);
    for (int64_t first = task * COUNTED_IN_A_TASK; first < end; first += WIDTH) {
        const float *row = (const float *)self->voxels->read + first;
        const int width = (int)smaller(WIDTH, end - first);
        uint32_t places[WIDTH];
        uint64_t terms[WIDTH];
#pragma omp simd
        for (int x = 0; x < width; x++) {
            const int position = (int)(n4_position(row[x], range) * N4_ONE);
            const int bin = row[x] == row[x] ? position >> N4_FRACTION_BITS : bins;
            places[x] = bin * COPIES + (x & (COPIES - 1));
            terms[x] = ((uint64_t)1 << 32) + (position & (N4_ONE - 1));
        }
#pragma GCC unroll 4
        for (int x = 0; x < width; x++)
            cells[places[x]] += terms[x];
    }
    uint64_t carried = 0;
    for (int64_t bin = 0; bin < bins; bin++) {
        uint64_t sum = 0;
        for (int copy = 0; copy < COPIES; copy++)
            sum += cells[bin * COPIES + copy];
        __atomic_fetch_add((uint64_t *)self->results + bin,
                           (sum >> 32) * N4_ONE - (uint32_t)sum + carried, __ATOMIC_RELAXED);
        carried = (uint32_t)sum;
    }
}

VXG_VECTORIZED __attribute__((flatten)) static void
run_stages(const n4_settings *settings, const int64_t *histogram, double *work, float *mapping)
{
    for (int stage = 0; stage < N4_STAGES; stage++)
        for (int item = 0; item < settings->padded; item++)
            n4_sharpen(stage, item, settings, histogram, work, mapping);
}

static void sharpen(vxg_job *job, const n4_settings *settings, const vxg_view *voxels,
                    const vxg_view *totals, const vxg_view *mapping, const vxg_view *measurements)
{
    const vxg_view *histogram = vxg_job_scratch(job, VXG_I64, settings->bins);
    const vxg_view *work = vxg_job_scratch(job, VXG_F64, N4_PERIODS_OF_WORK * settings->padded);
    if (!histogram || !work)
        return;
    const n4_totals *part = totals->read;
    n4_totals all = part[0];
    for (int64_t i = 1; i < totals->samples / N4_TOTALS; i++)
        all = n4_merge(all, part[i]);
    n4_conclude(all, settings, mapping->write, measurements->write);
    memset(histogram->write, 0, settings->bins * sizeof(int64_t));
    pass counting = {.voxels = voxels,
                     .mapping = mapping->write,
                     .results = histogram->write,
                     .bins = settings->bins};
    vxg_job_parallel(job, parts(voxels->samples, COUNTED_IN_A_TASK),
                     (settings->bins + 1) * COPIES * sizeof(uint64_t), count_bins, &counting);
    run_stages(settings, histogram->read, work->write, mapping->write);
}

const n4_processor n4_on_host = {project, advance, correct, sharpen};
