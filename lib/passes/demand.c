#include "passes/demand.h"

#include "core/region.h"
#include "job/job.h"
#include "passes/requests.h"
#include "plan/fusion.h"
#include "plan/share.h"

#include <string.h>

void demand_reset(update *current)
{
    FOR_EACH_NODE (one, current->plan.nodes) {
        vxg_filter *filter = one->filter;
        if (filter->cache.shown_version != filter->stamps.version)
            cache_drop_shown(filter);
        if (!is_up_to_date(filter))
            cache_drop_results(filter);
        FOR_EACH_OUTPUT (output, one)
            output->result->is_transient &= !output->is_pinned;
    }
    plan_reset(&current->plan);
}

void demand_output(node_output *output, const vxg_region *region)
{
    output->wanted = output->is_wanted ? region_around(&output->wanted, region) : *region;
    output->is_wanted = true;
    output->node->is_needed = true;
}

static bool has_all_that_is_wanted(const node *one)
{
    FOR_EACH_OUTPUT (output, one)
        if (output->is_wanted &&
            (!output->result->image || !region_contains(&output->result->region, &output->wanted)))
            return false;
    return is_up_to_date(one->filter);
}

bool can_compute_a_piece(const vxg_filter *filter)
{
    const vxg_filter_type *type = filter->type;
    bool can = (has_formula(filter) || filter->hooks.request) && !measures(filter);
    for (int output = 1; output < type->outputs; output++)
        can &= !memcmp(filter->outputs[output].info.size, filter->outputs->info.size,
                       sizeof filter->outputs->info.size);
    return can;
}

static void choose_regions(node *one)
{
    bool has_piece = false, splits = can_compute_a_piece(one->filter);
    vxg_region piece = {{0}, {0}};
    FOR_EACH_OUTPUT (output, one) {
        if (splits && output->is_wanted) {
            piece = has_piece ? region_around(&piece, &output->wanted) : output->wanted;
            has_piece = true;
        }
    }
    FOR_EACH_OUTPUT (output, one)
        output->region = has_piece ? piece : region_whole(&output->outlet->info);
}

static vxg_status request_for_expression(vxg_job *job)
{
    const vxg_filter *filter = job->filter;
    const int *reach = filter->expression.traits.radius;
    int64_t radius[VXG_AXES] = {reach[0], reach[1], reach[2], reach[3]};
    for (int input = 0; input < filter->input_count; input++)
        if (filter->input_infos[input])
            vxg_job_request_around(job, input, input == 0 ? radius : NULL);
    return VXG_OK;
}

vxg_status request_inputs(node *one)
{
    vxg_filter *filter = one->filter;
    one->takes_slabs = one->takes_stencil = false;
    for (int input = 0; input < filter->input_count; input++)
        if (filter->input_infos[input])
            one->inputs[input].requested = region_whole(filter->input_infos[input]);
    vxg_hook *hook = has_formula(filter) ? request_for_expression : filter->hooks.request;
    vxg_status status = hook ? job_run_hook(filter, one, hook, REQUESTING) : VXG_OK;
    if (region_voxels(&one->share) > 0)
        one->inputs->requested = one->share;
    return filter_blame(filter, status);
}

void demand_inputs(node *one)
{
    FOR_EACH_INPUT (input, one) {
        if (input->from) {
            demand_output(input->from, &input->requested);
            input->from->readers++;
        }
    }
}

/* With a filter go those that its hook updates. */
static bool stays_on_host(const update *current, const node *one)
{
    const vxg_filter *owner = current->pipeline->owner;
    if (one->first->stays_on_host || !owner)
        return one->first->stays_on_host;
    const update *outer = update_of(owner);
    const node *owning = outer ? plan_find(&outer->plan, owner) : NULL;
    return owning && stays_on_host(outer, owning);
}

static vxg_status choose_side(const update *current, node *one)
{
    const vxg_filter *filter = one->filter;
    bool has_device = !current->avoids_device && context_uses_device(current->queue->context) &&
                      !stays_on_host(current, one);
    one->side = has_device && can_run_on(filter, ON_DEVICE) ? ON_DEVICE : ON_HOST;
    if (can_run_on(filter, one->side))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "it has no generate_data, so it cannot run on the CPU");
}

vxg_status demand_regions(update *current, node *one)
{
    choose_regions(one);
    TRY(filter_blame(one->filter, choose_side(current, one)));
    return request_inputs(one);
}

vxg_status make_steps(update *current)
{
    return plan_make_steps(&current->plan, current->queue->context->fusion,
                           current->pipeline->is_loop ||
                               (!current->queue->is_streaming && !is_nested(current)));
}

/* A source's result is dear to make again, and is the start of every later update. */
static void hold_source(node *one)
{
    if (one->input_count == 0 && !has_formula(one->filter))
        FOR_EACH_OUTPUT (output, one)
            output->is_pinned = output->is_held = true;
}

/* Other filters may read it later in the update. */
static void hold_shared_inputs(const node *one)
{
    for (int i = 0; i < one->input_count; i++) {
        node_output *read = one->inputs[i].from;
        if (!read || read->is_held || !outlet_at(one->filter->inputs[i])->is_shared)
            continue;
        read->is_held = true;
        read->may_be_repeated = is_cheap_to_repeat(read);
    }
}

/* A filter that runs for a measurement would otherwise run again, with all before it, for the
 * outputs that only later filters read. */
static void hold_other_outputs(node *one)
{
    FOR_EACH_OUTPUT (output, one) {
        if (output->is_wanted || output->outlet->connections == 0)
            continue;
        const vxg_region whole = region_whole(&output->outlet->info);
        demand_output(output, &whole);
        output->is_held = true;
    }
}

static void let_go_of_image(node *source)
{
    filter_source *given = &source->filter->source;
    if (source->outputs->is_pinned || !buffer_is_result(given->image->buffer))
        return;
    source->outputs->result->is_transient = true;
    source->outputs->is_held = false;
    buffer_drop_source(given->image->buffer, queue_of(source->filter)->context);
    image_set(&given->image, NULL);
}

static vxg_status propagate(update *current, bool is_last_plan)
{
    for (int i = current->plan.nodes.count - 1; i >= 0; i--) {
        node *one = current->plan.nodes.items[i];
        one->runs = one->is_needed && is_leaf(one->filter) && !has_all_that_is_wanted(one);
        if (is_last_plan && one->filter->source.is_consumed)
            let_go_of_image(one);
        if (!one->runs)
            continue;
        cache_drop_results(one->filter);
        hold_source(one);
        if (!is_last_plan && (current->pipeline->is_loop || measures(one->filter)))
            hold_other_outputs(one);
        TRY(demand_regions(current, one));
        demand_inputs(one);
        if (!is_last_plan)
            hold_shared_inputs(one);
    }
    return VXG_OK;
}

static void demand_share_to_gather(const update *current, node *gathered)
{
    vxg_region share = share_to_gather(current->team, &gathered->outputs->outlet->info);
    if (region_voxels(&share) > 0)
        FOR_EACH_OUTPUT (output, gathered)
            demand_output(output, &share);
}

vxg_status make_plan(update *current)
{
    bool is_last_plan = !current->gathered && !current->measurer;
    demand_reset(current);
    if (current->gathered)
        demand_share_to_gather(current, current->gathered);
    else if (current->measurer)
        current->measurer->is_needed = true;
    else
        TRY(requests_make(current));
    TRY(propagate(current, is_last_plan));
    if (is_last_plan)
        requests_prepare(current);
    return make_steps(current);
}
