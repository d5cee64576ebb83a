#include "passes/steps.h"

#include "body/failure.h"
#include "core/info.h"
#include "core/region.h"
#include "device/profiler.h"
#include "job/job.h"
#include "memory/recording.h"
#include "memory/timeline.h"
#include "passes/following.h"
#include "passes/replay.h"

#include <inttypes.h>
#include <string.h>

static void release_if_dead(node_output *output)
{
    if (output->readers == 0 && output->result->is_transient && !output->is_held)
        image_set(&output->result->image, NULL);
}

static void complete(node *member, void *data)
{
    queue *used = data;
    vxg_filter *filter = member->filter;
    const char *where = member->side == ON_DEVICE ? used->context->device->kind : "cpu";
    for (vxg_filter *named = filter; named;
         named = is_part_of_composite(named) ? named->pipeline->owner : NULL)
        named->cache.device = where;
    filter->cache.ran_on_device = member->side == ON_DEVICE;
    filter->cache.computed_version = filter->stamps.version;
    member->first->has_run = true;
    filter->pipeline->top->failure.is_unchecked |=
        filter->hooks.fails_late && member->side == ON_DEVICE;
    queue_count(used, VXG_FILTERS_RUN, 1);
    if (filter->file.path)
        queue_count(used, VXG_VOXELS_WRITTEN, region_voxels(&member->inputs->requested));

    FOR_EACH_OUTPUT (output, member) {
        output->result->is_transient = !output->is_pinned;
        if (output->result->image && member == member->first)
            output->outlet->cache.result_stamp = buffer_stamp(output->result->image->buffer);
        release_if_dead(output);
    }
    FOR_EACH_INPUT (input, member) {
        if (input->from) {
            input->from->readers--;
            release_if_dead(input->from);
        }
    }
}

static void forget(node *member, void *data)
{
    (void)data;
    node_drop_results(member);
}

/* ---- The explanation ---- */

static void name_member(node *member, void *data)
{
    text *line = data;
    if (line->length)
        text_add(line, " + ");
    text_add(line, member->filter->type->name);
}

static const char *name_step(update *current, node *root)
{
    text_clear(&current->step_name);
    visit_step(root, name_member, &current->step_name);
    return text_string(&current->step_name);
}

static void explain_count(text *line, const int64_t *before, const queue *used, vxg_counter counter,
                          const char *one, const char *many)
{
    int64_t count = used->counters[counter] - before[counter];
    if (count < 1)
        return;
    text_add(line, ", ");
    text_add(line, info_format_size(1, &count).text);
    text_add(line, " ");
    text_add(line, count == 1 ? one : many);
}

static void explain(text *line, const node *root, const char *name, const int64_t *before,
                    bool in_place)
{
    const queue *used = queue_of(root->filter);
    text_add(line, root->side == ON_DEVICE ? used->context->device->kind : "cpu");
    text_add(line, ": ");
    text_add(line, name);
    for (int output = 0; output < root->output_count; output++) {
        text_add(line, output ? " and " : " -> ");
        text_add(line, info_format(&root->outputs[output].result->image->info).text);
    }
    if (in_place)
        text_add(line, ", in place");
    explain_count(line, before, used, VXG_LAUNCHES, "launch", "launches");
    explain_count(line, before, used, VXG_UPLOADS, "upload", "uploads");
    explain_count(line, before, used, VXG_DOWNLOADS, "download", "downloads");
    explain_count(line, before, used, VXG_DEVICE_ALLOCATIONS, "new device buffer",
                  "new device buffers");
    explain_count(line, before, used, VXG_HOST_ALLOCATIONS, "new host buffer", "new host buffers");
    text_add(line, "\n");
}

/* ---- Running ---- */

/* A replay that has moved and allocated nothing reads as the last such one did. */
static void explain_step(update *current, node *root, const int64_t *before,
                         const step_outcome *outcome)
{
    text *all = &current->pipeline->explanation, *known = outcome->explanation;
    for (vxg_counter counter = VXG_DEVICE_ALLOCATIONS; counter <= VXG_DOWNLOADS; counter++)
        known = current->queue->counters[counter] == before[counter] ? known : NULL;
    if (!known || known->length == 0)
        explain(known ? known : all, root, name_step(current, root), before, outcome->is_in_place);
    if (known)
        text_add_bytes(all, known->characters, known->length);
}

static vxg_status run_step(update *current, node *root)
{
    /* No file is written from a value that would be refused. */
    if (root->side == ON_HOST && root->input_count > 0) {
        TRY(failure_check(current->pipeline->top));
        TRY(following_check(current));
    }
    queue *used = current->queue;
    int64_t before[COUNTER_COUNT];
    memcpy(before, used->counters, sizeof before);
    step_outcome outcome = {0};
    /* A replay has no ranges. */
    bool is_profiled = !profiler_is_absent() && profiler_begin(name_step(current, root));
    if (is_profiled || (used->recording && !is_step_repeatable(root)))
        recording_spoil(used->recording);
    double start = timeline_start(used->context);
    vxg_status status = is_profiled ? job_run_step(current, root, &outcome.is_in_place)
                                    : replay_or_run(current, root, &outcome);
    if (start != 0 && !is_nested(current))
        timeline_add(used->context, name_step(current, root), start);
    if (is_profiled)
        profiler_end();
    if (status != VXG_OK) {
        visit_step(root, forget, NULL);
        current->failed = core_or_root(root)->first;
        return filter_blame(current->failed->filter, status);
    }
    if (!is_nested(current) && !current->is_quiet)
        explain_step(current, root, before, &outcome);
    visit_step(root, complete, used);
    return VXG_OK;
}

double steps_in(const vxg_filter *filter)
{
    if (!filter->inner || !filter->inner->is_loop)
        return 1;
    double in_an_iteration = 0;
    for (int i = 0; i < filter->inner->filters.count; i++)
        if (filter->inner->filters.items[i]->input_count > 0)
            in_an_iteration += steps_in(filter->inner->filters.items[i]);
    /* A loop's first parameter is its number of iterations. */
    return 1 + (double)filter->values->numbers[0] * in_an_iteration;
}

vxg_status run_steps(update *current, double share)
{
    double count = 0, part = share * (1 - current->step_start);
    FOR_EACH_NODE (root, current->plan.steps)
        count += steps_in(root->filter);
    FOR_EACH_NODE (root, current->plan.steps) {
        current->step_share = part * steps_in(root->filter) / count;
        TRY(report_progress(current, 0));
        TRY(run_step(current, root));
        current->step_start += current->step_share;
    }
    return VXG_OK;
}
