/* The voxels behind one or more images: a copy on the host and one on each device, each made when
 * first needed and each valid or not. Threads may share a buffer. */
#ifndef MEMORY_BUFFER_H
#define MEMORY_BUFFER_H

#include "memory/pool.h"

#include <voxgraft/image.h>

typedef struct buffer buffer;

typedef enum intent {
    TO_READ,
    TO_WRITE, /* every byte: nothing is transferred */
    TO_EDIT
} intent;

/* The next value of a clock that the whole process shares. Never 0. */
uint64_t stamp_now(void);

/* For a filter's result. The transfers of a buffer that is no image are not counted. */
buffer *buffer_new(size_t bytes, bool is_image);
/* Around the caller's memory: on the device of `context`, or on the host if that is NULL. */
buffer *buffer_wrap(vxg_context *context, void *memory, size_t bytes, vxg_release *release,
                    void *user);
/* For a new result that will stay while the filters after it run again. */
void buffer_make_lasting(buffer *self);
/* Gives a new result the block that the queue's queued work fills with its voxels. */
vxg_status buffer_adopt(buffer *self, queue *user, block *filled);
void buffer_make_read_only(buffer *self);
/* Its release callback may come after its last reference has gone, in place of a wait. */
void buffer_allow_late_release(buffer *self);
/* Its release callback need not wait for the work of vxg_submit. */
void buffer_release_in_order(buffer *self);
buffer *buffer_ref(buffer *self);
void buffer_unref(buffer *self);

size_t buffer_bytes(const buffer *self);
/* The address of the caller's memory that it wraps, or 0. */
uintptr_t buffer_wrapped_address(const buffer *self);
/* Whether a filter made it, so that it is nobody's input. */
bool buffer_is_result(const buffer *self);
/* Whether it is a result with one reference, which may be overwritten. */
bool buffer_is_spare(const buffer *self);
/* When the caller last changed it; 0 if never. */
uint64_t buffer_stamp(const buffer *self);
/* Changes whenever anybody may write to it, and is never that of another buffer. */
uint64_t buffer_contents(const buffer *self);
/* With a null context, asks about the host. */
bool buffer_is_valid_on(buffer *self, const vxg_context *context);
/* The memory of a valid copy on that device, or NULL. It does not count as a use. */
const void *buffer_address_on(buffer *self, const vxg_context *context);
/* Whether that copy has memory, be it stale or not. */
bool buffer_has_memory_on(buffer *self, const vxg_context *context);
/* Whether that copy has GUARD_BYTES on either side. */
bool buffer_is_guarded(buffer *self, const vxg_context *context);
/* Whether no copy is valid: the work that wrote it failed. */
bool buffer_is_lost(buffer *self);

/* Memory for work on the host right now, or for work that `user` queues next. */
vxg_status buffer_acquire(buffer *self, queue *user, side where, intent purpose, void **memory);
/* The same, to read the first `bytes` alone. */
vxg_status buffer_read_start(buffer *self, queue *user, side where, size_t bytes, void **memory);
/* The same for the caller, who may keep the pointer. With a null context, on the host. */
vxg_status buffer_lend(buffer *self, vxg_context *context, intent purpose, void **memory);
/* That, for work that the caller queues in a cudaStream_t to read it. It may be unfinished. */
vxg_status buffer_lend_in_stream(buffer *self, vxg_context *context, void *stream, void **memory);
/* For the queued work that writes it. */
vxg_status buffer_wait(buffer *self);
vxg_status buffer_modified(buffer *self);
vxg_status buffer_lock(buffer *self, vxg_context *context);

/* Lends memory that others may write at any time until the export ends. */
vxg_status buffer_begin_export(buffer *self, vxg_context *context, void **memory);
/* The consumer's queued work is waited for only when the memory is next used: an export may end in
 * a garbage collector during the capture of a CUDA graph, which a wait for the card would spoil. */
void buffer_end_export(buffer *self, const vxg_context *context, bool was_writable);
/* Takes memory that is so exported to have changed. */
vxg_status buffer_notice_exports(buffer *self);
/* For a hook that changes an image of the caller's. */
vxg_status buffer_edit(buffer *self, queue *user, side where, void **memory);

/* Source filters say when they take a buffer and drop it. The last to drop it frees its copy on
 * their device for the next frame, if the host has the voxels too. */
void buffer_add_source(buffer *self);
void buffer_drop_source(buffer *self, const vxg_context *context);

/* Wrapped memory may come and go: a buffer around NULL starts unmapped. Unmapping first brings the
 * memory up to date and waits for the work that uses it. */
void buffer_map(buffer *self, void *memory);
vxg_status buffer_unmap(buffer *self);
/* The `user` of a buffer that was wrapped with `release`, or NULL. */
void *buffer_owner(const buffer *self, vxg_release *release);

/* Where the caller expects voxels to arrive: the device's context, or NULL for the host. */
vxg_context *buffer_home(const buffer *self);
bool buffer_is_locked(const buffer *self, const vxg_context *context);
/* For a bound output: memory in which to write `bytes` of the buffer at its home. */
vxg_status buffer_acquire_home(buffer *self, queue *user, size_t bytes, void **memory);
/* Copies bytes from wherever they are valid to the home of `to`. */
vxg_status buffer_deliver(buffer *to, size_t to_offset, buffer *from, size_t from_offset,
                          size_t bytes, queue *user);
/* The same to `target`, which is memory of `to` that has been acquired for writing. */
vxg_status buffer_copy_into(buffer *to, side destination, void *target, buffer *from,
                            size_t from_offset, size_t bytes, queue *user);

#endif
