/* The CUDA driver, opened at run time. */
#ifndef DEVICE_CUDA_DRIVER_H
#define DEVICE_CUDA_DRIVER_H

#include <voxgraft/status.h>

#include <cuda.h>

/* Declared here because cudaGL.h needs OpenGL's headers. */
CUresult CUDAAPI cuGraphicsGLRegisterBuffer(CUgraphicsResource *resource, unsigned buffer,
                                            unsigned flags);

/* cuda.h renames some of these, as cuMemAlloc to cuMemAlloc_v2. The member, its type and the symbol
 * that is looked up all follow. Every one must exist in the drivers of CUDA 12.0. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit)                                                                                      \
    X(cuDriverGetVersion)                                                                          \
    X(cuGetErrorName)                                                                              \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceTotalMem)                                                                            \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuMemGetInfo)                                                                                \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemHostAlloc)                                                                              \
    X(cuMemFreeHost)                                                                               \
    X(cuMemHostRegister)                                                                           \
    X(cuMemHostUnregister)                                                                         \
    X(cuPointerGetAttributes)                                                                      \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpyDtoDAsync)                                                                           \
    X(cuMemcpy3DAsync)                                                                             \
    X(cuArray3DCreate)                                                                             \
    X(cuArrayDestroy)                                                                              \
    X(cuTexObjectCreate)                                                                           \
    X(cuTexObjectDestroy)                                                                          \
    X(cuGraphicsGLRegisterBuffer)                                                                  \
    X(cuGraphicsUnregisterResource)                                                                \
    X(cuGraphicsMapResources)                                                                      \
    X(cuGraphicsUnmapResources)                                                                    \
    X(cuGraphicsResourceGetMappedPointer)                                                          \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamGetFlags)                                                                            \
    X(cuStreamWaitEvent)                                                                           \
    X(cuStreamSynchronize)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventRecord)                                                                               \
    X(cuEventSynchronize)                                                                          \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunction)                                                                         \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuGraphCreate)                                                                               \
    X(cuGraphAddKernelNode)                                                                        \
    X(cuGraphInstantiateWithFlags)                                                                 \
    X(cuGraphDestroy)                                                                              \
    X(cuGraphLaunch)                                                                               \
    X(cuGraphExecDestroy)                                                                          \
    X(cuLaunchKernel)

typedef struct cuda_functions {
#define DECLARE(name) __typeof__(name) *(name);
    CUDA_FUNCTIONS(DECLARE)
#undef DECLARE
    CUresult (*cuCtxRecordEvent)(CUcontext context, CUevent event); /* NULL before CUDA 12.5 */
} cuda_functions;

/* Valid once cuda_driver_start has succeeded. */
extern cuda_functions cuda_driver;

/* Gives the newest major version of CUDA that the driver can run. */
vxg_status cuda_driver_start(int *major);

/* Whether this process was forked after the driver had started. The driver must not be called
 * then, and IN_CONTEXT fails. */
bool cuda_driver_is_inherited(void);

#define FULL_CARD_ADVICE "; see in nvidia-smi what holds the GPU's memory, or use the cpu device"

/* Leaves a message about what could not be done, as in "launch a kernel", unless all is well. */
vxg_status cuda_status(CUresult result, const char *action);

/* Yields the CUresult of `call`, made with `context` current. The thread's own is left as it was.
 */
#define IN_CONTEXT(context, call)                                                                  \
    __extension__({                                                                                \
        CUresult entered = cuda_enter_context(context);                                            \
        entered == CUDA_SUCCESS ? cuda_leave_context(call) : entered;                              \
    })
CUresult cuda_enter_context(CUcontext context);
CUresult cuda_leave_context(CUresult result);

/* TRY, for functions that return a CUresult. */
#define CUDA_TRY(call)                                                                             \
    do {                                                                                           \
        CUresult try_result = (call);                                                              \
        if (try_result != CUDA_SUCCESS)                                                            \
            return try_result;                                                                     \
    } while (0)

/* Whether the driver knows this byte as page-locked host memory. Needs a current context. */
bool cuda_is_locked(const void *host);

#endif
