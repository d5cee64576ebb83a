/* Inside a buffer: its copies, and the transfers that keep them valid. */
#ifndef MEMORY_COPIES_H
#define MEMORY_COPIES_H

#include "memory/buffer.h"

typedef struct copy {
    vxg_context *context; /* whose pool or device it is in; NULL for the caller's host memory */
    block *block;         /* NULL until needed */
    bool current;         /* valid, provided that the work which writes it does not fail */
    size_t filled;        /* until then, on a device: how many bytes at its start are up to date */
    bool lent;
    struct copy *next;
} copy;

struct buffer {
    atomic_int references;
    _Atomic uint64_t stamp, contents;
    size_t bytes;
    bool is_image, is_lasting, is_read_only, may_release_late, is_released_in_order;
    copy *home; /* the copy in the caller's memory, which is `wrapped`; NULL for a result */
    vxg_release *release;
    void *release_user;

    pthread_mutex_t lock;   /* for the rest */
    copy host;              /* the first of the list of copies */
    copy *edited;           /* the copy that vxg_image_modified speaks of */
    copy *_Atomic exported; /* the copy that others may write at any time */
    int exports;
    block wrapped;
    int sources;
    vxg_context *_Atomic locked_for;
    bool must_unlock;
    bool is_unmapped; /* `wrapped` has no memory for now */
};

/* All of these are called with the buffer's lock held. A null context stands for the host. */
vxg_status copy_check_mapped(const buffer *self);
bool copy_is_valid(const copy *one);
copy *copy_find(buffer *self, const vxg_context *context);
copy *copy_find_valid(buffer *self);
copy *copy_add_on_device(buffer *self, vxg_context *context);
void copy_make_sole_valid(buffer *self, copy *kept);
vxg_status copy_check_intent(const buffer *self, intent purpose);
/* Waits for the consumers of exports that have ended. */
vxg_status copy_wait_for_others(buffer *self);
void block_note_use(block *used, fence *work, bool writes);
vxg_status copy_transfer(buffer *host_side, queue *user, side destination, void *to,
                         const void *from, size_t bytes);
vxg_status copy_refresh_host(buffer *self, queue *user);
vxg_status copy_acquire(buffer *self, queue *user, side where, intent purpose, size_t end,
                        copy **acquired);

#endif
