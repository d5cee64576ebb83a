// Prefix sums and compaction. A block takes a span, and a thread a run in each of its tiles. The
// caller defines the type `number` of the terms, and `sum`, which is the same but may wrap. With
// COUNTS, a term is 1 for each sample that is not 0.
#include "scan.h"

#define VXG_MIN_BLOCKS (MOST_SPANS / 128) // so that a large card holds all spans at once

template <class T> VXG_INLINE sum term(T sample)
{
    return COUNTS ? sample != 0 : vxg_convert<number>(sample);
}

// Calls visit(first, samples, before_tile, before_run, in_tile) for each tile, with this thread's
// run, which starts at `first`. Gives the span's sum.
template <class Input, class Visit>
VXG_INLINE sum traverse(const Input &in, int64_t count, int64_t span, Visit visit)
{
    __shared__ sum of_runs[SCAN_RUNS + 1];
    sum before_tile = 0;
    const int64_t end = min(count, (blockIdx.x + 1) * span);
    for (int64_t tile = blockIdx.x * span; tile < end; tile += SCAN_TILE) {
        const int64_t first = tile + threadIdx.x * SCAN_RUN;
        typename Input::type samples[SCAN_RUN];
        if (first + SCAN_RUN <= end)
            in.template load<SCAN_RUN>(first, samples);
        else
#pragma unroll
            for (int i = 0; i < SCAN_RUN; i++)
                samples[i] = first + i < end ? in.load(first + i) : 0;
        sum own = 0;
#pragma unroll
        for (int i = 0; i < SCAN_RUN; i++)
            own += term(samples[i]);
        __syncthreads();
        of_runs[threadIdx.x + 1] = own;
        __syncthreads();
        if (threadIdx.x == 0) {
            of_runs[0] = own = 0;
#pragma unroll 16
            for (int run = 1; run <= SCAN_RUNS; run++)
                of_runs[run] = own += of_runs[run];
        }
        __syncthreads();
        visit(first, samples, before_tile, of_runs[threadIdx.x], of_runs[SCAN_RUNS]);
        before_tile += of_runs[SCAN_RUNS];
    }
    return before_tile;
}

template <class Input>
__global__ void sum_spans(const Input &in, int64_t count, int64_t span, sum *of_spans)
{
    const sum own = traverse(in, count, span, [](int64_t, const auto *, sum, sum, sum) {});
    if (threadIdx.x == 0)
        of_spans[blockIdx.x] = own;
}

// Gives the sum of the spans before this one. The last block also stores the sum of all.
template <class Total> VXG_INLINE sum sum_earlier_spans(const sum *of_spans, const Total &total)
{
    __shared__ sum sums[MOST_SPANS];
    for (unsigned span = threadIdx.x; span <= blockIdx.x; span += SCAN_RUNS)
        sums[span] = of_spans[span];
    __syncthreads();
    if (threadIdx.x == 0) {
        sum before = 0;
#pragma unroll 8
        for (unsigned span = 0; span < blockIdx.x; span++)
            before += sums[span];
        if (blockIdx.x == gridDim.x - 1)
            total.store(0, (number)(before + sums[blockIdx.x]));
        sums[0] = before;
    }
    __syncthreads();
    return sums[0];
}

template <class Input, class Output, class Total>
__global__ void scan(const Input &in, int64_t count, int64_t span, const sum *of_spans,
                     const Total &total, const Output &out, bool is_inclusive)
{
    const sum before_span = sum_earlier_spans(of_spans, total);
    traverse(in, count, span, [&](int64_t first, const auto *samples, sum tile, sum run, sum) {
        typename Output::type results[SCAN_RUN];
        sum before = 0;
#pragma unroll
        for (int i = 0; i < SCAN_RUN; i++) {
            const sum through = before + term(samples[i]);
            results[i] = before_span + (tile + (run + (is_inclusive ? through : before)));
            before = through;
        }
        if (first + SCAN_RUN <= count)
            return out.template store<SCAN_RUN>(first, results);
#pragma unroll
        for (int i = 0; i < SCAN_RUN; i++)
            if (first + i < count)
                out.store(first + i, results[i]);
    });
}

// A tile first lists what it keeps, so that neighbouring threads store neighbouring samples.
template <class Mask, class Values, class Output, class Total>
__global__ void compact(const Mask &mask, int64_t count, int64_t span, const sum *of_spans,
                        const Total &total, const Output &out, int64_t room, const Values &values,
                        bool keeps_indices)
{
    __shared__ uint16_t kept[SCAN_TILE];
    const int64_t before_span = sum_earlier_spans(of_spans, total);
    traverse(mask, count, span,
             [&](int64_t first, const auto *samples, sum tile, int run, int all) {
#pragma unroll
                 for (int i = 0; i < SCAN_RUN; i++)
                     if (samples[i] != 0)
                         kept[run++] = threadIdx.x * SCAN_RUN + i;
                 __syncthreads();
                 const int64_t start = before_span + tile;
                 for (int i = threadIdx.x; i < all && start + i < room; i += SCAN_RUNS) {
                     const int64_t index = first / SCAN_TILE * SCAN_TILE + kept[i];
                     keeps_indices ? out.store(start + i, index)
                                   : out.store(start + i, values.load(index));
                 }
             });
}
