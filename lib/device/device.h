/* A device is a small table of functions. Only the data manager calls them. Any thread may. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "fft/shape.h"

#include <voxgraft/filter.h>

typedef struct device device;
typedef struct device_stream device_stream;
typedef struct device_kernel device_kernel;
typedef struct device_graphics device_graphics;
typedef struct device_graph device_graph;

enum { DEVICE_ARGUMENT_BYTES = 4096 };
/* A launch waits while its stream holds this many, since queued work cannot be cancelled. */
enum { MOST_QUEUED_LAUNCHES = 32 };

/* Lengths are at least 1 and within CUDA's limits. */
typedef struct device_launch {
    unsigned blocks[3], threads[3];
    size_t shared_bytes;   /* dynamic shared memory */
    const void *arguments; /* the entry's one parameter; needed only during the call */
    size_t argument_bytes;
} device_launch;

typedef struct device_call {
    device_kernel *kernel;
    device_launch launch;
} device_call;

/* The first members of each device's plans and textures. */
typedef struct device_fft {
    size_t work_bytes;
} device_fft;

typedef struct device_texture {
    uint64_t handle; /* a cudaTextureObject_t */
} device_texture;

/* Within CUDA's limits. */
typedef struct texture_shape {
    vxg_type type;
    int dimension;
    int64_t components, size[3];
    vxg_border border;
    unsigned flags;
} texture_shape;

typedef enum sim_setting {
    SIM_FAILING_CALL, /* the Nth from now fails, once; 0 means none */
    SIM_CAPACITY      /* in bytes; 0 means unlimited */
} sim_setting;

typedef struct device_functions {
    /* Everything it gave out has been given back by then. */
    void (*close)(device *self);

    /* Aligned to 256 bytes. Fails with VXG_ERROR_MEMORY when the card is full. */
    vxg_status (*allocate)(device *self, size_t bytes, void **memory);
    /* No queued work uses it any more. */
    void (*release)(device *self, void *memory);
    /* The bytes that could be allocated now. */
    size_t (*room)(device *self);
    /* Keeps the page-locked memory for transfers near `most` bytes, and gives what it may take.
     * NULL on sim. */
    size_t (*limit_staging)(device *self, size_t most);
    /* Page-locks host memory. `ours` says whether to unlock it: the caller may have locked it. */
    vxg_status (*lock)(device *self, void *host, size_t bytes, bool *ours);
    void (*unlock)(device *self, void *host);

    /* A new stream that is ordered with CUDA's legacy default stream, or the caller's `handle`. */
    vxg_status (*open_stream)(device *self, bool adopt, void *handle, device_stream **stream);
    void (*close_stream)(device *self, device_stream *stream);

    /* Between these two, the device is this thread's current one, and CUDA's legacy default stream
     * is ordered with the stream, whose cudaStream_t is `handle`. They may nest. NULL on sim. */
    vxg_status (*share_stream)(device *self, device_stream *stream, void **handle);
    vxg_status (*reclaim_stream)(device *self, device_stream *stream);

    /* Transfers are ordered in the stream. Unless the host memory is `locked`, the device is done
     * with it on return: an upload has read it, and a download has waited and filled it. */
    vxg_status (*upload)(device *self, device_stream *stream, void *to, const void *from,
                         size_t bytes, bool locked);
    vxg_status (*download)(device *self, device_stream *stream, void *to, const void *from,
                           size_t bytes, bool locked);
    vxg_status (*copy)(device *self, device_stream *stream, void *to, const void *from,
                       size_t bytes);

    /* `source` is CUDA C++ without includes. The device puts its own dialect header before it,
     * which turns __global__ functions into __device__ ones and defines VXG_ENTRY. The source ends:
     *
     *     VXG_ENTRY(entry, threads in a block, least blocks on a multiprocessor, argument type)
     *     { some_kernel(arguments.first, arguments.second); }
     *
     * A source that does not compile fails with VXG_ERROR_DEVICE and the compiler's messages.
     * The card is left alone, since the program may be capturing a graph in another thread. */
    vxg_status (*compile)(device *self, const char *source, const char *entry,
                          device_kernel **kernel);
    /* Comes before the kernel's first launch. NULL on sim. */
    vxg_status (*load)(device *self, device_kernel *kernel);
    void (*free_kernel)(device *self, device_kernel *kernel);
    vxg_status (*launch)(device *self, device_stream *stream, device_kernel *kernel,
                         const device_launch *launch);

    /* Launches in a row, which are then queued by one call. NULL on sim. */
    vxg_status (*make_graph)(device *self, int count, const device_call *calls,
                             device_graph **graph);
    void (*free_graph)(device *self, device_graph *graph);
    vxg_status (*run_graph)(device *self, device_stream *stream, device_graph *graph, int count);

    /* A plan serves one stream at a time. Its data are aligned as complex numbers. */
    vxg_status (*plan_fft)(device *self, const fft_shape *shape, device_fft **plan);
    void (*free_fft)(device *self, device_fft *plan);
    vxg_status (*run_fft)(device *self, device_stream *stream, device_fft *plan, void *from,
                          void *to, void *work);

    /* A texture has memory of its own, which is filled from packed voxels on the device. */
    vxg_status (*make_texture)(device *self, const texture_shape *shape, device_texture **texture);
    void (*free_texture)(device *self, device_texture *texture);
    vxg_status (*fill_texture)(device *self, device_stream *stream, device_texture *texture,
                               const void *voxels);

    /* Registers a buffer of the current OpenGL context, or gives NULL if that is out of the card's
     * reach. Mapping waits for OpenGL, and unmapping follows finished work. NULL on sim. */
    vxg_status (*register_opengl)(device *self, unsigned name, device_graphics **registered);
    void (*unregister_graphics)(device *self, device_graphics *registered);
    vxg_status (*map_graphics)(device *self, device_graphics *registered, size_t bytes,
                               void **memory);
    vxg_status (*unmap_graphics)(device *self, device_graphics *registered);

    /* Afterwards nothing is queued, even on failure, when queued work may not have been done. */
    vxg_status (*wait)(device *self, device_stream *stream);

    /* Waits for the work that any code of this process has queued. NULL on sim. */
    vxg_status (*wait_for_all)(device *self);
    /* Makes later work in the stream follow all that, without a wait where the driver can. NULL on
     * sim. */
    vxg_status (*follow_all)(device *self, device_stream *stream);
    /* Makes later work in `next` follow what `previous` holds. Both are a cudaStream_t. NULL on
     * sim. */
    vxg_status (*order_streams)(device *self, void *previous, void *next);

    /* Whether this process was forked from the one that opened it. Every call fails then, and
     * what is given back is merely forgotten. NULL on sim, which survives a fork. */
    bool (*is_inherited)(const device *self);

    /* Queues the poisoning of recycled memory, which never counts as a call that may fail.
     * NULL on a real device. */
    void (*poison)(device *self, device_stream *stream, void *memory, size_t bytes);
    /* NULL on a real device. */
    void (*simulate)(device *self, sim_setting setting, int64_t value);
} device_functions;

/* The first member of each kind of device. */
struct device {
    const device_functions *functions;
    const char *kind; /* "cuda" or "sim" */
    int ordinal;
    char description[192];
};

/* These fail with VXG_ERROR_UNSUPPORTED and a message that says what is missing. */
vxg_status cuda_device_open(int ordinal, device **opened);
vxg_status sim_device_open(device **opened);

#endif
