#include "passes/replay.h"

#include "core/info.h"
#include "job/job.h"
#include "pipeline/recorded_step.h"

/* ---- Which steps can be repeated, and when two are the same ---- */

static bool is_repeatable(const node *one)
{
    const vxg_filter *filter = one->filter;
    bool is = one->side == ON_DEVICE && !filter->inner && !makes_table(filter) &&
              !filter->type->objects && one->slab.count == 0 &&
              (has_formula(filter) || filter->hooks.is_repeatable);
    /* A measurement that has come to the host may be among the launch's arguments. */
    for (int position = 0; position < filter->parameter_count; position++)
        is &= !filter->values[position].source || filter->values[position].is_pending;
    return is;
}

static void check_member(node *member, void *is)
{
    *(bool *)is &= is_repeatable(member);
}

bool is_step_repeatable(node *root)
{
    bool is = true;
    visit_step(root, check_member, &is);
    return is;
}

enum { MOST_INPUTS = 64 };

typedef struct survey {
    hash key;
    int input_count;
    vxg_image *inputs[MOST_INPUTS]; /* the images and measurements that the step reads */
} survey;

static void note_input(survey *self, vxg_image *input)
{
    hash_add_integer(&self->key, input->offset);
    if (self->input_count++ < MOST_INPUTS)
        self->inputs[self->input_count - 1] = input;
}

static void survey_member(node *member, void *data)
{
    survey *self = data;
    const vxg_filter *filter = member->filter;
    hash_add_integer(&self->key, filter->stamps.informed);
    FOR_EACH_OUTPUT (output, member) {
        hash_add(&self->key, &output->region, sizeof output->region);
        hash_add_integer(&self->key, output->destination != NULL);
    }
    FOR_EACH_INPUT (input, member) {
        if (!is_read_from_memory(member, input))
            continue;
        const held_image *read = input->from->result;
        hash_add(&self->key, &read->region, sizeof read->region);
        hash_add_integer(&self->key, input_is_spare(input, input->from->readers)
                                         ? (uint64_t)input->from->readers
                                         : 0);
        note_input(self, read->image);
    }
    for (int position = 0; position < filter->parameter_count; position++)
        if (filter->values[position].source)
            note_input(self, filter->values[position].source);
}

/* ---- Recording ---- */

static vxg_status begin_recording(recorded_step *self, queue *used, const survey *found)
{
    self->inputs.count = self->results.count = 0;
    text_clear(&self->explanation);
    for (int i = 0; i < found->input_count; i++)
        TRY(LIST_ADD(self->inputs, (recorded_input){.buffer = found->inputs[i]->buffer}));
    return recording_begin(&self->recording, used);
}

/* A result must have a block to itself, take over an input's, or lie in a bound image. */
static bool note_result(recorded_step *self, const queue *used, const vxg_image *result,
                        bool is_bound)
{
    const char *memory = buffer_address_on(result->buffer, used->context);
    recorded_result added = {memory ? memory + result->offset : NULL, .input = -1};
    for (int i = 0; self->is_in_place && !is_bound && i < self->inputs.count; i++)
        if (self->inputs.items[i].buffer == result->buffer)
            added.input = i;
    const recorded_block *own = recording_find_block(&self->recording, added.memory);
    bool is_simple = memory && (is_bound || added.input >= 0 ||
                                (own && own->bytes == vxg_info_bytes(&result->info)));
    for (int i = 0; i < self->results.count; i++)
        is_simple &= self->results.items[i].memory != added.memory;
    return is_simple && LIST_ADD(self->results, added) == VXG_OK;
}

static bool finish_recording(recorded_step *self, const queue *used, node *root)
{
    bool is_whole = true;
    for (recorded_input *input = self->inputs.items;
         input && input < self->inputs.items + self->inputs.count; input++) {
        input->memory = buffer_address_on(input->buffer, used->context);
        is_whole &= input->memory || !buffer_has_memory_on(input->buffer, used->context);
        recording_forget_block(&self->recording, input->memory);
    }
    FOR_EACH_OUTPUT (made, root) {
        const vxg_image *result = made->result->image;
        is_whole &= note_result(self, used, result, made->destination) &&
                    (!made->destination || made->destination->buffer == result->buffer);
        if (made->destination)
            recording_forget_block(&self->recording,
                                   buffer_address_on(result->buffer, used->context));
    }
    const vxg_filter *core = core_or_root(root)->filter;
    if (core->cache.measured)
        is_whole &= note_result(self, used, core->cache.measured, false);
    return is_whole && !self->recording.is_spoiled;
}

