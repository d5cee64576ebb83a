// Ordinary CUDA, which knows nothing of Voxgraft. Before the port, the wrapper also allocated an
// array, copied the volume into it and made the texture; now the texture is its first argument.
#include "warp_kernel.h"

#include <cuda_runtime.h>

// Each has three rows of four.
__constant__ float c_index_to_point[12];
__constant__ float c_point_to_index[12];

static __device__ float3 apply(const float *m, float3 v)
{
    return make_float3(m[0] * v.x + m[1] * v.y + m[2] * v.z + m[3],
                       m[4] * v.x + m[5] * v.y + m[6] * v.z + m[7],
                       m[8] * v.x + m[9] * v.y + m[10] * v.z + m[11]);
}

__global__ void warp(cudaTextureObject_t volume, const float3 *field, float *out, int3 size)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int j = blockIdx.y * blockDim.y + threadIdx.y;
    const int k = blockIdx.z * blockDim.z + threadIdx.z;
    if (i >= size.x || j >= size.y || k >= size.z)
        return;
    const size_t voxel = ((size_t)k * size.y + j) * size.x + i;
    const float3 point = apply(c_index_to_point, make_float3(i, j, k)), shift = field[voxel];
    const float3 at = apply(c_point_to_index,
                            make_float3(point.x + shift.x, point.y + shift.y, point.z + shift.z));
    out[voxel] = tex3D<float>(volume, at.x + 0.5f, at.y + 0.5f, at.z + 0.5f);
}

void launch_warp(cudaTextureObject_t volume, const float *field, float *out, const int size[3],
                 const float index_to_point[12], const float point_to_index[12])
{
    cudaMemcpyToSymbol(c_index_to_point, index_to_point, sizeof c_index_to_point);
    cudaMemcpyToSymbol(c_point_to_index, point_to_index, sizeof c_point_to_index);
    const dim3 block(16, 4, 4);
    const dim3 grid((size[0] + 15) / 16, (size[1] + 3) / 4, (size[2] + 3) / 4);
    warp<<<grid, block>>>(volume, (const float3 *)field, out, make_int3(size[0], size[1], size[2]));
}
