#define FOR_ELEMENTS(i, count) for (int64_t i = threadIdx.x; i < (count); i += blockDim.x)
#define IS_FIRST_THREAD (threadIdx.x == 0)

// Gives every thread of the block the same result.
template <class Merge> VXG_INLINE double merge_in_block(double value, Merge merge)
{
    __shared__ double of_warps[32];
    for (int distance = 16; distance > 0; distance /= 2)
        value = merge(value, __shfl_xor_sync(~0u, value, distance));
    if (blockDim.x == 32)
        return value;
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = of_warps[0];
    for (unsigned warp = 1; warp < blockDim.x / 32; warp++)
        value = merge(value, of_warps[warp]);
    return value;
}

VXG_INLINE double sum_of(double value)
{
    return merge_in_block(value, [](double a, double b) { return a + b; });
}

VXG_INLINE double largest_of(double value)
{
    return merge_in_block(value, [](double a, double b) { return fmax(a, b); });
}

#include "optimiser.h"

__global__ void take_step(const optimiser_settings &settings, int64_t count, const double *value,
                          const double *derivative, double *parameters, double *state,
                          double *measurements)
{
    optimise(&settings, count, *value, derivative, parameters, state, measurements);
}
