/* Each worker has a slot, and takes piece after piece. While some workers copy, the bus carries the
 * slots of the others. */
#include "device/cuda_staging.h"

#include "core/lock.h"
#include "core/threads.h"

#include <stdatomic.h>
#include <string.h>

enum {
    SLOT_BYTES = 2 << 20,
    LEAST_PIECE_BYTES = 256 << 10,
    /* The driver puts an upload of up to this size straight into its queue of commands. */
    SMALL_BYTES = 64 << 10
};

typedef struct transfer {
    cuda_staging *staging;
    CUstream stream;
    CUresult (*carry)(const struct transfer *, const staging_slot *, size_t offset, size_t bytes);
    char *host;
    CUdeviceptr card;
    size_t bytes, piece_bytes;
    _Atomic CUresult failure;
} transfer;

static int usual_workers(void)
{
    int cores = threads_available();
    return cores < STAGING_SLOTS ? cores : STAGING_SLOTS;
}

void staging_open(cuda_staging *staging, CUdevice card, CUcontext context)
{
    *staging = (cuda_staging){.context = context, .most_workers = usual_workers()};
    cuda_driver.cuDeviceGetAttribute(
        &staging->reads_pageable, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
        card);
    pthread_mutex_init(&staging->ring_lock, NULL);
    pthread_mutex_init(&staging->small_lock, NULL);
}

static CUresult prepare_slot(staging_slot *slot, size_t bytes)
{
    staging_slot made;
    if (!slot->carried) {
        CUDA_TRY(cuda_driver.cuEventCreate(&made.carried, CU_EVENT_DISABLE_TIMING));
        slot->carried = made.carried;
    }
    if (!slot->memory) {
        CUDA_TRY(cuda_driver.cuMemHostAlloc(&made.memory, bytes, 0));
        slot->memory = made.memory;
    }
    return CUDA_SUCCESS;
}

static void free_slot(const staging_slot *slot)
{
    if (slot->carried) {
        cuda_driver.cuEventSynchronize(slot->carried);
        cuda_driver.cuEventDestroy(slot->carried);
    }
    if (slot->memory)
        cuda_driver.cuMemFreeHost(slot->memory);
}

CUresult staging_close(cuda_staging *staging)
{
    for (int i = 0; i < STAGING_SLOTS; i++)
        free_slot(&staging->ring[i]);
    free_slot(&staging->small);
    pthread_mutex_destroy(&staging->ring_lock);
    pthread_mutex_destroy(&staging->small_lock);
    return CUDA_SUCCESS;
}

CUresult staging_limit(cuda_staging *staging, size_t most, size_t *bytes)
{
    int workers = usual_workers();
    while (workers > 1 && (size_t)workers * SLOT_BYTES > most)
        workers--;
    lock_take(&staging->ring_lock);
    staging->most_workers = workers;
    for (int i = workers; i < STAGING_SLOTS; i++) {
        free_slot(&staging->ring[i]);
        staging->ring[i] = (staging_slot){0};
    }
    lock_release(&staging->ring_lock);
    *bytes = (size_t)workers * SLOT_BYTES + SMALL_BYTES;
    return CUDA_SUCCESS;
}

static CUresult carry_up(const transfer *all, const staging_slot *slot, size_t offset, size_t bytes)
{
    CUDA_TRY(cuda_driver.cuEventSynchronize(slot->carried));
    memcpy(slot->memory, all->host + offset, bytes);
    CUDA_TRY(cuda_driver.cuMemcpyHtoDAsync(all->card + offset, slot->memory, bytes, all->stream));
    return cuda_driver.cuEventRecord(slot->carried, all->stream);
}

static CUresult carry_down(const transfer *all, const staging_slot *slot, size_t offset,
                           size_t bytes)
{
    CUDA_TRY(cuda_driver.cuEventSynchronize(slot->carried)); /* an upload in another stream */
    CUDA_TRY(cuda_driver.cuMemcpyDtoHAsync(slot->memory, all->card + offset, bytes, all->stream));
    CUDA_TRY(cuda_driver.cuEventRecord(slot->carried, all->stream));
    CUDA_TRY(cuda_driver.cuEventSynchronize(slot->carried));
    memcpy(all->host + offset, slot->memory, bytes);
    return CUDA_SUCCESS;
}

static bool carry_piece(void *data, int64_t piece, int worker)
{
    transfer *all = data;
    size_t offset = (size_t)piece * all->piece_bytes, left = all->bytes - offset;
    CUresult result = IN_CONTEXT(all->staging->context,
                                 all->carry(all, &all->staging->ring[worker], offset,
                                            left < all->piece_bytes ? left : all->piece_bytes));
    if (result != CUDA_SUCCESS)
        all->failure = result;
    return result == CUDA_SUCCESS;
}

static CUresult carry_through_ring(transfer *all)
{
    cuda_staging *staging = all->staging;
    /* That handle means another stream on each thread. */
    int workers = all->stream == CU_STREAM_PER_THREAD ? 1 : staging->most_workers;
    size_t steps = all->bytes / LEAST_PIECE_BYTES / (size_t)workers, step = LEAST_PIECE_BYTES;
    all->piece_bytes = steps < 1 ? step : steps * step < SLOT_BYTES ? steps * step : SLOT_BYTES;
    int64_t pieces = (int64_t)((all->bytes + all->piece_bytes - 1) / all->piece_bytes);

    lock_take(&staging->ring_lock);
    for (int i = 0; i < workers && i < pieces && all->failure == CUDA_SUCCESS; i++)
        all->failure = prepare_slot(&staging->ring[i], SLOT_BYTES);
    if (all->failure == CUDA_SUCCESS)
        threads_run(workers, pieces, carry_piece, all);
    lock_release(&staging->ring_lock);
    return all->failure;
}

CUresult staging_upload(cuda_staging *staging, CUstream stream, CUdeviceptr to, const void *from,
                        size_t bytes)
{
    /* Memory that the card can reach, as when somebody else has locked it, is read only later. */
    if (bytes <= SMALL_BYTES && !staging->reads_pageable && !cuda_is_locked(from))
        return cuda_driver.cuMemcpyHtoDAsync(to, from, bytes, stream);
    return carry_through_ring(&(transfer){.staging = staging,
                                          .stream = stream,
                                          .carry = carry_up,
                                          .host = (char *)from,
                                          .card = to,
                                          .bytes = bytes});
}

static CUresult download_small(staging_slot *slot, CUstream stream, void *to, CUdeviceptr from,
                               size_t bytes)
{
    CUDA_TRY(prepare_slot(slot, SMALL_BYTES));
    CUDA_TRY(cuda_driver.cuMemcpyDtoHAsync(slot->memory, from, bytes, stream));
    CUDA_TRY(cuda_driver.cuStreamSynchronize(stream));
    memcpy(to, slot->memory, bytes);
    return CUDA_SUCCESS;
}

CUresult staging_download(cuda_staging *staging, CUstream stream, void *to, CUdeviceptr from,
                          size_t bytes)
{
    if (bytes <= SMALL_BYTES && lock_try(&staging->small_lock)) {
        CUresult result = download_small(&staging->small, stream, to, from, bytes);
        lock_release(&staging->small_lock);
        return result;
    }
    /* Or the workers would spin, and hold the ring, for as long as the kernels run. */
    CUDA_TRY(cuda_driver.cuStreamSynchronize(stream));
    return carry_through_ring(&(transfer){.staging = staging,
                                          .stream = stream,
                                          .carry = carry_down,
                                          .host = to,
                                          .card = from,
                                          .bytes = bytes});
}
