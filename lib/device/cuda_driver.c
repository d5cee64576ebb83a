#include "device/cuda_driver.h"

#include "core/error.h"
#include "core/lock.h"
#include "device/nvrtc.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

cuda_functions cuda_driver;

static saved_error load_failure;
static int driver_version;
static atomic_bool has_started;
static bool is_inherited;

static vxg_status load(void)
{
    void *library = library_open("libcuda.so.1", RTLD_LAZY);
    if (!library)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "no NVIDIA driver was found (%s): install one, or use the cpu device",
                        dlerror());
    bool complete = true;
#define QUOTE(name) #name
#define LOAD(name)                                                                                 \
    complete &= !!(cuda_driver.name = (__typeof__(name) *)dlsym(library, QUOTE(name)));
    CUDA_FUNCTIONS(LOAD)
    cuda_driver.cuCtxRecordEvent =
        (CUresult(*)(CUcontext, CUevent))dlsym(library, "cuCtxRecordEvent");
    if (complete && cuda_driver.cuDriverGetVersion(&driver_version) == CUDA_ERROR_STUB_LIBRARY)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "libcuda.so.1 is the Toolkit's stub, not a driver: take its folder out of "
                        "LD_LIBRARY_PATH");
    if (driver_version / 1000 < NVRTC_OLDEST)
        return vxg_fail(
            VXG_ERROR_UNSUPPORTED,
            "the NVIDIA driver is too old for CUDA %d: update it to version 525 or later",
            NVRTC_OLDEST);
    return VXG_OK;
}

static void after_fork_in_child(void)
{
    is_inherited = has_started;
}

static void load_once(void)
{
    error_save(&load_failure, load());
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

bool cuda_driver_is_inherited(void)
{
    return is_inherited;
}

static vxg_status fail_after_fork(const char *action)
{
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "CUDA cannot %s in the child of a fork, since its parent has used the GPU: "
                    "spawn new processes instead, or bring images to the host before the fork and "
                    "use the device auto or cpu",
                    action);
}

static vxg_status fail_with(vxg_status status, CUresult result, const char *action,
                            const char *advice)
{
    const char *name = NULL, *meaning = NULL;
    cuda_driver.cuGetErrorName(result, &name);
    cuda_driver.cuGetErrorString(result, &meaning);
    return vxg_fail(status, "CUDA cannot %s: %s (%s)%s", action,
                    meaning ? meaning : "unknown error", name ? name : "no name", advice);
}

static const char *advice_on_start(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "; libcuda.so.1 does not match the kernel's module: if the driver was just updated, "
               "restart the machine";
    case CUDA_ERROR_OUT_OF_MEMORY:
        return "; it reserves much address space: lift any limit of ulimit -v";
    default:
        return "; check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide "
               "it";
    }
}

vxg_status cuda_driver_start(int *major)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    TRY(error_restore(&load_failure));
    *major = driver_version / 1000;
    /* The driver gives this error itself if the parent used CUDA through another library. */
    CUresult result = is_inherited ? CUDA_ERROR_NOT_INITIALIZED : cuda_driver.cuInit(0);
    if (result == CUDA_ERROR_NOT_INITIALIZED)
        return fail_after_fork("start");
    if (result == CUDA_SUCCESS) {
        has_started = true;
        return VXG_OK;
    }
    return fail_with(VXG_ERROR_UNSUPPORTED, result, "start", advice_on_start(result));
}

static const char *advice_on(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return FULL_CARD_ADVICE;
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
        return "; another process may have the GPU to itself: see its compute mode in nvidia-smi";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
        return "; set CUDA_HOME to a CUDA Toolkit that supports this GPU";
    default:
        return "";
    }
}

/* After one of these, every call of the process fails. */
static bool is_sticky(CUresult result)
{
    /* A driver may give these even if the headers of the build are too old to name them. */
    enum { ERROR_CONTAINED = 226, ERROR_TENSOR_MEMORY_LEAK = 721 };
    switch ((int)result) {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case ERROR_CONTAINED:
    case ERROR_TENSOR_MEMORY_LEAK:
        return true;
    default:
        return false;
    }
}

vxg_status cuda_status(CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS)
        return VXG_OK;
    if (is_inherited)
        return fail_after_fork(action);
    if (is_sticky(result))
        return fail_with(VXG_ERROR_DEVICE_LOST, result, action,
                         "; this process cannot use the GPU again");
    return fail_with(result == CUDA_ERROR_OUT_OF_MEMORY ? VXG_ERROR_MEMORY : VXG_ERROR_DEVICE,
                     result, action, advice_on(result));
}

CUresult cuda_enter_context(CUcontext context)
{
    return is_inherited ? CUDA_ERROR_NOT_INITIALIZED : cuda_driver.cuCtxPushCurrent(context);
}

CUresult cuda_leave_context(CUresult result)
{
    CUcontext left;
    cuda_driver.cuCtxPopCurrent(&left);
    return result;
}

/* The plural form answers 0 for memory that CUDA has never seen, where the singular fails. */
bool cuda_is_locked(const void *host)
{
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void *answer = &type;
    cuda_driver.cuPointerGetAttributes(1, &question, &answer, (CUdeviceptr)host);
    return type == CU_MEMORYTYPE_HOST;
}
