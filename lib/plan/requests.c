#include "plan/requests.h"

#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "pipeline/results.h"
#include "plan/demand.h"
#include "plan/share.h"

#include <string.h>

static vxg_status check_bound(const update *current, const outlet *output, const vxg_region *region)
{
    vxg_info piece = info_of_region(&output->info, region);
    const vxg_info *bound = &output->bound->info;
    if (bound->type != piece.type || bound->components != piece.components ||
        memcmp(bound->size, piece.size, sizeof piece.size) != 0)
        return vxg_fail(VXG_ERROR_MISMATCH, "the output is %s, but the image bound to it is %s",
                        info_format(&piece).text, info_format(bound).text);
    for (int i = 0; i < current->visited.count; i++) {
        const vxg_image *source = current->visited.items[i]->image;
        if (source && image_overlaps(source, output->bound))
            return vxg_fail(VXG_ERROR_ARGUMENT, "the image bound to its output is also an input");
    }
    for (int i = 0; i < current->requests.count; i++) {
        const vxg_image *other = outlet_at(current->requests.items[i].of)->bound;
        if (other && image_overlaps(other, output->bound))
            return vxg_fail(VXG_ERROR_ARGUMENT, "its image is bound to another output too");
    }
    return VXG_OK;
}

static vxg_status add_request(update *current, vxg_filter *filter, int which)
{
    outlet *output = &filter->outputs[which];
    bool is_target = filter->target_pass == current->pass;
    request added = {.of = {filter, which}, .region = region_whole(&output->info)};
    if (is_target && current->has_region && region_contains(&added.region, &current->region))
        added.region = current->region;
    added.is_optional = (current->has_region || current->team) && !is_target && !output->bound;
    if (current->team && !added.is_optional)
        added.region = own_share(current->team, &output->info, output->info.dimension - 1);
    if (region_voxels(&added.region) == 0) {
        image_set(&output->shown, NULL);
        return VXG_OK;
    }
    if (output->bound)
        TRY(filter_blame(filter, check_bound(current, output, &added.region)));
    if (!added.is_optional)
        demand_output(output->actual, &added.region);
    return LIST_ADD(current->requests, added);
}

/* What a filter does besides making images: measuring and writing. */
static void demand_effects(vxg_filter *filter)
{
    if (filter->type->outputs == 0 || measures(filter))
        filter->is_needed = !filter->is_left_to_others;
    for (int i = 0; is_composite(filter) && i < filter->inner->filters.count; i++)
        if (is_purpose_of_composite(filter->inner->filters.items[i]))
            demand_effects(filter->inner->filters.items[i]);
}

vxg_status requests_make(vxg_pipeline *planner)
{
    update *current = &planner->update;
    current->requests.count = 0;
    for (int i = 0; i < current->visited.count; i++) {
        vxg_filter *filter = current->visited.items[i];
        bool is_asked_for = filter->keep || filter->target_pass == current->pass;
        if (is_asked_for)
            demand_effects(filter);
        for (int output = 0; output < filter->type->outputs; output++)
            if (is_asked_for || filter->outputs[output].bound)
                TRY(add_request(current, filter, output));
    }
    return VXG_OK;
}

static bool is_delivered(const outlet *output, const vxg_region *region)
{
    return output->bound && output->shown == output->bound &&
           region_equal(&output->shown_region, region) &&
           output->shown_stamp == buffer_stamp(output->bound->buffer);
}

/* Not so if a composite hands on one of its inputs, which the caller may retain. */
static bool is_made_by(const vxg_filter *producer, const vxg_filter *filter)
{
    while (producer && producer != filter)
        producer = producer->pipeline->owner;
    return producer != NULL;
}

void requests_prepare(vxg_pipeline *planner)
{
    for (int i = 0; i < planner->update.requests.count; i++) {
        const request *wish = &planner->update.requests.items[i];
        outlet *output = outlet_at(wish->of), *actual = outlet_at(output->actual);
        const vxg_filter *producer = output->actual.filter;
        if (producer->runs || !is_delivered(output, &wish->region))
            image_set(&output->shown, NULL);
        if (!output->bound || !producer->runs || !is_made_by(producer, wish->of.filter) ||
            !region_equal(&actual->region, &wish->region))
            continue;
        actual->receiver = output->bound;
        if ((buffer_home(output->bound->buffer) != NULL) == (producer->side == ON_DEVICE))
            actual->destination = output->bound;
    }
}

static void show(outlet_link link, vxg_image *image, const vxg_region *region)
{
    outlet *output = outlet_at(link);
    image_set(&output->shown, image);
    output->shown_region = *region;
    output->shown_stamp = buffer_stamp(image->buffer);
    link.filter->shown_version = link.filter->version;
}

static vxg_status show_request(vxg_pipeline *planner, request *wish)
{
    const outlet *output = outlet_at(wish->of), *actual = outlet_at(output->actual);
    if (output->shown || !actual->result)
        return VXG_OK;
    if (wish->is_optional)
        wish->region = actual->region;
    vxg_image *piece = NULL;
    TRY(job_crop_result(planner, output->actual, &wish->region, &piece));
    bool is_in_bound = output->bound && piece->buffer == output->bound->buffer &&
                       piece->offset == output->bound->offset;
    if (output->bound && !is_in_bound)
        image_set(&wish->undelivered, piece);
    else
        show(wish->of, output->bound ? output->bound : piece, &wish->region);
    vxg_image_unref(piece);
    return VXG_OK;
}

vxg_status requests_show(vxg_pipeline *planner)
{
    for (int i = 0; i < planner->update.requests.count; i++) {
        request *wish = &planner->update.requests.items[i];
        TRY(filter_blame(wish->of.filter, show_request(planner, wish)));
    }
    return VXG_OK;
}

/* Outputs may be bound to slices of one buffer, whose stamp each of them has moved on. */
static void catch_up_with_stamps(const update *current)
{
    for (int i = 0; i < current->requests.count; i++) {
        outlet *output = outlet_at(current->requests.items[i].of),
               *actual = outlet_at(output->actual);
        if (!output->bound)
            continue;
        output->shown_stamp = buffer_stamp(output->bound->buffer);
        if (actual->result && actual->result->buffer == output->bound->buffer)
            actual->result_stamp = output->shown_stamp;
    }
}

vxg_status requests_deliver(vxg_pipeline *planner, bool all)
{
    queue *used = &planner->top->queue;
    for (int i = 0; i < planner->update.requests.count; i++) {
        request *wish = &planner->update.requests.items[i];
        const vxg_image *piece = wish->undelivered;
        if (!piece)
            continue;
        vxg_image *bound = outlet_at(wish->of)->bound;
        if (!all && !buffer_home(bound->buffer) && !buffer_is_locked(bound->buffer, used->context))
            continue;
        vxg_status status = buffer_deliver(bound->buffer, bound->offset, piece->buffer,
                                           piece->offset, vxg_info_bytes(&bound->info), used);
        TRY(filter_blame(wish->of.filter, status));
        show(wish->of, bound, &wish->region);
        image_set(&wish->undelivered, NULL);
    }
    if (all)
        catch_up_with_stamps(&planner->update);
    return VXG_OK;
}

void requests_abandon(vxg_pipeline *planner)
{
    for (int i = 0; i < planner->update.requests.count; i++) {
        request *wish = &planner->update.requests.items[i];
        image_set(&wish->undelivered, NULL);
        image_set(&outlet_at(wish->of)->shown, NULL);
    }
}
