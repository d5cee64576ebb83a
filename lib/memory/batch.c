#include "memory/batch.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

/* Making a graph pays once a batch has come this often, or has made this many launches. */
enum { REPEATS_FOR_A_GRAPH = 8, LAUNCHES_FOR_A_GRAPH = 64 };

vxg_status batch_add(launch_batch *self, int count, const device_call *calls, hash contents)
{
    if (count == 0)
        return VXG_OK;
    if (!list_make_room(&self->calls.items, &self->calls.capacity, self->calls.count + count,
                        sizeof *calls))
        return VXG_ERROR_MEMORY;
    memcpy(self->calls.items + self->calls.count, calls, (size_t)count * sizeof *calls);
    self->calls.count += count;
    hash_add(&self->contents, &contents, sizeof contents);
    return VXG_OK;
}

static void forget(known_batch *known, device *owner)
{
    if (known->graph)
        owner->functions->free_graph(owner, known->graph);
    *known = (known_batch){0};
}

static known_batch *recognise(launch_batch *self, device *owner)
{
    known_batch *oldest = self->known;
    for (known_batch *known = self->known; known < self->known + KNOWN_BATCHES; known++) {
        if (hash_equal(known->contents, self->contents))
            return known;
        oldest = known->last_seen < oldest->last_seen ? known : oldest;
    }
    forget(oldest, owner);
    oldest->contents = self->contents;
    return oldest;
}

/* NULL if there is none yet. If making it fails, the launches only take longer. */
static device_graph *find_graph(launch_batch *self, device *owner)
{
    if (!owner->functions->make_graph || self->calls.count < 2)
        return NULL;
    known_batch *known = recognise(self, owner);
    known->last_seen = ++self->launched;
    if (known->repeats < 0)
        return known->graph;
    known->repeats++;
    if (known->repeats == REPEATS_FOR_A_GRAPH ||
        (known->repeats > 1 && known->repeats * self->calls.count >= LAUNCHES_FOR_A_GRAPH)) {
        owner->functions->make_graph(owner, self->calls.count, self->calls.items, &known->graph);
        known->repeats = -1;
    }
    return known->graph;
}

vxg_status batch_launch(launch_batch *self, device *owner, device_stream *stream)
{
    device_graph *graph = find_graph(self, owner);
    int count = self->calls.count;
    self->calls.count = 0;
    self->contents = (hash){0};
    if (graph)
        return owner->functions->run_graph(owner, stream, graph, count);
    for (int i = 0; i < count; i++)
        TRY(owner->functions->launch(owner, stream, self->calls.items[i].kernel,
                                     &self->calls.items[i].launch));
    return VXG_OK;
}

void batch_free(launch_batch *self, device *owner)
{
    for (int i = 0; i < KNOWN_BATCHES; i++)
        forget(&self->known[i], owner);
    free(self->calls.items);
}
