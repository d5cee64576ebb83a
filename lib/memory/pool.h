/* The only code that allocates or frees device memory and the host's voxel memory.
 *
 * A block that is given back stays with the queue that took it, so that no pipeline takes what
 * another will need again. Once that queue is closed, any other may have the block.
 *
 * What lasts into the next update, such as a source's copy, never gets a block that has served for
 * passing work in this one: the next update would need that block again, and allocate. */
#ifndef MEMORY_POOL_H
#define MEMORY_POOL_H

#include "core/hash.h"
#include "core/tasks.h"
#include "memory/queue.h"

/* In the checking mode, a block has this much spare memory on either side. */
enum { GUARD_BYTES = 4096 };

typedef struct block {
    void *memory;
    size_t bytes, guard_bytes;
    side side;
    fence *user, *writer; /* the last queued work that touched it, and that wrote it */
    bool was_exported;    /* work that another library has queued may still use it */
    uint64_t queue_id;
    int age; /* how many of its queue's allocating updates have ended since it was taken */
    int64_t passing_in; /* its queue's `round` when it was last taken for passing work */
    struct block *next;

    /* Of an object that was made from a recipe; `memory` points to it. */
    hash key;
    uint64_t purpose;
    void (*release)(device *owner, void *object);
    hash contents; /* what a texture holds, unless `filler` fails */
    fence *filler;
} block;

/* How to make something that the pool keeps as it does memory: an FFT plan or a texture. */
typedef struct recipe {
    side side;
    size_t bytes;     /* that it holds; 0 for a plan */
    hash key;         /* objects with one key can stand in for each other */
    uint64_t purpose; /* but a queue keeps one for each purpose, since their contents last */
    bool is_lasting;
    const void *details;
    vxg_status (*make)(device *owner, const void *details, void **object);
    void (*release)(device *owner, void *object);
} recipe;

/* Waits for the whole device if the block was exported, and clears that mark. */
vxg_status block_wait_for_others(block *used, const vxg_context *context);

vxg_status pool_take(queue *taker, side where, size_t bytes, block **taken);
vxg_status pool_take_object(queue *taker, const recipe *wanted, block **taken);
/* The queue's idle block at that address on the device, or NULL. The queue must be queueing. */
block *pool_take_again(queue *taker, const void *memory, size_t bytes);
/* Work that is still queued may use the block. */
void pool_give(vxg_context *context, block *given);

/* The most that the pool may hold, by the context's option and by `ulimit`, or 0 for no limit. */
int64_t pool_limit(const vxg_context *context, side where);
task_budget pool_codec_budget(const vxg_context *context);
/* The bytes that could be taken now, idle ones included: within the limit, and within what the card
 * has free or the host has at all. */
int64_t pool_room(vxg_context *context, side where);
/* Whether `bytes` would fit if nothing else were held. The card is asked only about many. */
bool pool_could_hold(vxg_context *context, side where, double bytes);
/* Whether there is room for `bytes`. It is quick if there was when the card was last asked. */
bool pool_has_room(vxg_context *context, side where, double bytes);
/* The same if that is plain without counting idle blocks, and else false. */
bool pool_has_ample_room(const vxg_context *context, side where, double bytes);

void pool_trim(vxg_context *context);
/* Frees the blocks that have been idle longest, until those left have `most` bytes. */
void pool_shed(vxg_context *context, side where, int64_t most);
/* After an update that had to allocate: frees blocks of shapes that are no longer in use. */
void pool_age(queue *owner);

#endif
