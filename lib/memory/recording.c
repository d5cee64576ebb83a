#include "memory/recording.h"

#include "core/error.h"

#include <stdlib.h>

/* Beyond this, the kernels take longer than preparing them does. */
enum { MOST_LAUNCHES = 64 };
/* Making one costs as much as many updates save. */
enum { REPEATS_FOR_A_GRAPH = 8 };

void recording_clear(recording *self, device *owner)
{
    if (self->graph)
        owner->functions->free_graph(owner, self->graph);
    self->graph = NULL;
    self->calls.count = self->blocks.count = self->uploads = self->repeats = 0;
    text_clear(&self->arguments);
    self->is_spoiled = false;
}

void recording_free(recording *self, device *owner)
{
    recording_clear(self, owner);
    free(self->calls.items);
    free(self->blocks.items);
    text_free(&self->arguments);
}

void recording_spoil(recording *self)
{
    if (self)
        self->is_spoiled = true;
}

void recording_add_launch(recording *self, device_kernel *kernel, const device_launch *call)
{
    if (!self || self->is_spoiled)
        return;
    text_add_bytes(&self->arguments, call->arguments, call->argument_bytes);
    self->is_spoiled = self->arguments.failed || self->calls.count == MOST_LAUNCHES ||
                       LIST_ADD(self->calls, (device_call){kernel, *call}) != VXG_OK;
}

void recording_add_upload(recording *self)
{
    if (self)
        self->uploads++;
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

/* Without a graph, the launches only take longer. */
static void prepare(recording *self, device *owner)
{
    const char *arguments = self->arguments.characters;
    for (int i = 0; i < self->calls.count; i++) {
        self->calls.items[i].launch.arguments = arguments;
        arguments += self->calls.items[i].launch.argument_bytes;
    }
    if (++self->repeats == REPEATS_FOR_A_GRAPH && owner->functions->make_graph)
        owner->functions->make_graph(owner, self->calls.count, self->calls.items, &self->graph);
}

vxg_status recording_launch(recording *self, queue *user)
{
    device *owner = user->context->device;
    if (self->repeats < REPEATS_FOR_A_GRAPH)
        prepare(self, owner);
    if (self->graph)
        TRY(owner->functions->run_graph(owner, user->stream, self->graph));
    for (int i = 0; !self->graph && i < self->calls.count; i++) {
        const device_call *one = &self->calls.items[i];
        TRY(owner->functions->launch(owner, user->stream, one->kernel, &one->launch));
    }
    queue_count(user, VXG_LAUNCHES, self->calls.count);
    return VXG_OK;
}
