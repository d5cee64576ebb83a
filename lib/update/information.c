#include "update/information.h"

#include "core/region.h"
#include "job/job.h"
#include "pipeline/files.h"
#include "pipeline/results.h"
#include "plan/following.h"
#include "plan/validation.h"
#include "update/update.h"

enum { LONGEST_CHAIN = 2000 };

typedef struct survey {
    vxg_pipeline *planner;
    uint64_t pass;
    int depth;
} survey;

static vxg_status visit(survey *self, vxg_filter *filter);

static void depend_on(vxg_filter *filter, uint64_t stamp)
{
    if (stamp > filter->version)
        filter->version = stamp;
}

static void depend_on_output(vxg_filter *filter, outlet_link link)
{
    const vxg_filter *producer = outlet_at(link)->actual.filter;
    depend_on(filter, link.filter->version);
    depend_on(filter, producer->edited);
}

static vxg_status follow_measurement(survey *self, vxg_filter *filter, int position)
{
    const parameter_value *value = &filter->values[position];
    if (!self->planner)
        return filter_blame(filter, vxg_fail(VXG_ERROR_UNSUPPORTED,
                                             "nothing is measured while a composite is built"));
    TRY(visit(self, value->follows));
    vxg_filter *measurer = NULL;
    TRY(filter_blame(filter, measurer_of(value->follows, value->measurement, &measurer)));
    TRY(update_measure(self->planner, measurer));
    depend_on(filter, value->follows->version);
    depend_on(filter, measurer->version);
    return following_take(self->planner, filter, position, measurer);
}

static bool needs_information(vxg_filter *filter)
{
    if ((filter->informed && filter->type->is_outdated &&
         filter->type->is_outdated(filter->state)) ||
        files_have_changed(filter))
        filter_reconfigured(filter);
    bool is_stale = filter->configured > filter->informed;
    for (int input = 0; input < filter->input_count; input++)
        if (filter->inputs[input].from.filter)
            is_stale |= outlet_at(filter->inputs[input].from)->info_stamp > filter->informed;
    return is_stale;
}

/* An output that stands for another. */
static void forward(vxg_filter *filter, int output, outlet_link to)
{
    outlet *own = &filter->outputs[output];
    const outlet *other = outlet_at(to);
    outlet_set_info(own, &other->info);
    own->actual = other->actual;
    own->is_shared = other->is_shared || own->connections > 1;
    depend_on_output(filter, to);
}

static vxg_status visit_inner(survey *self, vxg_filter *composite)
{
    vxg_pipeline *inner = composite->inner;
    inner->changed = composite->changed > composite->pipeline->changed
                         ? composite->changed
                         : composite->pipeline->changed;
    for (int output = 0; output < composite->type->outputs; output++) {
        outlet_link graft = composite->outputs[output].graft;
        TRY(visit(self, graft.filter));
        forward(composite, output, graft);
    }
    for (int i = 0; i < inner->filters.count; i++)
        if (is_purpose_of_composite(inner->filters.items[i]))
            TRY(visit(self, inner->filters.items[i]));
    return VXG_OK;
}

static vxg_status visit_image_source(vxg_filter *source)
{
    if (!source->image)
        return filter_blame(source, vxg_fail(VXG_ERROR_ARGUMENT, "the source has no image yet"));
    outlet *output = source->outputs;
    const inlet *slab = source->slab_of;
    outlet_set_info(output, slab ? &outlet_at(slab->from)->info : &source->image->info);
    TRY(filter_blame(source, buffer_notice_exports(source->image->buffer)));
    depend_on(source, buffer_stamp(source->image->buffer));
    image_set(&output->result, source->image);
    output->region = slab ? slab->requested : region_whole(&output->info);
    output->result_stamp = buffer_stamp(source->image->buffer);
    source->computed_version = source->version;
    return VXG_OK;
}

/* An edited result counts as new for its readers. One in the caller's memory is computed again. */
static vxg_status notice_edits(vxg_filter *filter)
{
    for (int which = 0; which < filter->type->outputs; which++) {
        outlet *output = &filter->outputs[which];
        output->actual = (outlet_link){filter, which};
        output->is_shared = output->connections > 1;
        if (output->result && filter->type != &image_source_type)
            TRY(filter_blame(filter, buffer_notice_exports(output->result->buffer)));
        if (!output->result || buffer_stamp(output->result->buffer) == output->result_stamp)
            continue;
        output->result_stamp = buffer_stamp(output->result->buffer);
        if (buffer_is_result(output->result->buffer))
            filter->edited = output->result_stamp;
        else
            image_set(&output->result, NULL);
    }
    return VXG_OK;
}

