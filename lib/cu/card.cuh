// Comes before a .cu file that nvcc compiles. With the linker's --wrap, it makes the file's
// allocations and CUDA's errors known to the running hook. Several files may hold these
// definitions.
#ifndef VXG_CU_CARD_CUH
#define VXG_CU_CARD_CUH

#include <cuda_runtime.h>
#include <voxgraft/cu.h>

#define VXG_CU_ONCE extern "C" __attribute__((weak, visibility("hidden")))

#define VXG_CU_WRAP(name, arguments, ...)                                                          \
    extern "C" cudaError_t __real_##name(__VA_ARGS__);                                             \
    VXG_CU_ONCE cudaError_t __wrap_##name(__VA_ARGS__)                                             \
    {                                                                                              \
        vxg_cu_report_allocation(#name);                                                           \
        return __real_##name arguments;                                                            \
    }
VXG_CU_WRAP(cudaMalloc, (to, bytes), void **to, size_t bytes)
VXG_CU_WRAP(cudaMallocManaged, (to, bytes, flags), void **to, size_t bytes, unsigned flags)
VXG_CU_WRAP(cudaMallocAsync, (to, bytes, stream), void **to, size_t bytes, cudaStream_t stream)
VXG_CU_WRAP(cudaMallocFromPoolAsync, (to, bytes, pool, stream), void **to, size_t bytes,
            cudaMemPool_t pool, cudaStream_t stream)
VXG_CU_WRAP(cudaMallocPitch, (to, pitch, width, height), void **to, size_t *pitch, size_t width,
            size_t height)
VXG_CU_WRAP(cudaMalloc3D, (to, extent), cudaPitchedPtr *to, cudaExtent extent)
VXG_CU_WRAP(cudaMallocArray, (to, format, width, height, flags), cudaArray_t *to,
            const cudaChannelFormatDesc *format, size_t width, size_t height, unsigned flags)
VXG_CU_WRAP(cudaMalloc3DArray, (to, format, extent, flags), cudaArray_t *to,
            const cudaChannelFormatDesc *format, cudaExtent extent, unsigned flags)
VXG_CU_WRAP(cudaMallocMipmappedArray, (to, format, extent, levels, flags), cudaMipmappedArray_t *to,
            const cudaChannelFormatDesc *format, cudaExtent extent, unsigned levels, unsigned flags)

// An error reaches the hook even if the file asks for it first, and only prints it.
extern "C" cudaError_t __real_cudaGetLastError();
VXG_CU_ONCE cudaError_t __wrap_cudaGetLastError()
{
    cudaError_t error = __real_cudaGetLastError();
    if (error != cudaSuccess)
        vxg_cu_report_error(cudaGetErrorString(error));
    return error;
}

VXG_CU_ONCE void vxg_cu_poll_errors()
{
    __wrap_cudaGetLastError();
}

VXG_CU_ONCE const vxg_cu_runtime vxg_cu_linked_runtime = {
    sizeof(vxg_cu_runtime), "cuda", vxg_cu_poll_errors, {}};

#endif
