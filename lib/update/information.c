#include "update/information.h"

#include "body/information.h"
#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "passes/following.h"
#include "passes/validation.h"
#include "pipeline/results.h"
#include "plan/files.h"
#include "update/update.h"

enum { LONGEST_CHAIN = 2000 };

typedef struct survey {
    update *update;
    uint64_t pass;
    int depth;
} survey;

static vxg_status visit(survey *self, vxg_filter *filter);

static void depend_on(vxg_filter *filter, uint64_t stamp)
{
    if (stamp > filter->stamps.version)
        filter->stamps.version = stamp;
}

static void depend_on_output(vxg_filter *filter, outlet_link link)
{
    const vxg_filter *producer = outlet_at(link)->actual.filter;
    depend_on(filter, link.filter->stamps.version);
    depend_on(filter, producer->cache.edited);
}

static vxg_status follow_measurement(survey *self, vxg_filter *filter, int position)
{
    const parameter_value *value = &filter->values[position];
    TRY(visit(self, value->follows));
    if (!self->update)
        return following_leave_open(filter, position);
    vxg_filter *measurer = NULL;
    TRY(filter_blame(filter, measurer_of(value->follows, value->result, &measurer)));
    TRY(update_measure(self->update, measurer));
    depend_on(filter, value->follows->stamps.version);
    depend_on(filter, measurer->stamps.version);
    return following_take(self->update, filter, position, measurer);
}

static bool needs_information(vxg_filter *filter)
{
    if ((filter->stamps.informed && filter->type->is_outdated &&
         filter->type->is_outdated(filter->state)) ||
        files_have_changed(filter) || body_is_outdated(filter))
        filter_reconfigured(filter);
    bool is_stale = filter->stamps.configured > filter->stamps.informed;
    for (int input = 0; input < filter->input_count; input++) {
        if (!filter->inputs[input].filter)
            continue;
        const outlet *from = outlet_at(filter->inputs[input]);
        is_stale |= from->info_stamp > filter->stamps.informed ||
                    (filter->reads_metadata && from->metadata_stamp > filter->stamps.informed);
    }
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
    uint64_t outer = composite->pipeline->forced;
    inner->forced = composite->stamps.forced > outer ? composite->stamps.forced : outer;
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
    if (!source->source.image)
        return filter_blame(source, vxg_fail(VXG_ERROR_ARGUMENT, "the source has no image yet"));
    outlet *output = source->outputs;
    const filter_source *given = &source->source;
    outlet_set_info(output, given->whole ? given->whole : &given->image->info);
    TRY(filter_blame(source, buffer_notice_exports(given->image->buffer)));
    depend_on(source, buffer_stamp(given->image->buffer));
    vxg_region region = given->whole ? given->region : region_whole(&output->info);
    cache_put_result(source, 0, given->image, &region, false);
    source->cache.computed_version = source->stamps.version;
    return VXG_OK;
}

/* An edited result counts as new for its readers. One in the caller's memory is computed again. */
static vxg_status notice_edits(vxg_filter *filter)
{
    for (int which = 0; which < filter->type->outputs; which++) {
        outlet *output = &filter->outputs[which];
        output->actual = (outlet_link){filter, which};
        output->is_shared = output->connections > 1;
        const vxg_image *result = output->cache.result.image;
        if (result && filter->type != &image_source_type)
            TRY(filter_blame(filter, buffer_notice_exports(result->buffer)));
        if (!result || buffer_stamp(result->buffer) == output->cache.result_stamp)
            continue;
        output->cache.result_stamp = buffer_stamp(result->buffer);
        if (buffer_is_result(result->buffer))
            filter->cache.edited = output->cache.result_stamp;
        else
            image_set(&output->cache.result.image, NULL);
    }
    return VXG_OK;
}

static vxg_status inform(survey *self, vxg_filter *filter)
{
    if (filter->type == &inner_source_type) {
        forward(filter, 0, filter->pipeline->owner->inputs[filter->source.stands_for]);
        return VXG_OK;
    }
    if (filter->type != &image_source_type && needs_information(filter)) {
        filter->stamps.informed = 0;
        TRY(filter_blame(filter, compute_information(filter)));
        filter->stamps.informed = stamp_now();
    }
    /* What it computed on a card is out of reach after a fork. */
    if (filter->cache.ran_on_device && context_is_inherited(queue_of(filter)->context))
        filter->stamps.changed = stamp_now();
    depend_on(filter, filter->stamps.changed);
    depend_on(filter, filter->pipeline->forced);
    if (is_composite(filter))
        return visit_inner(self, filter);
    if (filter->type == &image_source_type)
        TRY(visit_image_source(filter));
    return notice_edits(filter);
}

