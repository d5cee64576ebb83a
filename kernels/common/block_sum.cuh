// The sum over a block of whole warps, in a fixed order. The result is the first thread's.
VXG_INLINE double block_sum(double own)
{
    __shared__ double of_warps[32];
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        own += __shfl_down_sync(~0u, own, distance);
    if (thread % 32 == 0)
        of_warps[thread / 32] = own;
    __syncthreads();
    for (unsigned warp = 1; thread == 0 && warp < blockDim.x * blockDim.y / 32; warp++)
        own += of_warps[warp];
    return own;
}
