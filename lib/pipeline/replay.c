#include "pipeline/replay.h"

#include "core/region.h"
#include "memory/recording.h"

#include <stdlib.h>

/* An image that the launches use. Its place in the graph lasts as long as the key holds. */
typedef struct used_image {
    vxg_image **place;
    void *memory;
    vxg_info info;    /* of a result */
    vxg_image *bound; /* in whose memory a result lies, or NULL */
    bool is_measurement;
} used_image;

typedef struct replay {
    hash key; /* of the plan; zero if there is nothing to repeat */
    recording recording;
    LIST(used_image) inputs, results;
    text explanation;
    int64_t operations; /* the queue's, when the recording began */
} replay;

void replay_free(vxg_pipeline *planner)
{
    replay *self = planner->replay;
    if (!self)
        return;
    recording_free(&self->recording, planner->queue.context->device);
    free(self->inputs.items);
    free(self->results.items);
    text_free(&self->explanation);
    free(self);
}

/* ---- Which plans can be repeated, and when two are the same ---- */

static bool is_repeatable(const vxg_filter *filter)
{
    bool is = filter->side == ON_DEVICE && !filter->inner &&
              !(filter->type->flags & VXG_MAKES_TABLE) && filter->slab.count == 0 &&
              (filter->formula.text || (filter->type->flags & VXG_REPEATABLE));
    for (int position = 0; position < filter->parameter_count; position++)
        is &= !filter->values[position].follows;
    for (int which = 0; which < filter->input_count; which++) {
        const inlet *input = &filter->inputs[which];
        if (!input->from.filter || producer_of(input).filter->runs)
            continue;
        const outlet *read = outlet_at(producer_of(input));
        is &= !read->is_transient && region_equal(&read->region, &input->requested) &&
              vxg_info_bytes(&read->result->info) == buffer_bytes(read->result->buffer);
    }
    return is;
}

static bool is_input(const vxg_filter *filter, const outlet *output)
{
    return !filter->runs && output->readers > 0;
}

static void add_to_key(hash *key, const vxg_filter *filter)
{
    hash_add_integer(key, (uintptr_t)filter->outputs);
    hash_add_integer(key, filter->informed << 1 | filter->runs);
    hash_add_integer(key, (uintptr_t)filter->root);
    for (int which = 0; which < filter->type->outputs; which++) {
        const outlet *output = &filter->outputs[which];
        bool is_there = is_input(filter, output) &&
                        buffer_is_valid_on(output->result->buffer, queue_of(filter)->context);
        hash_add_integer(key, (uint64_t)output->readers << 2 | output->is_held << 1 | is_there);
        hash_add_integer(key, (uintptr_t)output->destination);
        if (filter->runs)
            hash_add(key, &output->region, sizeof output->region);
    }
}

/* Zero if the plan cannot be repeated. */
static hash key_of_plan(const vxg_pipeline *planner)
{
    const queue *used = &planner->queue;
    const update *current = &planner->update;
    hash key = {0};
    if (planner->owner || !used->context->device || used->context->checks || used->is_streaming ||
        current->measurer || planner->explanation.length > 0)
        return key;
    bool has_work = false;
    for (int i = 0; i < current->visited.count; i++) {
        const vxg_filter *filter = current->visited.items[i];
        if (filter->runs && !is_repeatable(filter))
            return (hash){0};
        has_work |= filter->runs;
        add_to_key(&key, filter);
    }
    hash_add_integer(&key, used->context->fusion);
    return has_work ? key : (hash){0};
}

/* ---- Recording ---- */

static vxg_status begin_recording(replay *self, vxg_pipeline *planner)
{
    recording_clear(&self->recording, planner->queue.context->device);
    self->inputs.count = self->results.count = 0;
    self->operations = fence_operations(planner->queue.fence);
    for (int i = 0; i < planner->update.visited.count; i++) {
        vxg_filter *filter = planner->update.visited.items[i];
        for (outlet *read = filter->outputs; read < filter->outputs + filter->type->outputs; read++)
            if (is_input(filter, read))
                TRY(LIST_ADD(self->inputs, (used_image){.place = &read->result}));
    }
    planner->queue.recording = &self->recording;
    return VXG_OK;
}

static bool find_memory(used_image *one, queue *used)
{
    return buffer_is_valid_on((*one->place)->buffer, used->context) &&
           image_acquire(*one->place, used, ON_DEVICE, TO_READ, &one->memory) == VXG_OK;
}