static const vxg_metadata *inherited_metadata(const vxg_filter *filter, const outlet *output)
{
    const filter_source *source = &filter->source;
    if (filter->input_count > 0 && filter->inputs->filter) {
        const outlet *from = outlet_at(*filter->inputs);
        return from->metadata && info_keeps_metadata(&from->info, &output->info) ? from->metadata
                                                                                 : NULL;
    }
    if (filter->type == &inner_source_type)
        return outlet_at(filter->pipeline->owner->inputs[source->stands_for])->metadata;
    if (is_composite(filter))
        return outlet_at(output->graft)->metadata;
    return source->image && source->stands_for < 0 ? source->image->metadata : NULL;
}

/* This calls no hook, so that a source's images can each have their own at no further cost. */
static void pass_metadata(vxg_filter *filter)
{
    for (int which = 0; which < filter->type->outputs; which++) {
        outlet *output = &filter->outputs[which];
        if (!output->has_own_metadata)
            outlet_set_metadata(output, inherited_metadata(filter, output));
    }
}

static vxg_status add_to_plan(update *current, vxg_filter *filter)
{
    node *added = NULL;
    TRY(plan_add(&current->plan, filter, &added));
    filter->place = added->number;
    added->is_target = filter->targeted == current->pass;
    FOR_EACH_OUTPUT (output, added) {
        node_output *actual = plan_find_output(&current->plan, output->outlet->actual);
        actual->is_asked_for |= is_asked_for(added) || output->outlet->bound;
        actual->is_pinned |= actual->is_asked_for || filter->keep;
    }
    return VXG_OK;
}

static vxg_status follow_and_inform(survey *self, vxg_filter *filter)
{
    for (int position = 0; position < filter->parameter_count; position++)
        if (filter->values[position].follows)
            TRY(follow_measurement(self, filter, position));
    TRY(inform(self, filter));
    pass_metadata(filter);
    return VXG_OK;
}

static vxg_status visit(survey *self, vxg_filter *filter)
{
    if (filter->visited == self->pass)
        return VXG_OK;
    if (++self->depth > LONGEST_CHAIN)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a chain has over %d filters", LONGEST_CHAIN);
    filter->visited = self->pass;
    filter->stamps.version = 0;
    for (int input = 0; input < filter->input_count; input++) {
        outlet_link from = filter->inputs[input];
        if (from.filter) {
            TRY(visit(self, from.filter));
            depend_on_output(filter, from);
        }
    }
    vxg_status status = follow_and_inform(self, filter);
    if (!self->update)
        following_close(filter);
    TRY(status);
    self->depth--;
    return self->update ? add_to_plan(self->update, filter) : VXG_OK;
}

vxg_status inform_upstream(update *current, vxg_filter *filter)
{
    survey self = {current, current ? current->pass : stamp_now(), 0};
    return visit(&self, filter);
}

/* Gives the part of the filter's version that is known without running a hook. */
static uint64_t sweep(vxg_filter *filter, uint64_t pass, int depth)
{
    if (!filter || depth > LONGEST_CHAIN)
        return 0;
    if (filter->searched == pass)
        return filter->stamps.version;
    filter->searched = pass;
    filter->stamps.version = 0;
    for (int input = 0; input < filter->input_count; input++)
        depend_on(filter, sweep(filter->inputs[input].filter, pass, depth + 1));
    for (int position = 0; position < filter->parameter_count; position++)
        depend_on(filter, sweep(filter->values[position].follows, pass, depth + 1));
    const vxg_filter *owner = filter->pipeline->owner;
    if (filter->type == &inner_source_type)
        depend_on(filter, owner->inputs[filter->source.stands_for].filter->stamps.version);
    else
        depend_on(filter, filter->stamps.changed);
    if (filter->source.image)
        depend_on(filter, buffer_stamp(filter->source.image->buffer));
    if (owner && is_composite(owner))
        depend_on(filter, owner->stamps.forced);

    if (filter->stamps.version > filter->cache.computed_version)
        cache_drop_results(filter);
    if (filter->stamps.version > filter->cache.shown_version)
        cache_drop_shown(filter);
    for (int i = 0; is_composite(filter) && filter->inner && i < filter->inner->filters.count; i++)
        sweep(filter->inner->filters.items[i], pass, depth + 1);
    return filter->stamps.version;
}

void drop_outdated_upstream(uint64_t pass, vxg_filter *filter)
{
    sweep(filter, pass, 0);
}
