/* A context is a device, its data manager and the CPU threads. Threads may share one. */
#ifndef VOXGRAFT_CONTEXT_H
#define VOXGRAFT_CONTEXT_H

#include <voxgraft/status.h>

typedef struct vxg_context vxg_context;

/* `device` is "auto", "cpu", "cuda", "cuda:N" or "sim". NULL means $VOXGRAFT_DEVICE, or "auto". */
VXG_API vxg_context *vxg_context_new(const char *device);
/* The same, but it returns while the device is still starting, and the first update reads its files
 * meanwhile. If the device cannot be opened, updates fail, and so does vxg_context_wait. */
VXG_API vxg_context *vxg_context_start(const char *device);
VXG_API vxg_status vxg_context_wait(vxg_context *context);
/* Pipelines and images that still use the context keep what they need of it. */
VXG_API void vxg_context_free(vxg_context *context);

/* "cpu", "cuda" or "sim". */
VXG_API const char *vxg_context_device(const vxg_context *context);
/* One line for people: the card's name and memory, or why "auto" fell back to the CPU. */
VXG_API const char *vxg_context_description(const vxg_context *context);

typedef enum vxg_option {
    VXG_OPTION_THREADS = 1, /* CPU threads; 0, the default, means one for each core */
    VXG_OPTION_FUSION,      /* 0 runs every filter by itself; the default is 1 */
    VXG_OPTION_CHECK,       /* 1 watches hooks for bugs; the default is $VOXGRAFT_CHECK */
    /* The most bytes that the data manager may hold on the host, and on the device. A larger job
     * runs in pieces. The default, 0, means all that there is. */
    VXG_OPTION_MEMORY,
    VXG_OPTION_DEVICE_MEMORY,
    /* 1 runs a filter on the host if it cannot be cut to fit the device; the default for "auto" */
    VXG_OPTION_HOST_FALLBACK,
    /* For tests of failure: the Nth call to "sim" from now fails, once; 0 means none */
    VXG_OPTION_SIM_FAIL_CALL,
    /* For tests: 0 runs a filter's body although it has a data hook too; the default is 1 */
    VXG_OPTION_FAST_PATHS,
    VXG_OPTION_COMPILING /* a vxg_compiling */
} vxg_option;

typedef enum vxg_compiling {
    /* Each launch waits for its own kernel, which suits timing. The default on "sim". */
    VXG_COMPILE_IN_TURN = 0,
    /* New kernels are compiled side by side. After a filter's first call, its general kernels serve
     * until those for a new radius or size are ready. The default on a GPU. */
    VXG_COMPILE_IN_BACKGROUND,
    VXG_COMPILE_GENERAL_ONLY /* for tests: general kernels run wherever a filter has them */
} vxg_compiling;

VXG_API vxg_status vxg_context_set(vxg_context *context, vxg_option option, int64_t value);

/* The bytes that could still be taken within the limit, on the host or the device. */
VXG_API int64_t vxg_context_room(vxg_context *context, bool on_device);
/* Gives idle buffers back to the system and the driver. */
VXG_API void vxg_context_trim(vxg_context *context);

/* Transfers count images and pieces of images, not parameter tables or measurements.
 * Memory is what the data manager holds, idle buffers included. */
typedef enum vxg_counter {
    VXG_DEVICE_ALLOCATIONS = 0,
    VXG_HOST_ALLOCATIONS,
    VXG_UPLOADS,
    VXG_DOWNLOADS,
    VXG_UPLOADED_BYTES,
    VXG_DOWNLOADED_BYTES,
    VXG_LAUNCHES,
    VXG_COMPILATIONS, /* kernels that were not yet in memory */
    VXG_PLANS,        /* groups of filters whose program had to be built */
    VXG_FILTERS_RUN,
    VXG_DEVICE_BYTES,
    VXG_HOST_BYTES,
    VXG_PEAK_DEVICE_BYTES,
    VXG_PEAK_HOST_BYTES,
    VXG_FFT_PLANS,      /* that had to be made */
    VXG_TEXTURE_COPIES, /* of voxels that a texture did not hold yet */
    VXG_VOXELS_WRITTEN, /* to files */
    VXG_WAITS           /* of the host, for work that is queued on the device */
} vxg_counter;

/* Counts since the context was made. See vxg_pipeline_count for those of one update. */
VXG_API int64_t vxg_context_count(const vxg_context *context, vxg_counter counter);

/* Told of each phase of the work when it has ended, with times in seconds on CLOCK_MONOTONIC.
 * Phases overlap, so it may be called in several threads at once. */
typedef void vxg_timeline(void *user, const char *phase, double start, double end);
/* Call it before any pipeline uses the context. */
VXG_API vxg_status vxg_context_set_timeline(vxg_context *context, vxg_timeline *timeline,
                                            void *user);

#endif
