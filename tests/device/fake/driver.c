/* Stands in for libcuda.so.1, to show the library cards and drivers that are not at hand. Its
 * kernels do nothing. The environment describes it:
 *
 *     FAKE_CUDA_VERSION (13000), FAKE_CARDS (1), FAKE_ARCHITECTURE (90), FAKE_LARGEST_BLOCK (bytes)
 *
 * FAKE_START_ERROR, FAKE_OPEN_ERROR, FAKE_LOCK_ERROR and FAKE_WAIT_ERROR make calls give a
 * CUresult.
 */
#include "trace.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

CUresult cuInit(unsigned Flags)
{
    (void)Flags;
    return setting("FAKE_CARDS", 1) ? (CUresult)setting("FAKE_START_ERROR", 0)
                                    : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    (void)dev;
    *pctx = NULL;
    return (CUresult)setting("FAKE_OPEN_ERROR", 0);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    fake_note("wait", hStream);
    return (CUresult)setting("FAKE_WAIT_ERROR", 0);
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = (int)setting("FAKE_CUDA_VERSION", 13000);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = (int)setting("FAKE_CARDS", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    (void)dev;
    snprintf(name, (size_t)len, "Fake card");
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    *free = *total = (size_t)16 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    (void)dev;
    return cuMemGetInfo(bytes, bytes);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    (void)dev;
    int architecture = (int)setting("FAKE_ARCHITECTURE", 90);
    *pi = attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR            ? architecture / 10
          : attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR          ? architecture % 10
          : attrib == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 64 << 10
                                                                            : 0;
    return CUDA_SUCCESS;
}

static CUresult allocate(void **memory, size_t bytes)
{
    *memory = aligned_alloc(256, (bytes + 255) / 256 * 256);
    return *memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    (void)Flags;
    CUresult result = (CUresult)setting("FAKE_LOCK_ERROR", 0);
    return result == CUDA_SUCCESS ? allocate(pp, bytesize) : result;
}

/* The system tells read-only pages by refusing to fill them. */
static int is_writable(char *byte)
{
    int ends[2] = {-1, -1};
    int is = pipe(ends) == 0 && write(ends[1], byte, 1) == 1 && read(ends[0], byte, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return is;
}

CUresult cuMemHostRegister(void *p, size_t bytesize, unsigned Flags)
{
    (void)bytesize;
    if (!(Flags & CU_MEMHOSTREGISTER_READ_ONLY) && !is_writable(p))
        return CUDA_ERROR_INVALID_VALUE;
    fake_note(Flags & CU_MEMHOSTREGISTER_READ_ONLY ? "lock read-only" : "lock", NULL);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    (void)hStream;
    *pctx = NULL;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    free(p);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    if (bytesize > (size_t)setting("FAKE_LARGEST_BLOCK", 1L << 30))
        return CUDA_ERROR_OUT_OF_MEMORY;
    void *memory = NULL;
    CUresult result = allocate(&memory, bytesize);
    *dptr = (CUdeviceptr)memory;
    return result;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    fake_note("free", NULL);
    return cuMemFreeHost((void *)dptr);
}
