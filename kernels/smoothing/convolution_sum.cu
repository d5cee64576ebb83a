// The sum of a kernel image, by one block, in the order in which the host adds it.
#include "convolution.h"

template <class Kernel, class Real>
__global__ void sum_kernel(const Kernel &kernel, int64_t count, Real *result)
{
    __shared__ double lanes[KERNEL_SUM_LANES];
    double sum = 0;
    for (int64_t i = threadIdx.x; i < count; i += KERNEL_SUM_LANES)
        sum += (Real)kernel.load(i);
    lanes[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (int lane = 1; lane < KERNEL_SUM_LANES; lane++)
        sum += lanes[lane];
    *result = (Real)sum;
}