static vxg_status record(recorded_step *self, update *current, node *root, const survey *found)
{
    TRY(begin_recording(self, current->queue, found));
    vxg_status status = job_run_step(current, root, &self->is_in_place);
    if (recording_end(&self->recording, current->queue) && status == VXG_OK &&
        is_step_repeatable(root) && finish_recording(self, current->queue, root))
        self->key = found->key;
    return status;
}

/* ---- Replaying ---- */

/* Brings the inputs to the device, and says whether all images lie where they lay. */
static vxg_status find_images(const recorded_step *self, queue *used, const node *root,
                              const survey *found, bool *are_in_place)
{
    void *memory = NULL;
    for (int i = 0; *are_in_place && i < self->inputs.count; i++) {
        if (!self->inputs.items[i].memory)
            continue;
        TRY(buffer_acquire(found->inputs[i]->buffer, used, ON_DEVICE, TO_READ, &memory));
        *are_in_place = memory == self->inputs.items[i].memory;
    }
    for (int i = 0; *are_in_place && i < root->output_count; i++) {
        const vxg_image *bound = root->outputs[i].destination;
        if (!bound)
            continue;
        TRY(buffer_acquire_home(bound->buffer, used, vxg_info_bytes(&bound->info), &memory));
        *are_in_place = (char *)memory + bound->offset == self->results.items[i].memory;
    }
    return VXG_OK;
}

static vxg_status adopt_block(recorded_step *self, queue *used, const void *memory,
                              const vxg_image *result)
{
    if (!result)
        return VXG_ERROR_MEMORY;
    recorded_block *own = recording_find_block(&self->recording, memory);
    TRY(buffer_adopt(result->buffer, used, own->held));
    own->held = NULL;
    return VXG_OK;
}

static vxg_status make_output(recorded_step *self, queue *used, const survey *found,
                              const recorded_result *recorded, const node_output *made)
{
    vxg_info info = info_of_region(&made->outlet->info, &made->region);
    const vxg_image *reused =
        recorded->input >= 0 ? found->inputs[recorded->input] : made->destination;
    vxg_image *result = reused ? image_new_view(reused, &info, 0) : image_new_result(&info, true);
    made->result->image = result;
    made->result->region = made->region;
    if (!result || !reused)
        return adopt_block(self, used, recorded->memory, result);
    void *memory = NULL;
    return made->destination ? VXG_OK : image_acquire(result, used, ON_DEVICE, TO_EDIT, &memory);
}

static vxg_status make_results(recorded_step *self, queue *used, node *root, const survey *found)
{
    for (int i = 0; i < root->output_count; i++)
        TRY(make_output(self, used, found, &self->results.items[i], &root->outputs[i]));
    if (self->results.count == root->output_count)
        return VXG_OK;
    vxg_filter *core = core_or_root(root)->filter;
    vxg_info info =
        VXG_INFO(.type = VXG_F64, .dimension = 1, .size = {filter_measurement_count(core)});
    TRY(info_accept(&info, &info));
    core->cache.measured = image_new_result(&info, false);
    return adopt_block(self, used, self->results.items[root->output_count].memory,
                       core->cache.measured);
}

static vxg_status try_replay(recorded_step *self, queue *used, node *root, const survey *found,
                             bool *has_replayed)
{
    TRY(queue_prepare(used));
    *has_replayed = true;
    TRY(find_images(self, used, root, found, has_replayed));
    if (!*has_replayed || !(*has_replayed = recording_take_blocks(&self->recording, used)))
        return VXG_OK;
    TRY(make_results(self, used, root, found));
    return recording_replay(&self->recording, used);
}

vxg_status replay_or_run(update *current, node *root, step_outcome *outcome)
{
    queue *used = current->queue;
    survey found = {0};
    bool may_replay = !is_nested(current) && !used->context->checks && !used->is_streaming &&
                      !used->keeps_nothing && is_step_repeatable(root);
    if (may_replay)
        visit_step(root, survey_member, &found);
    if (!may_replay || found.input_count > MOST_INPUTS)
        return job_run_step(current, root, &outcome->is_in_place);

    recorded_step **place = &root->filter->cache.recorded;
    if (!*place && !(*place = calloc(1, sizeof **place)))
        return error_no_memory();
    recorded_step *self = *place;
    bool has_replayed = false;
    vxg_status status = VXG_OK;
    if (hash_equal(self->key, found.key)) {
        status = try_replay(self, used, root, &found, &has_replayed);
        recording_give_blocks(&self->recording, used);
    }
    if (status != VXG_OK || !has_replayed)
        self->key = (hash){0};
    if (status == VXG_OK && !has_replayed)
        status = record(self, current, root, &found);
    *outcome = (step_outcome){self->is_in_place, has_replayed ? &self->explanation : NULL};
    return status;
}