/* A result must have a block to itself, or lie in a bound image. */
static bool note_result(replay *self, queue *used, used_image one)
{
    if (!*one.place)
        return true;
    one.info = (*one.place)->info;
    if (!find_memory(&one, used))
        return false;
    const recorded_block *own = recording_find_block(&self->recording, one.memory);
    bool is_simple = one.bound ? one.bound->buffer == (*one.place)->buffer
                               : own && own->bytes == vxg_info_bytes(&one.info);
    for (int i = 0; i < self->results.count; i++)
        is_simple &= self->results.items[i].memory != one.memory;
    return is_simple && LIST_ADD(self->results, one) == VXG_OK;
}

static bool finish_recording(replay *self, vxg_pipeline *planner)
{
    queue *used = &planner->queue;
    /* Besides the launches, only the uploads of inputs are repeated. */
    bool is_whole = fence_operations(used->fence) - self->operations == self->recording.uploads &&
                    used->counters[VXG_DEVICE_ALLOCATIONS] == 0;
    for (int i = 0; is_whole && i < self->inputs.count; i++) {
        is_whole = find_memory(&self->inputs.items[i], used);
        recording_forget_block(&self->recording, self->inputs.items[i].memory);
    }
    for (int i = 0; is_whole && i < planner->update.visited.count; i++) {
        vxg_filter *filter = planner->update.visited.items[i];
        if (!filter->runs)
            continue;
        for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs; made++)
            is_whole &=
                note_result(self, used, (used_image){&made->result, .bound = made->destination});
        is_whole &=
            note_result(self, used, (used_image){&filter->measured, .is_measurement = true});
    }
    text_clear(&self->explanation);
    text_add(&self->explanation, text_string(&planner->explanation));
    return is_whole && !self->recording.is_spoiled && !self->explanation.failed;
}

void replay_end(vxg_pipeline *planner, vxg_status status)
{
    if (planner->owner || !planner->queue.recording)
        return;
    planner->queue.recording = NULL;
    if (status != VXG_OK || !finish_recording(planner->replay, planner))
        planner->replay->key = (hash){0};
}

/* ---- Replaying ---- */

/* Brings the inputs to the device, and says whether all images lie where they lay. */
static vxg_status find_images(const replay *self, queue *used, bool *are_in_place)
{
    void *memory = NULL;
    for (int i = 0; *are_in_place && i < self->inputs.count; i++) {
        TRY(image_acquire(*self->inputs.items[i].place, used, ON_DEVICE, TO_READ, &memory));
        *are_in_place = memory == self->inputs.items[i].memory;
    }
    for (int i = 0; *are_in_place && i < self->results.count; i++) {
        const vxg_image *bound = self->results.items[i].bound;
        if (!bound)
            continue;
        TRY(buffer_acquire_home(bound->buffer, used, vxg_info_bytes(&bound->info), &memory));
        *are_in_place = (char *)memory + bound->offset == self->results.items[i].memory;
    }
    return VXG_OK;
}

static vxg_status make_result(const replay *self, queue *used, const used_image *one)
{
    vxg_image *made = one->bound ? image_new_view(one->bound, &one->info, 0)
                                 : image_new_result(&one->info, !one->is_measurement);
    *one->place = made;
    if (!made || one->bound)
        return made ? VXG_OK : VXG_ERROR_MEMORY;
    recorded_block *own = recording_find_block(&self->recording, one->memory);
    TRY(buffer_adopt(made->buffer, used, own->held));
    own->held = NULL;
    return VXG_OK;
}

static vxg_status try_replay(replay *self, queue *used, bool *has_replayed)
{
    TRY(queue_prepare(used));
    *has_replayed = recording_take_blocks(&self->recording, used);
    TRY(find_images(self, used, has_replayed));
    if (!*has_replayed)
        return VXG_OK;
    TRY(recording_launch(&self->recording, used));
    for (int i = 0; i < self->results.count; i++)
        TRY(make_result(self, used, &self->results.items[i]));
    return VXG_OK;
}

vxg_status replay_begin(vxg_pipeline *planner, bool *has_replayed)
{
    *has_replayed = false;
    hash key = key_of_plan(planner);
    if (hash_equal(key, (hash){0}))
        return VXG_OK;
    if (!planner->replay && !(planner->replay = calloc(1, sizeof *planner->replay)))
        return error_no_memory();
    replay *self = planner->replay;
    bool is_known = hash_equal(key, self->key);
    self->key = (hash){0};
    if (!is_known) {
        TRY(begin_recording(self, planner));
        self->key = key;
        return VXG_OK;
    }
    vxg_status status = try_replay(self, &planner->queue, has_replayed);
    recording_give_blocks(&self->recording, &planner->queue);
    if (status == VXG_OK && *has_replayed) {
        self->key = key;
        text_add(&planner->explanation, text_string(&self->explanation));
    }
    return status;
}
