/* The fake driver notes the calls whose order matters. It is for one thread at a time. */
#include "trace.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

static char trace[4096];
static _Thread_local CUstreamCaptureMode capture_mode;

const char *fake_trace(void)
{
    static char given[sizeof trace];
    memcpy(given, trace, sizeof trace);
    trace[0] = '\0';
    return given;
}

void fake_note(const char *call, const void *stream)
{
    size_t length = strlen(trace);
    snprintf(trace + length, sizeof trace - length, "%s%s%s;", call,
             stream == CU_STREAM_LEGACY       ? " legacy"
             : stream == CU_STREAM_PER_THREAD ? " per-thread"
                                              : "",
             capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED ? " relaxed" : "");
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    (void)f, (void)gridDimX, (void)gridDimY, (void)gridDimZ, (void)blockDimX, (void)blockDimY;
    (void)blockDimZ, (void)sharedMemBytes, (void)kernelParams, (void)extra;
    fake_note("launch", hStream);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    fake_note("wait for all", NULL);
    return CUDA_SUCCESS;
}

#if CUDA_VERSION < 12050
CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent);
#endif

CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent)
{
    (void)hCtx, (void)hEvent;
    fake_note("record all", NULL);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    fake_note("destroy", hStream);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    (void)hEvent, (void)Flags;
    fake_note("hold", hStream);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    (void)Flags;
    *phEvent = (CUevent)trace; /* anything but NULL */
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    (void)hEvent;
    fake_note("record", hStream);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    (void)hEvent;
    fake_note("wait for event", NULL);
    return CUDA_SUCCESS;
}
