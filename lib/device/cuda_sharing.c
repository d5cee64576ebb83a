/* Lends a stream to code that may also launch on CUDA's legacy default stream. A blocking stream is
 * ordered with that anyway. For a non-blocking one, the legacy stream stands in until it is back.
 */
#include "core/error.h"
#include "device/cuda_device.h"

static CUresult move_to(cuda_stream *stream, CUstream next)
{
    CUDA_TRY(cuda_order_streams(stream->handle, next));
    stream->handle = next;
    return CUDA_SUCCESS;
}

static CUresult divert(cuda_stream *stream)
{
    unsigned flags = 0;
    CUstream own = stream->handle;
    if (stream->adopted)
        CUDA_TRY(cuda_driver.cuStreamGetFlags(own, &flags));
    if (flags & CU_STREAM_NON_BLOCKING) {
        CUDA_TRY(move_to(stream, CU_STREAM_LEGACY));
        stream->set_aside = own;
    }
    return CUDA_SUCCESS;
}

vxg_status cuda_share_stream(device *self, device_stream *stream, void **handle)
{
    cuda_stream *shared = (cuda_stream *)stream;
    TRY(cuda_status(cuda_enter_context(((cuda_device *)self)->context), "share a stream"));
    CUresult result = divert(shared);
    if (result != CUDA_SUCCESS)
        return cuda_status(cuda_leave_context(result), "share a stream");
    shared->sharers++;
    *handle = handle_of(stream);
    return VXG_OK;
}

vxg_status cuda_reclaim_stream(device *self, device_stream *stream)
{
    cuda_stream *shared = (cuda_stream *)stream;
    CUresult result = CUDA_SUCCESS;
    if (--shared->sharers == 0 && shared->set_aside) {
        result = ON_CARD(self, move_to(shared, shared->set_aside));
        shared->handle = shared->set_aside;
        shared->set_aside = NULL;
    }
    return cuda_status(cuda_leave_context(result), "finish the work of a .cu file");
}

vxg_status cuda_wait_for_all(device *self)
{
    /* The thread may have a context of its own, as with PyCUDA, or none. */
    if (!cuda_driver_is_inherited())
        (void)cuda_driver.cuCtxSynchronize();
    return cuda_status(ON_CARD(self, cuda_driver.cuCtxSynchronize()), "wait for the card");
}

static CUresult follow_context(cuda_stream *stream)
{
    CUDA_TRY(cuda_make_event(&stream->others_end));
    CUDA_TRY(cuda_driver.cuCtxRecordEvent(stream->context, stream->others_end));
    return cuda_driver.cuStreamWaitEvent(handle_of((device_stream *)stream), stream->others_end, 0);
}

vxg_status cuda_follow_all(device *self, device_stream *stream)
{
    CUcontext current = NULL;
    if (!cuda_driver.cuCtxRecordEvent || cuda_driver_is_inherited() ||
        cuda_driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS ||
        (current && current != ((cuda_device *)self)->context) ||
        ON_CARD(self, follow_context((cuda_stream *)stream)) != CUDA_SUCCESS)
        return cuda_wait_for_all(self);
    return VXG_OK;
}

vxg_status cuda_order_handles(device *self, void *previous, void *next)
{
    CUstream first = previous ? previous : CU_STREAM_LEGACY,
             second = next ? next : CU_STREAM_LEGACY;
    return first == second ? VXG_OK
                           : cuda_status(ON_CARD(self, cuda_order_streams(first, second)),
                                         "order one stream after another");
}
