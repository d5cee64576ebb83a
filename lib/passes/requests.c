#include "passes/requests.h"

#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "passes/demand.h"
#include "pipeline/results.h"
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
    FOR_EACH_NODE (one, current->plan.nodes) {
        const vxg_image *source = one->filter->source.image;
        if (source && image_overlaps(source, output->bound))
            return vxg_fail(VXG_ERROR_ARGUMENT, "the image bound to its output is also an input");
    }
    for (int i = 0; i < current->requests.count; i++) {
        const vxg_image *other = current->requests.items[i].of->outlet->bound;
        if (other && image_overlaps(other, output->bound))
            return vxg_fail(VXG_ERROR_ARGUMENT, "its image is bound to another output too");
    }
    return VXG_OK;
}

static vxg_status add_request(update *current, node_output *of)
{
    outlet *output = of->outlet;
    bool is_target = of->node->is_target;
    request added = {of, plan_find_output(&current->plan, output->actual),
                     .region = region_whole(&output->info)};
    if (is_target && current->has_region && region_contains(&added.region, &current->region))
        added.region = current->region;
    added.is_optional = (current->has_region || current->team) && !is_target && !output->bound;
    if (current->team && !added.is_optional)
        added.region = own_share(current->team, &output->info, output->info.dimension - 1);
    if (region_voxels(&added.region) == 0) {
        image_set(&output->cache.shown, NULL);
        return VXG_OK;
    }
    if (output->bound)
        TRY(filter_blame(of->node->filter, check_bound(current, output, &added.region)));
    if (!added.is_optional)
        demand_output(added.actual, &added.region);
    return LIST_ADD(current->requests, added);
}

/* What a filter does besides making images: measuring and writing. */
static void demand_effects(const update *current, node *one)
{
    const vxg_filter *filter = one->filter;
    if (one->output_count == 0 || measures(filter))
        one->is_needed = !one->is_left_to_others;
    for (int i = 0; is_composite(filter) && i < filter->inner->filters.count; i++)
        if (is_purpose_of_composite(filter->inner->filters.items[i]))
            demand_effects(current, plan_find(&current->plan, filter->inner->filters.items[i]));
}

/* A filter in mid-pipeline measures as it runs. So must a composite, even on a side branch. */
static void demand_missing_results(const update *current, const vxg_filter *filter)
{
    if (is_leaf(filter) && measures(filter) && !is_up_to_date(filter))
        demand_effects(current, plan_find(&current->plan, filter));
    for (int i = 0; is_composite(filter) && i < filter->inner->filters.count; i++)
        if (is_purpose_of_composite(filter->inner->filters.items[i]))
            demand_missing_results(current, filter->inner->filters.items[i]);
}

vxg_status requests_make(update *current)
{
    current->requests.count = 0;
    FOR_EACH_NODE (one, current->plan.nodes) {
        if (is_asked_for(one))
            demand_effects(current, one);
        else if (is_composite(one->filter) && !one->filter->pipeline->owner)
            demand_missing_results(current, one->filter);
        FOR_EACH_OUTPUT (output, one)
            if (is_asked_for(one) || output->outlet->bound)
                TRY(add_request(current, output));
    }
    return VXG_OK;
}

static bool is_delivered(const outlet *output, const vxg_region *region)
{
    const output_cache *cache = &output->cache;
    return output->bound && cache->shown == output->bound &&
           region_equal(&cache->shown_region, region) &&
           cache->shown_stamp == buffer_stamp(output->bound->buffer);
}

/* Not so if a composite hands on one of its inputs, which the caller may retain. */
static bool is_made_by(const vxg_filter *producer, const vxg_filter *filter)
{
    while (producer && producer != filter)
        producer = producer->pipeline->owner;
    return producer != NULL;
}

