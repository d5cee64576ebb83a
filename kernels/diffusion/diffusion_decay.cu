// One block adds up what the blocks of sum_squared_gradients have left.
#include "../common/block_sum.cuh"
#include "diffusion_step.h"

__global__ void find_decay(const double *sums, int64_t count, const conductance_rule &rule,
                           double *found)
{
    double sum = 0;
#pragma unroll 8
    for (int64_t i = threadIdx.x; i < count; i += blockDim.x)
        sum += sums[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        settle_conductance((conductance *)found, &rule, sum);
}
