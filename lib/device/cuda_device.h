/* What the parts of the cuda device share. */
#ifndef DEVICE_CUDA_DEVICE_H
#define DEVICE_CUDA_DEVICE_H

#include "device/cuda_staging.h"
#include "device/device.h"
#include "device/nvrtc.h"

#include <stdatomic.h>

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
    CUcontext context;
    bool adopted;
    _Atomic uint64_t thread; /* for CU_STREAM_PER_THREAD: whose stream holds the latest work */
    atomic_uint launches;    /* since the last wait */
    _Atomic CUevent batch_end, others_end; /* made at their first use */
    atomic_int sharers;
    CUstream set_aside;
} cuda_stream;

typedef struct cuda_kernel {
    text entry, binary; /* the second until it is loaded */
    CUmodule module;
    CUfunction function;
} cuda_kernel;

#define ON_CARD(self, call) IN_CONTEXT(((cuda_device *)(self))->context, call)

/* For calls that give something back. A garbage collector may make them while the program captures
 * a graph, which they would spoil in the thread's usual mode. */
#define GIVE_BACK(self, call)                                                                      \
    (void)ON_CARD(self, __extension__({                                                            \
                      CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;                   \
                      cuda_driver.cuThreadExchangeStreamCaptureMode(&mode);                        \
                      (void)(call);                                                                \
                      cuda_driver.cuThreadExchangeStreamCaptureMode(&mode);                        \
                  }))

/* cuda_fft.c */
vxg_status cuda_plan_fft(device *self, const fft_shape *shape, device_fft **plan);
void cuda_free_fft(device *self, device_fft *plan);
vxg_status cuda_run_fft(device *self, device_stream *stream, device_fft *plan, void *from, void *to,
                        void *work);

/* cuda_graph.c */
vxg_status cuda_make_graph(device *self, int count, const device_call *calls, device_graph **graph);
void cuda_free_graph(device *self, device_graph *graph);
vxg_status cuda_run_graph(device *self, device_stream *stream, device_graph *graph, int count);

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
vxg_status cuda_follow_all(device *self, device_stream *stream);
vxg_status cuda_order_handles(device *self, void *previous, void *next);

/* cuda_stream.c */
vxg_status cuda_open_stream(device *self, bool adopt, void *handle, device_stream **stream);
void cuda_close_stream(device *self, device_stream *stream);
vxg_status cuda_wait(device *self, device_stream *stream);
/* Where the calling thread queues the stream's next work. */
CUstream handle_of(device_stream *stream);
/* Comes before launches, to keep to MOST_QUEUED_LAUNCHES. */
vxg_status cuda_pace(device *self, device_stream *stream, int launches);
/* Makes the event unless it exists. Needs a current context. */
CUresult cuda_make_event(_Atomic CUevent *event);
/* Makes later work in `next` wait for all that `previous` holds. Needs a current context. */
CUresult cuda_order_streams(CUstream previous, CUstream next);

/* cuda_texture.c */
vxg_status cuda_make_texture(device *self, const texture_shape *shape, device_texture **texture);
void cuda_free_texture(device *self, device_texture *texture);
vxg_status cuda_fill_texture(device *self, device_stream *stream, device_texture *texture,
                             const void *voxels);

#endif
