#include "memory/recording.h"

#include "core/error.h"

#include <stdlib.h>

/* Beyond this, the kernels take longer than preparing them does. */
enum { MOST_LAUNCHES = 128 };

static void clear(recording *self)
{
    for (int i = 0; i < self->tables.count; i++)
        vxg_image_unref(self->tables.items[i]);
    for (int i = 0; i < self->kernels.count; i++)
        cached_kernel_release(self->kernels.items[i]);
    self->calls.count = self->kernels.count = self->blocks.count = self->tables.count = 0;
    text_clear(&self->arguments);
    self->contents = (hash){0};
    self->is_spoiled = false;
}

vxg_status recording_begin(recording *self, queue *recorded)
{
    TRY(queue_flush_replays(recorded));
    clear(self);
    TRY(queue_prepare(recorded));
    self->operations = fence_operations(recorded->fence);
    recorded->recording = self;
    return VXG_OK;
}

bool recording_end(recording *self, queue *recorded)
{
    recorded->recording = NULL;
    if (self->is_spoiled || fence_operations(recorded->fence) != self->operations)
        return false;
    const char *arguments = self->arguments.characters;
    for (device_call *call = self->calls.items; call < self->calls.items + self->calls.count;
         call++) {
        call->launch.arguments = arguments;
        arguments += call->launch.argument_bytes;
    }
    return true;
}

void recording_free(recording *self)
{
    clear(self);
    free(self->calls.items);
    free((void *)self->kernels.items);
    free(self->blocks.items);
    free((void *)self->tables.items);
    text_free(&self->arguments);
}

void recording_spoil(recording *self)
{
    if (self)
        self->is_spoiled = true;
}

void recording_add_launch(recording *self, cached_kernel *kernel, const device_launch *call)
{
    if (!self || self->is_spoiled)
        return;
    text_add_bytes(&self->arguments, call->arguments, call->argument_bytes);
    hash_add_integer(&self->contents, kernel->number);
    hash_add(&self->contents, call->blocks, sizeof call->blocks);
    hash_add(&self->contents, call->threads, sizeof call->threads);
    hash_add_integer(&self->contents, call->shared_bytes);
    hash_add(&self->contents, call->arguments, call->argument_bytes);
    self->is_spoiled = self->arguments.failed || self->calls.count == MOST_LAUNCHES ||
                       LIST_ADD(self->calls, (device_call){NULL, *call}) != VXG_OK ||
                       LIST_ADD(self->kernels, cached_kernel_retain(kernel)) != VXG_OK;
}

void recording_add_upload(recording *self)
{
    if (self)
        self->operations++;
}

void recording_add_block(recording *self, const block *taken)
{
    if (!self || self->is_spoiled)
        return;
    recorded_block *known = recording_find_block(self, taken->memory);
    if (known) {
        known->is_reused = true;
        return;
    }
    self->is_spoiled = taken->side != ON_DEVICE || taken->release ||
                       LIST_ADD(self->blocks, (recorded_block){.memory = taken->memory,
                                                               .bytes = taken->bytes}) != VXG_OK;
}

void recording_add_table(recording *self, vxg_image *table, const void *memory)
{
    if (!self || self->is_spoiled)
        return;
    recording_forget_block(self, memory);
    if (LIST_ADD(self->tables, table) == VXG_OK)
        vxg_image_ref(table);
    else
        self->is_spoiled = true;
}

recorded_block *recording_find_block(const recording *self, const void *memory)
{
    for (int i = 0; i < self->blocks.count; i++)
        if (self->blocks.items[i].memory == memory)
            return &self->blocks.items[i];
    return NULL;
}

void recording_forget_block(recording *self, const void *memory)
{
    recorded_block *found = recording_find_block(self, memory);
    if (!found)
        return;
    self->is_spoiled |= found->is_reused;
    *found = self->blocks.items[--self->blocks.count];
}

bool recording_take_blocks(recording *self, queue *taker)
{
    for (int i = 0; i < self->blocks.count; i++) {
        recorded_block *one = &self->blocks.items[i];
        if (!(one->held = pool_take_again(taker, one->memory, one->bytes)))
            return false;
    }
    return true;
}

void recording_give_blocks(recording *self, queue *taker)
{
    for (int i = 0; i < self->blocks.count; i++) {
        recorded_block *one = &self->blocks.items[i];
        if (one->held)
            pool_give(taker->context, one->held);
        one->held = NULL;
    }
}

vxg_status recording_replay(const recording *self, queue *user)
{
    for (int i = 0; i < self->calls.count; i++) {
        TRY(cached_kernel_load(self->kernels.items[i]));
        self->calls.items[i].kernel = self->kernels.items[i]->work.kernel;
    }
    TRY(queue_prepare(user));
    TRY(fence_defer(user->fence, &user->batch, self->calls.count, self->calls.items,
                    self->contents));
    queue_count(user, VXG_LAUNCHES, self->calls.count);
    return VXG_OK;
}
