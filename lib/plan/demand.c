#include "plan/demand.h"

#include "core/region.h"
#include "job/job.h"

#include <string.h>

void demand_reset(vxg_pipeline *planner)
{
    for (int i = 0; i < planner->update.visited.count; i++) {
        vxg_filter *filter = planner->update.visited.items[i];
        if (filter->shown_version != filter->version)
            filter_drop_shown(filter);
        if (filter->computed_version != filter->version)
            filter_drop_results(filter);
        filter->is_needed = filter->runs = false;
        for (int which = 0; which < filter->type->outputs; which++) {
            outlet *output = &filter->outputs[which];
            output->is_wanted = false;
            output->is_held = output->pinned_pass == planner->update.pass;
            output->is_transient &= !output->is_held;
            output->readers = 0;
            output->destination = NULL;
        }
    }
}

void demand_output(outlet_link actual, const vxg_region *region)
{
    outlet *output = outlet_at(actual);
    output->wanted = output->is_wanted ? region_around(&output->wanted, region) : *region;
    output->is_wanted = true;
    actual.filter->is_needed = true;
}

static bool has_all_that_is_wanted(const vxg_filter *filter)
{
    if (filter->computed_version != filter->version)
        return false;
    for (int which = 0; which < filter->type->outputs; which++) {
        const outlet *output = &filter->outputs[which];
        if (output->is_wanted &&
            (!output->result || !region_contains(&output->region, &output->wanted)))
            return false;
    }
    return true;
}

bool can_compute_a_piece(const vxg_filter *filter)
{
    const vxg_filter_type *type = filter->type;
    bool can = (filter->formula.text || type->generate_input_requested_region) && !measures(filter);
    for (int output = 1; output < type->outputs; output++)
        can &= !memcmp(filter->outputs[output].info.size, filter->outputs->info.size,
                       sizeof filter->outputs->info.size);
    return can;
}

static void choose_regions(vxg_filter *filter)
{
    bool has_piece = false, splits = can_compute_a_piece(filter);
    vxg_region piece = {{0}, {0}};
    for (int which = 0; splits && which < filter->type->outputs; which++) {
        const outlet *output = &filter->outputs[which];
        if (output->is_wanted)
            piece = has_piece ? region_around(&piece, &output->wanted) : output->wanted;
        has_piece |= output->is_wanted;
    }
    for (int which = 0; which < filter->type->outputs; which++) {
        outlet *output = &filter->outputs[which];
        output->region = has_piece ? piece : region_whole(&output->info);
    }
}

static vxg_status request_for_expression(vxg_job *job)
{
    const vxg_filter *filter = job->filter;
    const int *reach = filter->traits.radius;
    int64_t radius[VXG_AXES] = {reach[0], reach[1], reach[2], reach[3]};
    for (int input = 0; input < filter->input_count; input++)
        if (filter->input_infos[input])
            vxg_job_request_around(job, input, input == 0 ? radius : NULL);
    return VXG_OK;
}

vxg_status request_inputs(vxg_filter *filter)
{
    filter->takes_slabs = false;
    for (int input = 0; input < filter->input_count; input++)
        if (filter->input_infos[input])
            filter->inputs[input].requested = region_whole(filter->input_infos[input]);
    vxg_hook *hook = filter->formula.text ? request_for_expression
                                          : filter->type->generate_input_requested_region;
    vxg_status status = hook ? job_run_hook(filter, hook, REQUESTING) : VXG_OK;
    if (filter->file.share.size[0] > 0)
        filter->inputs->requested = filter->file.share;
    return status;
}

void demand_inputs(vxg_filter *filter, bool measuring)
{
    for (int which = 0; which < filter->input_count; which++) {
        inlet *input = &filter->inputs[which];
        input->is_fused = false;
        if (!input->from.filter)
            continue;
        outlet *produced = outlet_at(producer_of(input));
        demand_output(producer_of(input), &input->requested);
        produced->readers++;
        produced->is_held |= measuring && outlet_at(input->from)->is_shared;
    }
}

/* With it go the filters of its inner pipeline. */
static bool has_fallen_back(const vxg_filter *filter)
{
    uint64_t pass = filter->pipeline->top->update.pass;
    while (filter && filter->host_pass != pass)
        filter = filter->pipeline->owner;
    return filter != NULL;
}

static vxg_status choose_side(vxg_filter *filter)
{
    bool has_device = context_uses_device(queue_of(filter)->context) && !has_fallen_back(filter);
    bool on_device = has_device && (filter->formula.text || filter->type->gpu_generate_data);
    filter->side = on_device ? ON_DEVICE : ON_HOST;
    if (on_device || filter->formula.text || filter->type->generate_data)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "it has no generate_data, so it cannot run on the CPU");
}

/* A source's result is dear to make again, and is the start of every later update. */
static void hold_source(vxg_filter *filter, uint64_t pass)
{
    if (filter->input_count > 0 || filter->formula.text)
        return;
    for (int output = 0; output < filter->type->outputs; output++) {
        filter->outputs[output].pinned_pass = pass;
        filter->outputs[output].is_held = true;
    }
}

vxg_status demand_regions(vxg_filter *filter)
{
    choose_regions(filter);
    TRY(filter_blame(filter, choose_side(filter)));
    return filter_blame(filter, request_inputs(filter));
}

vxg_status demand_propagate(vxg_pipeline *planner, bool measuring)
{
    for (int i = planner->update.visited.count - 1; i >= 0; i--) {
        vxg_filter *filter = planner->update.visited.items[i];
        filter->runs = filter->is_needed && is_leaf(filter) && !has_all_that_is_wanted(filter);
        if (!filter->runs)
            continue;
        filter_drop_results(filter);
        hold_source(filter, planner->update.pass);
        TRY(demand_regions(filter));
        demand_inputs(filter, measuring);
    }
    return VXG_OK;
}
