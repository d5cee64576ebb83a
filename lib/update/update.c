#include "update/update.h"

#include "body/failure.h"
#include "core/info.h"
#include "core/region.h"
#include "passes/demand.h"
#include "passes/following.h"
#include "passes/requests.h"
#include "passes/steps.h"
#include "pipeline/building.h"
#include "pipeline/recorded_step.h"
#include "pipeline/results.h"
#include "plan/files.h"
#include "plan/team.h"
#include "sharing/sharing.h"
#include "streaming/overlap.h"
#include "streaming/streaming.h"
#include "update/information.h"

#include <inttypes.h>
#include <math.h>

/* An inner pipeline runs whole: the piece that it works on is its owner's. */
static vxg_status plan_and_run(update *current, node *measurer, double share)
{
    current->measurer = measurer;
    TRY(current->team || is_nested(current) ? opening_outcome(current->queue->context)
                                            : overlap_device_start(current, share));
    if (current->team)
        return run_shared(current, share);
    TRY(make_plan(current));
    return is_nested(current) ? run_steps(current, share) : run_whole_or_streamed(current, share);
}

vxg_status update_measure(update *current, vxg_filter *measurer)
{
    /* Another member of a team may still need this one's help. */
    if (is_up_to_date(measurer) && !current->team)
        return VXG_OK;
    /* It gets half of the progress that is left, or less beside a loop. */
    double longest = 1;
    for (int i = 0; i < measurer->pipeline->filters.count; i++)
        longest = fmax(longest, steps_in(measurer->pipeline->filters.items[i]));
    return plan_and_run(current, plan_find(&current->plan, measurer),
                        0.5 * steps_in(measurer) / longest);
}

static bool is_being_built(const vxg_pipeline *pipeline)
{
    return pipeline->owner && is_composite(pipeline->owner);
}

static vxg_status begin(vxg_pipeline *pipeline)
{
    if (pipeline->state == UPDATING)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the pipeline is in the middle of an update already");
    if (is_being_built(pipeline))
        return vxg_fail(VXG_ERROR_ARGUMENT, "generate_pipeline only adds filters: to update them, "
                                            "do so in generate_data");
    pipeline_settle(pipeline);
    TRY(error_restore(&pipeline->sticky_error));
    if (!(pipeline->update = update_new(pipeline)))
        return VXG_ERROR_MEMORY;
    pipeline->state = UPDATING;
    pipeline->cancelled = false;
    if (!pipeline->owner)
        pipeline->queue.update = stamp_now();
    return VXG_OK;
}

/* A hook on the host may have grafted voxels that the device was still to write, or put them into
 * an object. */
static bool has_lost_result(const node *one)
{
    FOR_EACH_OUTPUT (output, one)
        if (output->result->image && buffer_is_lost(output->result->image->buffer))
            return true;
    return one->filter->type->objects != NULL;
}

/* After a failure, what was queued on the device may or may not have been done. */
static void discard_doubtful(update *current)
{
    FOR_EACH_NODE (one, current->plan.nodes) {
        vxg_filter *filter = one->filter;
        if (!is_up_to_date(filter) ||
            (one->has_run && (filter->cache.ran_on_device || has_lost_result(one))))
            cache_drop_results(filter);
        if (one->has_run || filter->cache.shown_version != filter->stamps.version)
            cache_drop_shown(filter);
        if (filter->cache.recorded)
            filter->cache.recorded->key = (hash){0}; /* its tables may not have arrived */
    }
    for (int i = 0; i < current->targets.count; i++) {
        cache_drop_shown(current->targets.items[i]);
        current->targets.items[i]->cache.has_failed = true;
    }
    current->pipeline->top->failure.is_doubtful = true;
    requests_abandon(current);
}

/* Of those that were asked for. Others come to the host if they are read. */
static vxg_status fetch_measurements(const update *current)
{
    FOR_EACH_NODE (one, current->plan.nodes) {
        vxg_image *measured = one->filter->cache.measured;
        void *values = NULL;
        if (one->has_run && measured && one->is_needed)
            TRY(image_acquire(measured, current->queue, ON_HOST, TO_READ, &values));
    }
    return VXG_OK;
}

static void tidy(const node *one, vxg_status status)
{
    if (status == VXG_OK)
        one->filter->cache.has_failed = false;
    FOR_EACH_OUTPUT (output, one)
        if (output->result->is_transient)
            image_set(&output->result->image, NULL);
}

/* An end_update hook may count on the device being done. */
static bool may_stay_unfinished(const update *current)
{
    bool may = current->queue->loan.is_active;
    FOR_EACH_NODE (one, current->plan.nodes)
        may &= !one->filter->type->end_update;
    return may;
}

