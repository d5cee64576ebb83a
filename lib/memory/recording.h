/* What a queue has launched, and the blocks that it took for that, so that it can be done again. */
#ifndef MEMORY_RECORDING_H
#define MEMORY_RECORDING_H

#include "core/list.h"
#include "core/text.h"
#include "memory/pool.h"

typedef struct recorded_block {
    void *memory;
    size_t bytes;
    bool is_reused; /* it was taken more than once */
    block *held;    /* between recording_take_blocks and recording_give_blocks */
} recorded_block;

/* Starts zeroed. */
typedef struct recording {
    LIST(device_call) calls;
    LIST(recorded_block) blocks;
    text arguments; /* of the calls, one after another */
    int uploads;    /* of images, in the queue's own stream */
    int repeats;
    device_graph *graph; /* of the calls, once they have been repeated often */
    bool is_spoiled;     /* something happened that launching again would not repeat */
} recording;

void recording_clear(recording *self, device *owner);
void recording_free(recording *self, device *owner);

/* These four accept NULL, for a queue that is not being recorded. */
void recording_spoil(recording *self);
void recording_add_launch(recording *self, device_kernel *kernel, const device_launch *call);
void recording_add_upload(recording *self);
void recording_add_block(recording *self, const block *taken);

recorded_block *recording_find_block(const recording *self, const void *memory);
/* For the block of an input. Spoils the recording if launches have used it for something else. */
void recording_forget_block(recording *self, const void *memory);

/* Whether all the blocks were idle, and are held now. Give them back in either case. */
bool recording_take_blocks(recording *self, queue *taker);
void recording_give_blocks(recording *self, queue *taker);
vxg_status recording_launch(recording *self, queue *user);

#endif
