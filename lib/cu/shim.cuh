// Comes before a .cu file that is built for sim, in place of CUDA's headers: sim's dialect,
// launches, errors, streams and events. Each call does its work at once, so streams are mere names.
#ifndef VXG_CU_SHIM_CUH
#define VXG_CU_SHIM_CUH

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

#include "dialect_sim_state.cuh"
#include "sim_services.h"

#define VXG_SIM_HOSTED
#define vxg_sim_now vxg_private_sim_state
// Newer C libraries have these too.
#define cospi vxg_sim_cospi
#define cospif vxg_sim_cospif
#define rsqrt vxg_sim_rsqrt
#define rsqrtf vxg_sim_rsqrtf
#define sinpi vxg_sim_sinpi
#define sinpif vxg_sim_sinpif
#include "dialect_sim.cuh"
#include "dialect_sim_texture.cuh"

// ---- Errors. The library has the full message, and has failed the job already. ----

enum cudaError {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorLaunchFailure = 719
};
typedef cudaError cudaError_t;

inline thread_local cudaError_t vxg_shim_last_error;

inline cudaError_t vxg_shim_note(vxg_status status, cudaError_t error = cudaErrorInvalidValue)
{
    return status == VXG_OK ? cudaSuccess : vxg_shim_last_error = error;
}
inline cudaError_t vxg_shim_refuse(const char *message)
{
    vxg_cu_report_error(message);
    return vxg_shim_note(vxg_fail(VXG_ERROR_DEVICE, "%s", message));
}
inline cudaError_t cudaPeekAtLastError()
{
    return vxg_shim_last_error;
}
inline cudaError_t cudaGetLastError()
{
    cudaError_t error = vxg_shim_last_error;
    vxg_shim_last_error = cudaSuccess;
    return error;
}
inline const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaSuccess ? "no error" : vxg_last_error();
}
inline const char *cudaGetErrorName(cudaError_t error)
{
    return error == cudaSuccess ? "cudaSuccess" : "cudaErrorUnknown";
}

extern "C" __attribute__((weak)) const vxg_cu_runtime vxg_cu_linked_runtime = {
    sizeof(vxg_cu_runtime), "sim", [] { cudaGetLastError(); }, {}};

// ---- Streams, events and devices ----

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
enum { cudaStreamDefault, cudaStreamNonBlocking };
enum { cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming };
#define cudaStreamLegacy ((cudaStream_t)1)

#define VXG_SHIM_NOTHING(name, ...)                                                                \
    inline cudaError_t name(__VA_ARGS__)                                                           \
    {                                                                                              \
        return cudaSuccess;                                                                        \
    }
VXG_SHIM_NOTHING(cudaDeviceSynchronize)
VXG_SHIM_NOTHING(cudaSetDevice, int)
VXG_SHIM_NOTHING(cudaStreamSynchronize, cudaStream_t)
VXG_SHIM_NOTHING(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned = 0)
VXG_SHIM_NOTHING(cudaStreamDestroy, cudaStream_t)
VXG_SHIM_NOTHING(cudaEventRecord, cudaEvent_t, cudaStream_t = 0)
VXG_SHIM_NOTHING(cudaEventSynchronize, cudaEvent_t)
VXG_SHIM_NOTHING(cudaEventDestroy, cudaEvent_t)

#define VXG_SHIM_ZERO(name, Result, ...)                                                           \
    inline cudaError_t name(Result *result, ##__VA_ARGS__)                                         \
    {                                                                                              \
        *result = Result();                                                                        \
        return cudaSuccess;                                                                        \
    }
VXG_SHIM_ZERO(cudaGetDevice, int)
VXG_SHIM_ZERO(cudaStreamCreate, cudaStream_t)
VXG_SHIM_ZERO(cudaStreamCreateWithFlags, cudaStream_t, unsigned)
VXG_SHIM_ZERO(cudaEventCreate, cudaEvent_t)
VXG_SHIM_ZERO(cudaEventCreateWithFlags, cudaEvent_t, unsigned)
VXG_SHIM_ZERO(cudaEventElapsedTime, float, cudaEvent_t, cudaEvent_t)

// ---- Launches ----

// `kernel<<<...>>>(arguments)` is rewritten as `vxg_shim_launch(name, lambda, ...)(arguments)`,
// where the lambda calls the kernel. So the arguments are evaluated once, and copied to each
// thread.
template <class Kernel>
inline auto vxg_shim_launch(const char *name, Kernel kernel, dim3 grid, dim3 block,
                            size_t shared_bytes = 0, cudaStream_t = 0)
{
    return [=](auto... arguments) {
        auto call = [&] { kernel(arguments...); };
        const unsigned blocks[3] = {grid.x, grid.y, grid.z};
        const unsigned threads[3] = {block.x, block.y, block.z};
        auto entry = [](const void *given) { (*(const decltype(call) *)given)(); };
        vxg_shim_note(vxg_private_sim_launch(name, blocks, threads, shared_bytes, entry, &call),
                      cudaErrorLaunchFailure);
    };
}

#include "shim_memory.cuh"
#include "shim_texture.cuh"

#endif