/* An inner pipeline leaves its work queued: the stream keeps the order. */
static vxg_status finish(vxg_pipeline *pipeline, vxg_status status)
{
    update *current = pipeline->update;
    saved_error failure;
    failure.status = VXG_OK;
    if (status == VXG_OK && !pipeline->is_loop)
        status = failure_check(pipeline->top);
    if (status == VXG_OK)
        status = following_check(current);
    if (status == VXG_OK)
        status = requests_deliver(current, true);
    if (status == VXG_OK && !is_nested(current))
        status = fetch_measurements(current);
    error_save(&failure, status);
    if (!is_nested(current))
        error_save(&failure, status == VXG_OK && may_stay_unfinished(current)
                                 ? queue_detach(current->queue)
                                 : queue_wait(current->queue));
    FOR_EACH_NODE (one, current->plan.nodes)
        if (one->filter->type->end_update)
            one->filter->type->end_update(one->filter->state);
    error_save(&failure, files_end(current, error_restore(&failure)));
    if (failure.status != VXG_OK)
        discard_doubtful(current);
    following_end(current);
    FOR_EACH_NODE (one, current->plan.nodes)
        tidy(one, failure.status);
    update_retire(current);
    pipeline->update = NULL;
    if (!pipeline->owner)
        queue_end(&pipeline->queue);
    pipeline->state = IDLE;
    return error_restore(&failure);
}

static vxg_status finish_and_report(vxg_pipeline *pipeline)
{
    TRY(finish(pipeline, VXG_OK));
    if (pipeline->progress)
        pipeline->progress(pipeline->progress_user, 1);
    return VXG_OK;
}

static vxg_status add_target(vxg_pipeline *pipeline, vxg_filter *filter)
{
    if (!filter)
        return error_null("updating", "a filter");
    if (filter->pipeline != pipeline)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s belongs to another pipeline", filter->type->name);
    filter->targeted = pipeline->update->pass;
    filter->cache.has_failed = false;
    return LIST_ADD(pipeline->update->targets, filter);
}

static vxg_status choose_targets(vxg_pipeline *pipeline, int count, vxg_filter *const *filters)
{
    if (count < 0 || (count > 0 && !filters))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the list of filters to update is null or negative");
    for (int i = 0; i < count; i++)
        TRY(add_target(pipeline, filters[i]));
    for (int i = 0; count == 0 && i < pipeline->filters.count; i++)
        if (vxg_is_sink(pipeline->filters.items[i]))
            TRY(add_target(pipeline, pipeline->filters.items[i]));
    return VXG_OK;
}

static vxg_status choose_region(vxg_filter *target, const int64_t *index, const int64_t *size)
{
    TRY(check_output_number(target, 0));
    const vxg_info *info = &target->outputs->info;
    vxg_region region = region_whole(info);
    for (int axis = 0; axis < info->dimension; axis++) {
        if (index[axis] < 0 || size[axis] < 1 || size[axis] > info->size[axis] - index[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "the region has index %" PRId64 " and size %" PRId64
                            " on axis %d, which does not lie within the size %s",
                            index[axis], size[axis], axis,
                            info_format_size(info->dimension, info->size).text);
        region.index[axis] = index[axis];
        region.size[axis] = size[axis];
    }
    target->pipeline->update->region = region;
    target->pipeline->update->has_region = true;
    return VXG_OK;
}

static vxg_status run_passes(vxg_pipeline *pipeline, const int64_t *index, const int64_t *size)
{
    update *current = pipeline->update;
    for (int i = 0; i < current->targets.count; i++)
        drop_outdated_upstream(current->pass, current->targets.items[i]);
    for (int i = 0; i < current->targets.count; i++)
        TRY(inform_upstream(current, current->targets.items[i]));
    if (index) {
        vxg_filter *target = current->targets.items[0];
        TRY(filter_blame(target, choose_region(target, index, size)));
    }
    TRY(plan_and_run(current, NULL, 1));
    TRY(requests_show(current));
    TRY(requests_deliver(current, false));
    return queue_flush(current->queue);
}

static vxg_status start(vxg_pipeline *pipeline, team *members, int count,
                        vxg_filter *const *filters, const int64_t *index, const int64_t *size)
{
    TRY(begin(pipeline));
    pipeline->update->team = members;
    pipeline->outcome.status = VXG_OK;
    if (!pipeline->owner) {
        queue_begin(&pipeline->queue);
        text_clear(&pipeline->explanation);
    }
    vxg_status status = pipeline->owner ? VXG_OK : failure_reset(pipeline);
    if (status == VXG_OK)
        status = choose_targets(pipeline, count, filters);
    if (status == VXG_OK)
        status = run_passes(pipeline, index, size);
    if (status != VXG_OK)
        return error_save(&pipeline->outcome, finish(pipeline, status));
    pipeline->state = STARTED;
    pipeline->finish = finish_and_report;
    return VXG_OK;
}

vxg_status vxg_start(vxg_pipeline *pipeline, int count, vxg_filter *const *filters)
{
    return pipeline ? start(pipeline, NULL, count, filters, NULL, NULL)
                    : error_null(__func__, "the pipeline");
}

vxg_status vxg_wait(vxg_pipeline *pipeline)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    pipeline_settle(pipeline);
    TRY(error_restore(&pipeline->outcome));
    return error_restore(&pipeline->sticky_error);
}

