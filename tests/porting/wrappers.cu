// CUDA as people write it, with its bugs.
#include "wrappers.h"

#include <cuda.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#define LAUNCH_ONE(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

__global__ void difference(const float *in, float *x, float *y, float *z, int count)
{
    const int i = threadIdx.x;
    x[i] = y[i] = z[i] = in[min(i + 1, count - 1)] - in[i];
}

void gradient_with_own_memory(const float *in, float *x, float *y, float *z, int count)
{
    cudaMalloc(&x, count * sizeof(float));
    cudaMalloc((void **)&y, count * sizeof(float));
    cudaMalloc(&z, count * sizeof(float));
    difference<<<1, count>>>(in, x, y, z, count);
    for (float *component : {x, y, z})
        cudaFree(component);
}

__global__ void sample(cudaTextureObject_t cube, cudaTextureObject_t line, float *out)
{
    out[0] = tex3D<float>(cube, 1.f, 1.5f, 0.75f);
    out[1] = tex1Dfetch<float>(line, 5) + tex1Dfetch<float>(line, 8);
}

void sample_own_textures(const float *in, float *out)
{
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(2, 2, 2);
    cudaMalloc3DArray(&copy.dstArray, &format, copy.extent);
    copy.srcPtr = make_cudaPitchedPtr((void *)in, 2 * sizeof(float), 2, 2);
    copy.kind = cudaMemcpyDeviceToDevice;
    cudaMemcpy3D(&copy);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = copy.dstArray;
    cudaTextureDesc reading = {};
    reading.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t cube, line;
    cudaCreateTextureObject(&cube, &resource, &reading, NULL);

    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {(void *)in, format, 8 * sizeof(float)};
    reading.filterMode = cudaFilterModePoint;
    cudaCreateTextureObject(&line, &resource, &reading, NULL);

    LAUNCH_ONE(sample, cube, line, out);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(cube);
    cudaDestroyTextureObject(line);
    cudaFreeArray(copy.dstArray);
}

namespace steps
{
static __constant__ float c_terms[3];

template <int FACTOR, class T> __global__ void reverse(const T *in, T *out, const int *unused)
{
    extern __shared__ float held[];
    __shared__ alignas(sizeof(double)) int last;
    held[threadIdx.x] = FACTOR * in[threadIdx.x];
    if (threadIdx.x == 0)
        last = blockDim.x - 1;
    __syncthreads();
    out[threadIdx.x] = unused ? 0 : held[last - threadIdx.x];
}

__device__ __forceinline__ float magnitude(int term)
{
    return std::fabs(c_terms[term]);
}

__global__ void add(float *values, int term)
{
    values[threadIdx.x] += magnitude(term);
}
} // namespace steps

void reverse_in_steps(const float *in, float *scratch, float *out, int count, void *stream)
{
    const std::vector<float> terms = {20, 30}, first = {-10};
    cudaMemcpyToSymbol(steps::c_terms, terms.data(), 2 * sizeof(float), sizeof(float));
    cudaMemcpyToSymbol(steps::c_terms, first.data(), sizeof(float));
    // clang-format off
    if (count > 0)steps::reverse<(4 >> 1), float>
        <<< dim3(1), std::max<int>(count, 1 << 0),
            count * sizeof(float), static_cast<cudaStream_t>(stream) >>>
        (in, scratch, NULL);
    for (int term = 0; term < 3;)
        ::steps::add << <1, count>> > (scratch, term++);
    // clang-format on
    cudaMemcpyAsync(out, scratch, count * sizeof(float), cudaMemcpyDeviceToDevice,
                    (cudaStream_t)stream);
}

void launch_too_large(float *out, int asks_for_the_error)
{
    steps::add<<<1, 2048>>>(out, 0);
    if (asks_for_the_error && cudaGetLastError() != cudaSuccess)
        std::clog.flush();
}

void copy_too_much_to_symbol()
{
    const float values[4] = {};
    cudaMemcpyToSymbol(steps::c_terms, values, sizeof values);
}

__global__ void stop()
{
    __trap();
}

void trap_in_kernel()
{
    stop<<<1, 1>>>();
    cudaDeviceSynchronize();
}

__global__ void add_one(const float *in, float *out)
{
    const float value = *in;
#ifndef VXG_SIM
    for (long long start = clock64(); clock64() - start < 40000000;)
        __threadfence();
#endif
    *out = value + 1;
}

void add_one_slowly(const float *in, float *out, void *stream)
{
    add_one<<<1, 1, 0, (cudaStream_t)stream>>>(in, out);
}

void *new_non_blocking_stream()
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

const char *text_like_a_launch()
{
    return '"' ? "k<<<1, 1>>>(\"__shared__\");" : "";
}
