/* The context is the data manager: it owns the device, the idle memory and the compiled kernels. */
#ifndef MEMORY_CONTEXT_H
#define MEMORY_CONTEXT_H

#include "device/device.h"
#include "memory/kernels.h"
#include "memory/opening.h"

#include <pthread.h>
#include <stdatomic.h>
#include <voxgraft/image.h>

enum { COUNTER_COUNT = VXG_WAITS + 1 };

typedef enum side { ON_HOST, ON_DEVICE } side;
enum { SIDES = 2 };

static inline side other_side(side one)
{
    return one == ON_HOST ? ON_DEVICE : ON_HOST;
}

static inline const char *side_name(side one)
{
    return one == ON_HOST ? "host" : "device";
}

struct vxg_context {
    atomic_int references;
    device *_Atomic device; /* NULL on "cpu", and while it is being opened */
    device_opening opening;
    vxg_timeline *timeline;
    void *timeline_user;
    char description[512];
    atomic_int threads;
    atomic_bool fusion, fast_paths, checks, falls_back;
    _Atomic vxg_compiling compiling;
    /* In bytes: the most that the pool may hold, or 0; and what it could when that was last asked.
     */
    _Atomic int64_t limit[SIDES], capacity[SIDES];
    _Atomic int64_t counters[COUNTER_COUNT];
    kernel_cache kernels;

    pthread_mutex_t lock;                  /* for the rest */
    device_stream *_Atomic default_stream; /* opened at first use */
    bool freed; /* by the caller, though pipelines and images may still use it */
    struct block *idle;
    struct queue *queues;
    struct postponed_release *_Atomic postponed;
    uint64_t last_queue_id;
};

vxg_context *context_ref(vxg_context *context);
void context_unref(vxg_context *context);
/* Whether a fork has put the device out of reach. */
bool context_is_inherited(const vxg_context *context);
/* Whether new work goes to the device, once that is open. After a fork, "auto" turns to the host.
 */
bool context_uses_device(const vxg_context *context);

/* CUDA's legacy default stream, which holds all work that is left unfinished. */
vxg_status context_default_stream(vxg_context *context, device_stream **stream);
/* Makes later work in one cudaStream_t follow another. NULL is the default stream. */
vxg_status context_order_streams(const vxg_context *context, void *previous, void *next);

/* Waits for work that other libraries have queued on the device. Accepts NULL. */
vxg_status context_wait_for_others(const vxg_context *context);
/* Postpones a release callback that must follow that wait. False if it cannot. */
bool context_postpone_release(vxg_context *context, vxg_release *release, void *user);
/* Waits and calls them, if there are any. No lock may be held. */
void context_release_postponed(vxg_context *context);

/* Fails unless the device is "sim". */
vxg_status context_simulate(vxg_context *context, sim_setting setting, int64_t value);

#endif