vxg_status vxg_update_all(vxg_pipeline *pipeline, int count, vxg_filter *const *filters)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    TRY(start(pipeline, NULL, count, filters, NULL, NULL));
    return vxg_wait(pipeline);
}

vxg_status vxg_private_update_in_team(vxg_pipeline *pipeline, team *members, int count,
                                      vxg_filter *const *filters)
{
    if (!pipeline)
        return error_null("vxg_mpi_update", "the pipeline");
    if (pipeline->owner || pipeline->state == UPDATING)
        return vxg_fail(VXG_ERROR_ARGUMENT, "ranks cannot share an update inside another");
    TRY(start(pipeline, members, count, filters, NULL, NULL));
    return vxg_wait(pipeline);
}

vxg_status vxg_update(vxg_filter *filter)
{
    return filter ? vxg_update_all(filter->pipeline, 1, &filter)
                  : error_null(__func__, "the filter");
}

vxg_status vxg_submit(vxg_filter *filter, void *stream)
{
    TRY(check_changeable(__func__, filter));
    vxg_pipeline *pipeline = filter->pipeline;
    if (pipeline->owner || !context_uses_device(pipeline->queue.context))
        return vxg_update(filter);
    pipeline_settle(pipeline);
    TRY(queue_borrow_default_stream(&pipeline->queue, stream));
    saved_error failure;
    failure.status = VXG_OK;
    error_save(&failure, vxg_update(filter));
    error_save(&failure, queue_return_default_stream(&pipeline->queue, stream));
    return error_restore(&failure);
}

vxg_status vxg_update_region(vxg_filter *filter, const int64_t *index, const int64_t *size)
{
    if (!filter || !index || !size)
        return error_null(__func__, filter ? "the region" : "the filter");
    TRY(start(filter->pipeline, NULL, 1, &filter, index, size));
    return vxg_wait(filter->pipeline);
}

static vxg_status inform_alone(vxg_filter *filter)
{
    vxg_pipeline *pipeline = filter->pipeline;
    if (is_being_built(pipeline)) {
        TRY(error_restore(&pipeline->sticky_error));
        return inform_upstream(NULL, filter);
    }
    /* A hook's sources may be stand-ins, so they are measured only if the plan depends on it. */
    if (pipeline->owner && pipeline->state == IDLE && pipeline->sticky_error.status == VXG_OK) {
        vxg_status status = inform_upstream(NULL, filter);
        if (status != VXG_ERROR_UNSUPPORTED)
            return status;
    }
    TRY(begin(pipeline));
    return finish(pipeline, inform_upstream(pipeline->update, filter));
}

static vxg_status plan_region(vxg_filter *target, const vxg_region *region)
{
    update *current = target->pipeline->update;
    TRY(add_target(target->pipeline, target));
    TRY(inform_upstream(current, target));
    TRY(choose_region(target, region->index, region->size));
    return make_plan(current);
}

vxg_status update_find_needs(vxg_filter *target, const vxg_region *region, int count,
                             vxg_filter *const *sources, vxg_region *needs)
{
    TRY(begin(target->pipeline));
    vxg_status status = plan_region(target, region);
    for (int i = 0; status == VXG_OK && i < count; i++) {
        const node *source = plan_find(&target->pipeline->update->plan, sources[i]);
        if (source && source->outputs->is_wanted)
            needs[i] = region_voxels(&needs[i]) ? region_around(&needs[i], &source->outputs->wanted)
                                                : source->outputs->wanted;
    }
    return finish(target->pipeline, status);
}

const vxg_info *vxg_output_info(vxg_filter *filter, int output)
{
    if (!filter) {
        error_null(__func__, "the filter");
        return NULL;
    }
    if (check_output_number(filter, output) != VXG_OK || inform_alone(filter) != VXG_OK)
        return error_no_handle();
    return &filter->outputs[output].info;
}

vxg_status vxg_output_metadata(vxg_filter *filter, int output, const vxg_metadata **metadata)
{
    if (!filter || !metadata)
        return error_null(__func__, filter ? "the place for the metadata" : "the filter");
    TRY(check_output_number(filter, output));
    TRY(inform_alone(filter));
    *metadata = filter->outputs[output].metadata;
    return VXG_OK;
}

/* ---- Controls and reports ---- */

vxg_status vxg_set_stream(vxg_pipeline *pipeline, void *stream)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    if (pipeline->top->state == UPDATING)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the stream cannot change in the middle of an update");
    pipeline_settle(pipeline);
    return pipeline_remember(pipeline, queue_adopt_stream(&pipeline->queue, stream));
}

int64_t vxg_pipeline_count(const vxg_pipeline *pipeline, vxg_counter counter)
{
    if (pipeline && counter == VXG_WAITS)
        return pipeline->top->queue.waits;
    return pipeline && (unsigned)counter < COUNTER_COUNT ? pipeline->top->queue.counters[counter]
                                                         : -1;
}

const char *vxg_explain(vxg_pipeline *pipeline)
{
    return pipeline ? text_string(&pipeline->explanation) : NULL;
}
