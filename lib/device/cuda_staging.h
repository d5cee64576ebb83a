/* Moves pageable memory to and from a card through a small ring of page-locked slots. */
#ifndef DEVICE_CUDA_STAGING_H
#define DEVICE_CUDA_STAGING_H

#include "device/cuda_driver.h"

#include <pthread.h>

/* One core copies about a tenth as fast as the bus carries. */
enum { STAGING_SLOTS = 12 };

typedef struct staging_slot {
    void *memory;
    CUevent carried; /* the last transfer that used it is over */
} staging_slot;

/* Slots are made when they are first needed. */
typedef struct cuda_staging {
    CUcontext context;
    int reads_pageable; /* the card can read any host memory, so the driver need not copy it */
    _Atomic int most_workers;
    pthread_mutex_t ring_lock, small_lock;
    staging_slot ring[STAGING_SLOTS];
    staging_slot small; /* for short downloads, which then never wait for the ring */
} cuda_staging;

void staging_open(cuda_staging *staging, CUdevice card, CUcontext context);
/* These need the context to be current. They are done with the host's memory on return. */
CUresult staging_close(cuda_staging *staging);
/* Shortens the ring to `most` bytes, or to one slot, and gives its size. */
CUresult staging_limit(cuda_staging *staging, size_t most, size_t *bytes);
CUresult staging_upload(cuda_staging *staging, CUstream stream, CUdeviceptr to, const void *from,
                        size_t bytes);
CUresult staging_download(cuda_staging *staging, CUstream stream, void *to, CUdeviceptr from,
                          size_t bytes);

#endif
