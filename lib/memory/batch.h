/* Replayed launches are collected, and go to the device together. A batch that keeps coming back
 * becomes a CUDA graph, which is queued in less time than one launch takes. */
#ifndef MEMORY_BATCH_H
#define MEMORY_BATCH_H

#include "core/hash.h"
#include "core/list.h"
#include "device/device.h"

enum { KNOWN_BATCHES = 8 };

typedef struct known_batch {
    hash contents;
    int repeats; /* -1 once it has had its graph made */
    uint64_t last_seen;
    device_graph *graph;
} known_batch;

/* Starts zeroed. */
typedef struct launch_batch {
    LIST(device_call) calls;
    hash contents;
    known_batch known[KNOWN_BATCHES];
    uint64_t launched;
} launch_batch;

/* `contents` stands for the calls, whose arguments must last until the launch. */
vxg_status batch_add(launch_batch *self, int count, const device_call *calls, hash contents);
/* Empties the batch, whatever the outcome. */
vxg_status batch_launch(launch_batch *self, device *owner, device_stream *stream);
void batch_free(launch_batch *self, device *owner);

#endif
