// The passes of N4. Those over segments have a block for each THREADS columns of each segment.
#define N4_SUM(...) _Pragma("unroll 8")
#include "n4.h"

// So many loads of a thread are in flight together.
constexpr int ROUND = 8;

struct segment {
    int64_t number, column, first, end;
};

VXG_INLINE segment own_segment(const int64_t *bounds, int64_t columns)
{
    const unsigned blocks = (unsigned)((columns + THREADS - 1) / THREADS);
    const int64_t number = blockIdx.x / blocks;
    const int64_t column = (int64_t)(blockIdx.x % blocks) * THREADS + threadIdx.x;
    return {number, column, bounds[number], column < columns ? bounds[number + 1] : 0};
}

template <class Visit>
VXG_INLINE void for_each_slice(const float *voxels, const segment &own, int64_t columns,
                               Visit visit)
{
    for (int64_t slice = own.first; slice < own.end; slice += ROUND) {
        float values[ROUND];
#pragma unroll
        for (int i = 0; i < ROUND; i++)
            values[i] = slice + i < own.end ? voxels[(slice + i) * columns + own.column] : 0;
#pragma unroll
        for (int i = 0; i < ROUND; i++)
            if (slice + i < own.end)
                visit(slice + i, values[i]);
    }
}

// Thread 0 gets the result.
VXG_INLINE n4_totals merge_block(n4_totals own)
{
    __shared__ n4_totals all[THREADS];
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            all[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x < half)
            own = n4_merge(own, all[threadIdx.x + half]);
    }
    return own;
}

__global__ void project(const float *__restrict__ voxels, const float *__restrict__ mapping,
                        float *__restrict__ sums, const int64_t *__restrict__ bounds,
                        const float *__restrict__ weights, int64_t columns)
{
    const segment own = own_segment(bounds, columns);
    const n4_bins range = *(const n4_bins *)mapping;
    float sum[TAPS] = {};
    for_each_slice(voxels, own, columns, [&](int64_t slice, float value) {
        const float residual = n4_residual(value, range, mapping + N4_RESIDUALS);
        float taps[TAPS];
        vxg_read<TAPS, true>(weights + slice * TAPS, taps);
#pragma unroll
        for (int k = 0; k < TAPS; k++)
            sum[k] += taps[k] * residual;
    });
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        if (own.column < columns)
            sums[(own.number * TAPS + k) * columns + own.column] = sum[k];
}

__global__ void advance(float *steps, const float *denominators, float *controls, int64_t count)
{
    const int64_t i = vxg_thread();
    if (i < count)
        controls[i] += steps[i] = n4_step(steps[i], denominators[i]);
}

__global__ void correct(float *voxels, const float *__restrict__ slices, bool has_slices,
                        double *__restrict__ totals, const int64_t *__restrict__ bounds,
                        const float *__restrict__ weights, int64_t columns, int per_span)
{
    const segment own = own_segment(bounds, columns);
    float controls[TAPS] = {};
#pragma unroll
    for (int k = 0; k < TAPS; k++)
        if (has_slices && own.column < columns)
            controls[k] = slices[((int)own.number / per_span + k) * columns + own.column];
    float count = 0, changes = 0, squares = 0, lowest = INFINITY, highest = -INFINITY;
    for_each_slice(voxels, own, columns, [&](int64_t slice, float value) {
        float taps[TAPS], step = 0;
        vxg_read<TAPS, true>(weights + slice * TAPS, taps);
#pragma unroll
        for (int k = 0; k < TAPS; k++)
            step += taps[k] * controls[k];
        voxels[slice * columns + own.column] = value -= step;
        const float change = value == value ? expf(-step) - 1 : 0;
        count += value == value;
        changes += change;
        squares += change * change;
        lowest = fminf(lowest, value);
        highest = fmaxf(highest, value);
    });
    const n4_totals all = merge_block({count, changes, squares, lowest, highest});
    if (threadIdx.x == 0)
        ((n4_totals *)totals)[blockIdx.x] = all;
}

// One block. It also clears the histogram.
__global__ void conclude(const double *__restrict__ totals, int64_t count, float *mapping,
                         double *measurements, int64_t *histogram, const n4_settings &settings)
{
    n4_totals all = {0, 0, 0, INFINITY, -INFINITY};
#pragma unroll 4
    for (int64_t i = threadIdx.x; i < count; i += THREADS)
        all = n4_merge(all, ((const n4_totals *)totals)[i]);
    all = merge_block(all);
    if (threadIdx.x == 0)
        n4_conclude(all, &settings, mapping, measurements);
    for (int bin = threadIdx.x; bin <= settings.bins; bin += THREADS)
        histogram[bin] = 0;
}

// Neighbouring voxels fall into one bin, so each lane of a warp has its own copy, in its own bank.
__global__ void count_bins(const float *__restrict__ voxels, int64_t samples, int rounds,
                           const float *__restrict__ mapping, int64_t *histogram, int bins,
                           int copies)
{
    VXG_DYNAMIC_SHARED(unsigned, cells);
    for (int i = threadIdx.x; i < (bins + 1) * copies; i += THREADS)
        cells[i] = 0;
    __syncthreads();
    const n4_bins range = *(const n4_bins *)mapping;
    unsigned *own = cells + (threadIdx.x & (copies - 1));
    int64_t at = (int64_t)blockIdx.x * rounds * ROUND * THREADS + threadIdx.x;
    for (int round = 0; round < rounds && at < samples; round++) {
        float values[ROUND];
#pragma unroll
        for (int i = 0; i < ROUND; i++, at += THREADS)
            values[i] = at < samples ? voxels[at] : NAN;
#pragma unroll
        for (const float value : values)
            if (value == value) {
                const int position = (int)(n4_position(value, range) * N4_ONE);
                const int bin = position >> N4_FRACTION_BITS, fraction = position & (N4_ONE - 1);
                atomicAdd(own + bin * copies, (unsigned)(N4_ONE - fraction));
                atomicAdd(own + (bin + 1) * copies, (unsigned)fraction);
            }
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        unsigned sum = 0;
        for (int copy = 0; copy < copies; copy++)
            sum += cells[bin * copies + ((copy + bin) & (copies - 1))];
        if (sum)
            atomicAdd((unsigned long long *)histogram + bin, (unsigned long long)sum);
    }
}

// One block.
__global__ void sharpen(const int64_t *histogram, double *work, float *mapping,
                        const n4_settings &settings)
{
#pragma unroll
    for (int stage = 0; stage < N4_STAGES; stage++) {
        for (int item = threadIdx.x; item < settings.padded; item += blockDim.x)
            n4_sharpen(stage, item, &settings, histogram, work, mapping);
        __syncthreads();
    }
}
