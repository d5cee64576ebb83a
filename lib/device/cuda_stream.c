/* Our own streams, and those that a caller lends. */
#include "core/error.h"
#include "device/cuda_device.h"

#include <stdlib.h>

/* Unlike a pthread_t, this number is never given to a later thread. */
static uint64_t this_thread(void)
{
    static _Atomic uint64_t threads;
    static _Thread_local uint64_t number;
    if (!number)
        number = ++threads;
    return number;
}

static vxg_status check_owner(device *self, CUstream handle)
{
    CUcontext owner = NULL;
    TRY(cuda_status(ON_CARD(self, cuda_driver.cuStreamGetCtx(handle, &owner)), "adopt the stream"));
    if (owner == ((cuda_device *)self)->context)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "the stream is not of the primary context of %s",
                    self->description);
}

vxg_status cuda_open_stream(device *self, bool adopt, void *handle, device_stream **stream)
{
    *stream = NULL;
    cuda_stream *made = malloc(sizeof *made);
    if (!made)
        return error_no_memory();
    CUstream own = handle;
    vxg_status status =
        adopt ? check_owner(self, handle)
              : cuda_status(ON_CARD(self, cuda_driver.cuStreamCreate(&own, CU_STREAM_DEFAULT)),
                            "make a stream");
    *made = (cuda_stream){.handle = own,
                          .context = ((cuda_device *)self)->context,
                          .adopted = adopt,
                          .thread = this_thread()};
    if (status == VXG_OK)
        *stream = (device_stream *)made;
    else
        free(made);
    return status;
}

void cuda_close_stream(device *self, device_stream *stream)
{
    cuda_stream *closing = (cuda_stream *)stream;
    if (closing->batch_end)
        GIVE_BACK(self, cuda_driver.cuEventDestroy(closing->batch_end));
    if (closing->others_end)
        GIVE_BACK(self, cuda_driver.cuEventDestroy(closing->others_end));
    if (!closing->adopted)
        GIVE_BACK(self, cuda_driver.cuStreamDestroy(closing->handle));
    free(closing);
}

/* Threads share the default stream, so another may be at it too. */
CUresult cuda_make_event(_Atomic CUevent *event)
{
    CUevent made = NULL, none = NULL;
    if (*event)
        return CUDA_SUCCESS;
    CUDA_TRY(cuda_driver.cuEventCreate(&made, CU_EVENT_DISABLE_TIMING));
    return atomic_compare_exchange_strong(event, &none, made) ? CUDA_SUCCESS
                                                              : cuda_driver.cuEventDestroy(made);
}

CUresult cuda_order_streams(CUstream previous, CUstream next)
{
    CUevent done;
    CUDA_TRY(cuda_driver.cuEventCreate(&done, CU_EVENT_DISABLE_TIMING));
    CUresult result = cuda_driver.cuEventRecord(done, previous);
    if (result == CUDA_SUCCESS)
        result = cuda_driver.cuStreamWaitEvent(next, done, 0);
    cuda_driver.cuEventDestroy(done);
    return result;
}

/* CU_STREAM_PER_THREAD means another stream in each thread, and no thread can name another's. But
 * the legacy stream waits for all of them, so this thread's can catch up through it. */
static CUresult catch_up(const cuda_stream *stream)
{
    if (stream->handle != CU_STREAM_PER_THREAD || stream->thread == this_thread())
        return CUDA_SUCCESS;
    return IN_CONTEXT(stream->context, cuda_order_streams(CU_STREAM_LEGACY, CU_STREAM_PER_THREAD));
}

CUstream handle_of(device_stream *stream)
{
    cuda_stream *used = (cuda_stream *)stream;
    if (catch_up(used) != CUDA_SUCCESS)
        return CU_STREAM_LEGACY; /* slower, but in order */
    used->thread = this_thread();
    return used->handle;
}

/* Waits for the batch before the one that ends here, so the card still has this one to work on. */
static CUresult end_batch(device_stream *stream)
{
    cuda_stream *paced = (cuda_stream *)stream;
    CUDA_TRY(paced->batch_end ? cuda_driver.cuEventSynchronize(paced->batch_end)
                              : cuda_make_event(&paced->batch_end));
    return cuda_driver.cuEventRecord(paced->batch_end, handle_of(stream));
}

vxg_status cuda_pace(device *self, device_stream *stream, int launches)
{
    cuda_stream *paced = (cuda_stream *)stream;
    bool is_full = paced->launches >= MOST_QUEUED_LAUNCHES / 2;
    paced->launches = (is_full ? 0 : paced->launches) + launches;
    return is_full ? cuda_status(ON_CARD(self, end_batch(stream)), "finish its work") : VXG_OK;
}

/* The driver spins here, unless the program has told its context to sleep. The waiting thread does
 * not take the stream over, as handle_of would: another may be queueing more. */
vxg_status cuda_wait(device *self, device_stream *stream)
{
    cuda_stream *awaited = (cuda_stream *)stream;
    awaited->launches = 0;
    CUresult result = catch_up(awaited);
    if (result == CUDA_SUCCESS)
        result = ON_CARD(self, cuda_driver.cuStreamSynchronize(awaited->handle));
    return cuda_status(result, "finish its work");
}
