// Each block summarises its own stretch of samples, and one block then merges those summaries. The
// order is fixed, so every run gives the same bits.
//
// The including file defines `summary`, a struct of doubles, with no_summary, merge_summaries and
// report_summary, and a kernel `summarise` that calls summarise_stretch.
#include "stretches.cuh"

constexpr int FIELDS = sizeof(summary) / sizeof(double);

union summary_fields {
    summary whole;
    double fields[FIELDS];
};

VXG_INLINE summary merge_warp(summary own)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        summary_fields other = {own};
#pragma unroll
        for (int i = 0; i < FIELDS; i++)
            other.fields[i] = __shfl_down_sync(~0u, other.fields[i], distance);
        own = merge_summaries(own, other.whole);
    }
    return own;
}

// The result is thread 0's.
VXG_INLINE summary merge_block(summary own)
{
    __shared__ summary of_warps[32];
    own = merge_warp(own);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x < 32)
        own = merge_warp(threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : no_summary());
    return own;
}

// `own` has add(), which takes a sample of each input, and result(), which gives its summary.
template <class Running, class Output, class... Inputs>
VXG_INLINE void summarise_stretch(Running own, const stretches &all, span stretch,
                                  const Output &summaries, const Inputs &...inputs)
{
    add_stretch(own, all, stretch, inputs...);
    const summary_fields merged = {merge_block(own.result())};
    if (threadIdx.x == 0)
        summaries.template store<FIELDS>((int64_t)blockIdx.x * FIELDS, merged.fields);
}

__global__ void report(const double *summaries, int stretch_count, double count, double setting,
                       double *measurements)
{
    summary own = no_summary();
    for (int stretch = threadIdx.x; stretch < stretch_count; stretch += blockDim.x)
        own = merge_summaries(own, ((const summary *)summaries)[stretch]);
    own = merge_block(own);
    if (threadIdx.x == 0)
        report_summary(own, count, setting, measurements);
}
