#include "plan/steps.h"

#include "core/info.h"
#include "core/region.h"
#include "device/profiler.h"
#include "job/job.h"
#include "memory/recording.h"
#include "pipeline/progress.h"
#include "pipeline/replay.h"
#include "plan/following.h"
#include "plan/fusion.h"

#include <inttypes.h>
#include <string.h>

void visit_step(vxg_filter *root, step_visitor *visitor, void *data)
{
    vxg_filter *core = root->group.core;
    for (int input = 0; core && input < core->input_count; input++)
        if (core->inputs[input].is_fused)
            visit_step(producer_of(&core->inputs[input]).filter, visitor, data);
    if (core && !core->formula.text)
        visitor(core, data);
    for (vxg_filter *member = root->group.first; member; member = member->next_member)
        visitor(member, data);
}

static void release_if_dead(outlet *output)
{
    if (output->readers == 0 && output->is_transient && !output->is_held)
        image_set(&output->result, NULL);
}

static void complete(vxg_filter *member, void *data)
{
    const update *current = data;
    queue *used = queue_of(member);
    const char *where = member->side == ON_DEVICE ? used->context->device->kind : "cpu";
    member->device = where;
    for (vxg_filter *owner = member->pipeline->owner; owner && is_composite(owner);
         owner = owner->pipeline->owner)
        owner->device = where;
    member->computed_version = member->version;
    member->has_run = true;
    queue_count(used, VXG_FILTERS_RUN, 1);
    if (member->file.path)
        queue_count(used, VXG_VOXELS_WRITTEN, region_voxels(&member->inputs->requested));

    for (int which = 0; which < member->type->outputs; which++) {
        outlet *output = &member->outputs[which];
        output->is_transient = output->pinned_pass != current->pass;
        if (output->result)
            output->result_stamp = buffer_stamp(output->result->buffer);
        release_if_dead(output);
    }
    for (int input = 0; input < member->input_count; input++) {
        if (member->inputs[input].from.filter) {
            outlet *read = outlet_at(producer_of(&member->inputs[input]));
            read->readers--;
            release_if_dead(read);
        }
    }
}

static void forget(vxg_filter *member, void *data)
{
    (void)data;
    filter_drop_results(member);
}

/* ---- The explanation ---- */

static void name_member(vxg_filter *member, void *data)
{
    text *line = data;
    if (line->length)
        text_add(line, " + ");
    text_add(line, member->type->name);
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

static void explain(text *line, vxg_filter *root, const char *name, const int64_t *before,
                    bool in_place)
{
    const queue *used = queue_of(root);
    text_add(line, root->side == ON_DEVICE ? used->context->device->kind : "cpu");
    text_add(line, ": ");
    text_add(line, name);
    for (int output = 0; output < root->type->outputs; output++) {
        text_add(line, output ? " and " : " -> ");
        text_add(line, info_format(&root->outputs[output].result->info).text);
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

static vxg_status run_step(vxg_pipeline *planner, vxg_filter *root)
{
    /* No file is written from a value that would be refused. */
    if (root->side == ON_HOST && root->input_count > 0)
        TRY(following_check(planner));
    int64_t before[COUNTER_COUNT];
    memcpy(before, queue_of(root)->counters, sizeof before);
    bool in_place = false;
    text *name = &planner->step_name;
    text_clear(name);
    visit_step(root, name_member, name);
    if (profiler_begin(text_string(name)))
        recording_spoil(queue_of(root)->recording); /* a replay has no ranges */
    vxg_status status = job_run_step(planner, root, &in_place);
    profiler_end();
    if (status != VXG_OK) {
        visit_step(root, forget, NULL);
        return filter_blame(root->group.core ? root->group.core : root, status);
    }
    if (!planner->owner && !planner->update.is_quiet)
        explain(&planner->explanation, root, text_string(name), before, in_place);
    visit_step(root, complete, &planner->update);
    return VXG_OK;
}

static vxg_status take_turn(vxg_pipeline *planner, vxg_filter *root)
{
    TRY(report_progress(planner, 0));
    TRY(run_step(planner, root));
    planner->update.step_start += planner->update.step_share;
    return VXG_OK;
}

/* Such a filter may read a file that a step of the same update replaces. */
static bool is_source_step(const vxg_filter *filter)
{
    return leads_a_step(filter) && !filter->group.first && filter->input_count == 0;
}

static vxg_status run_in_order(vxg_pipeline *planner, double share)
{
    update *current = &planner->update;
    int steps = 0;
    for (int i = 0; i < current->visited.count; i++)
        steps += leads_a_step(current->visited.items[i]);
    current->step_share = steps ? share * (1 - current->step_start) / steps : 0;

    bool has_run_sources = false;
    for (int i = 0; i < current->visited.count; i++) {
        vxg_filter *filter = current->visited.items[i];
        if (!leads_a_step(filter) || (has_run_sources && is_source_step(filter)))
            continue;
        if (filter->type->outputs == 0 && !measures(filter) && !has_run_sources) {
            for (int later = i + 1; later < current->visited.count; later++)
                if (is_source_step(current->visited.items[later]))
                    TRY(take_turn(planner, current->visited.items[later]));
            has_run_sources = true;
        }
        TRY(take_turn(planner, filter));
    }
    return VXG_OK;
}

vxg_status run_steps(vxg_pipeline *planner, double share)
{
    update *current = &planner->update;
    form_groups(planner);
    bool has_replayed = false;
    vxg_status status = replay_begin(planner, &has_replayed);
    if (status == VXG_OK && !has_replayed) {
        status = run_in_order(planner, share);
        replay_end(planner, status);
        return status;
    }
    for (int i = 0; i < current->visited.count; i++)
        if (leads_a_step(current->visited.items[i]))
            visit_step(current->visited.items[i], status == VXG_OK ? complete : forget, current);
    return status;
}