static vxg_status inform(survey *self, vxg_filter *filter)
{
    if (filter->type == &inner_source_type) {
        forward(filter, 0, filter->pipeline->owner->inputs[filter->stands_for].from);
        return VXG_OK;
    }
    if (filter->type != &image_source_type && needs_information(filter)) {
        filter->informed = 0;
        TRY(filter_blame(filter, compute_information(filter)));
        filter->informed = stamp_now();
    }
    /* What it computed on a card is out of reach after a fork. */
    if (filter->side == ON_DEVICE && context_is_inherited(queue_of(filter)->context))
        filter->changed = stamp_now();
    depend_on(filter, filter->changed);
    depend_on(filter, filter->pipeline->changed);
    if (is_composite(filter))
        return visit_inner(self, filter);
    if (filter->type == &image_source_type)
        TRY(visit_image_source(filter));
    return notice_edits(filter);
}

static void pin_outputs(const survey *self, vxg_filter *filter)
{
    for (int which = 0; which < filter->type->outputs; which++) {
        const outlet *output = &filter->outputs[which];
        if (filter->keep || output->bound || filter->target_pass == self->pass)
            outlet_at(output->actual)->pinned_pass = outlet_at(output->actual)->asked_pass =
                self->pass;
    }
}

static vxg_status visit(survey *self, vxg_filter *filter)
{
    if (filter->visited_pass == self->pass)
        return VXG_OK;
    if (++self->depth > LONGEST_CHAIN)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a chain has over %d filters", LONGEST_CHAIN);
    filter->visited_pass = self->pass;
    filter->version = 0;
    filter->has_run = false;
    for (int input = 0; input < filter->input_count; input++) {
        outlet_link from = filter->inputs[input].from;
        if (from.filter) {
            TRY(visit(self, from.filter));
            depend_on_output(filter, from);
        }
    }
    for (int position = 0; position < filter->parameter_count; position++)
        if (filter->values[position].follows)
            TRY(follow_measurement(self, filter, position));
    TRY(inform(self, filter));
    self->depth--;
    if (!self->planner)
        return VXG_OK;
    pin_outputs(self, filter);
    return LIST_ADD(self->planner->update.visited, filter);
}

vxg_status inform_upstream(vxg_pipeline *planner, uint64_t pass, vxg_filter *filter)
{
    survey self = {planner, pass, 0};
    return visit(&self, filter);
}

/* Gives the part of the filter's version that is known without running a hook. */
static uint64_t sweep(vxg_filter *filter, uint64_t pass, int depth)
{
    if (!filter || depth > LONGEST_CHAIN)
        return 0;
    if (filter->searched == pass)
        return filter->version;
    filter->searched = pass;
    filter->version = 0;
    for (int input = 0; input < filter->input_count; input++)
        depend_on(filter, sweep(filter->inputs[input].from.filter, pass, depth + 1));
    for (int position = 0; position < filter->parameter_count; position++)
        depend_on(filter, sweep(filter->values[position].follows, pass, depth + 1));
    const vxg_filter *owner = filter->pipeline->owner;
    if (filter->type == &inner_source_type)
        depend_on(filter, owner->inputs[filter->stands_for].from.filter->version);
    else
        depend_on(filter, filter->changed);
    if (filter->image)
        depend_on(filter, buffer_stamp(filter->image->buffer));
    if (owner && is_composite(owner))
        depend_on(filter, owner->changed);

    if (filter->version > filter->computed_version)
        filter_drop_results(filter);
    if (filter->version > filter->shown_version)
        filter_drop_shown(filter);
    for (int i = 0; is_composite(filter) && filter->inner && i < filter->inner->filters.count; i++)
        sweep(filter->inner->filters.items[i], pass, depth + 1);
    return filter->version;
}

void drop_outdated_upstream(uint64_t pass, vxg_filter *filter)
{
    sweep(filter, pass, 0);
}