void requests_prepare(update *current)
{
    for (int i = 0; i < current->requests.count; i++) {
        const request *one = &current->requests.items[i];
        outlet *output = one->of->outlet;
        const node *producer = one->actual->node;
        if (producer->runs || !is_delivered(output, &one->region))
            image_set(&output->cache.shown, NULL);
        if (!output->bound || !producer->runs ||
            !is_made_by(producer->filter, one->of->node->filter) ||
            !region_equal(&one->actual->region, &one->region))
            continue;
        one->actual->receiver = output->bound;
        if ((buffer_home(output->bound->buffer) != NULL) == (producer->side == ON_DEVICE))
            one->actual->destination = output->bound;
    }
}

static void show(const request *one, vxg_image *image)
{
    output_cache *cache = &one->of->outlet->cache;
    vxg_filter *filter = one->of->node->filter;
    image_set(&cache->shown, image);
    cache->shown_region = one->region;
    cache->shown_stamp = buffer_stamp(image->buffer);
    filter->cache.shown_version = filter->stamps.version;
}

/* Results have no metadata, or that of the image that was grafted. Part of an output has none. */
static vxg_status attach_metadata(const outlet *output, vxg_image **piece)
{
    const vxg_metadata *own =
        output->metadata && info_keeps_metadata(&output->info, &(*piece)->info) ? output->metadata
                                                                                : NULL;
    if ((*piece)->metadata == own)
        return VXG_OK;
    vxg_image *bare = *piece;
    *piece = vxg_image_with_metadata(bare, own);
    vxg_image_unref(bare);
    return *piece ? VXG_OK : VXG_ERROR_MEMORY;
}

static vxg_status show_request(update *current, request *one)
{
    const outlet *output = one->of->outlet;
    if (output->cache.shown || !one->actual->result->image)
        return VXG_OK;
    if (one->is_optional)
        one->region = one->actual->result->region;
    vxg_image *piece = NULL;
    TRY(job_crop_result(current, one->actual, &one->region, &piece));
    if (!output->bound)
        TRY(attach_metadata(output, &piece));
    bool is_in_bound = output->bound && piece->buffer == output->bound->buffer &&
                       piece->offset == output->bound->offset;
    if (output->bound && !is_in_bound)
        image_set(&one->undelivered, piece);
    else
        show(one, output->bound ? output->bound : piece);
    vxg_image_unref(piece);
    return VXG_OK;
}

vxg_status requests_show(update *current)
{
    for (int i = 0; i < current->requests.count; i++) {
        request *one = &current->requests.items[i];
        TRY(filter_blame(one->of->node->filter, show_request(current, one)));
    }
    return VXG_OK;
}

/* Outputs may be bound to slices of one buffer, whose stamp each of them has moved on. */
static void catch_up_with_stamps(const update *current)
{
    for (int i = 0; i < current->requests.count; i++) {
        outlet *output = current->requests.items[i].of->outlet;
        output_cache *actual = &current->requests.items[i].actual->outlet->cache;
        if (!output->bound)
            continue;
        output->cache.shown_stamp = buffer_stamp(output->bound->buffer);
        if (actual->result.image && actual->result.image->buffer == output->bound->buffer)
            actual->result_stamp = output->cache.shown_stamp;
    }
}

vxg_status requests_deliver(update *current, bool all)
{
    queue *used = current->queue;
    for (int i = 0; i < current->requests.count; i++) {
        request *one = &current->requests.items[i];
        const vxg_image *piece = one->undelivered;
        if (!piece)
            continue;
        vxg_image *bound = one->of->outlet->bound;
        if (!all && !buffer_home(bound->buffer) && !buffer_is_locked(bound->buffer, used->context))
            continue;
        vxg_status status = buffer_deliver(bound->buffer, bound->offset, piece->buffer,
                                           piece->offset, vxg_info_bytes(&bound->info), used);
        TRY(filter_blame(one->of->node->filter, status));
        show(one, bound);
        image_set(&one->undelivered, NULL);
    }
    if (all)
        catch_up_with_stamps(current);
    return VXG_OK;
}

void requests_abandon(update *current)
{
    for (int i = 0; i < current->requests.count; i++) {
        request *one = &current->requests.items[i];
        image_set(&one->undelivered, NULL);
        image_set(&one->of->outlet->cache.shown, NULL);
    }
}
