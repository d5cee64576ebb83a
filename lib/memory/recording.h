/* What a queue has launched, and the blocks that it took for that, so that it can be done again. */
#ifndef MEMORY_RECORDING_H
#define MEMORY_RECORDING_H

#include "core/list.h"
#include "core/text.h"
#include "memory/image.h"

typedef struct recorded_block {
    void *memory;
    size_t bytes;
    bool is_reused; /* it was taken more than once */
    block *held;    /* between recording_take_blocks and recording_give_blocks */
} recorded_block;

/* Starts zeroed. */
typedef struct recording {
    LIST(device_call) calls;
    LIST(cached_kernel *) kernels; /* of the calls, which get them at a replay */
    text arguments;                /* of the calls, one after another */
    hash contents;                 /* of the calls */
    LIST(recorded_block) blocks;
    LIST(vxg_image *) tables; /* which keep their values for the launches */
    int64_t operations;       /* that the queue will have counted if it only launches and uploads */
    bool is_spoiled;          /* something happened that launching again would not repeat */
    bool is_passing;          /* it ends within the update, as a loop's does, and its tables too */
} recording;

/* Records the queue from now on, in place of what was recorded before. */
vxg_status recording_begin(recording *self, queue *recorded);
/* Returns whether launching the calls again would repeat all that has happened. */
bool recording_end(recording *self, queue *recorded);
void recording_free(recording *self);

/* These five accept NULL, for a queue that is not being recorded. */
void recording_spoil(recording *self);
void recording_add_launch(recording *self, cached_kernel *kernel, const device_launch *call);
/* An upload that need not be repeated, or that its image sees to. */
void recording_add_upload(recording *self);
void recording_add_block(recording *self, const block *taken);
void recording_add_table(recording *self, vxg_image *table, const void *memory);

recorded_block *recording_find_block(const recording *self, const void *memory);
/* For the block of an input. Spoils the recording if launches have used it for something else. */
void recording_forget_block(recording *self, const void *memory);

/* Whether all the blocks were idle, and are held now. Give them back in either case. */
bool recording_take_blocks(recording *self, queue *taker);
void recording_give_blocks(recording *self, queue *taker);
/* Queues the calls again. They wait in the queue's batch, so the recording must last until that is
 * flushed. */
vxg_status recording_replay(const recording *self, queue *user);

#endif
