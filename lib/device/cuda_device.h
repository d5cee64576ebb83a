/* What the parts of the cuda device share. */
#ifndef DEVICE_CUDA_DEVICE_H
#define DEVICE_CUDA_DEVICE_H

#include "device/cuda_staging.h"
#include "device/device.h"
#include "device/nvrtc.h"

typedef struct cuda_device {
    device base;
    CUdevice card;
    CUcontext context;
    int architecture; /* 90 for sm_90 */
    int most_shared_bytes;
    nvrtc_library nvrtc;
    cuda_staging staging;
} cuda_device;

typedef struct cuda_stream {
    _Atomic CUstream handle; /* other threads may wait for it while it is being shared */
    bool adopted;
    int sharers;
    CUstream set_aside;
} cuda_stream;

typedef struct cuda_kernel {
    CUmodule module;
    CUfunction function;
} cuda_kernel;

#define ON_CARD(self, call) IN_CONTEXT(((cuda_device *)(self))->context, call)

static inline CUstream handle_of(const device_stream *stream)
{
    return ((const cuda_stream *)stream)->handle;
}

/* cuda_fft.c */
vxg_status cuda_plan_fft(device *self, const fft_shape *shape, device_fft **plan);
void cuda_free_fft(device *self, device_fft *plan);
vxg_status cuda_run_fft(device *self, device_stream *stream, device_fft *plan, void *from, void *to,
                        void *work);

/* cuda_graph.c */
vxg_status cuda_make_graph(device *self, int count, const device_call *calls, device_graph **graph);
void cuda_free_graph(device *self, device_graph *graph);
vxg_status cuda_run_graph(device *self, device_stream *stream, device_graph *graph);

/* cuda_graphics.c */
vxg_status cuda_register_opengl(device *self, unsigned name, device_graphics **registered);
void cuda_unregister_graphics(device *self, device_graphics *registered);
vxg_status cuda_map_graphics(device *self, device_graphics *registered, size_t bytes,
                             void **memory);
vxg_status cuda_unmap_graphics(device *self, device_graphics *registered);

/* cuda_sharing.c */
vxg_status cuda_share_stream(device *self, device_stream *stream, void **handle);
vxg_status cuda_reclaim_stream(device *self, device_stream *stream);
vxg_status cuda_wait_for_all(device *self);

/* cuda_texture.c */
vxg_status cuda_make_texture(device *self, const texture_shape *shape, device_texture **texture);
void cuda_free_texture(device *self, device_texture *texture);
vxg_status cuda_fill_texture(device *self, device_stream *stream, device_texture *texture,
                             const void *voxels);

#endif
