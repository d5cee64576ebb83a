/* The life of a pipeline, and adding and finding its filters. */
#include "pipeline/building.h"
#include "pipeline/graph.h"
#include "pipeline/recorded_step.h"
#include "pipeline/registry.h"

#include <stdlib.h>
#include <string.h>

const vxg_filter_type image_source_type = {.struct_size = sizeof(vxg_filter_type),
                                           .name = "image",
                                           .help = "An image that the program supplies.",
                                           .outputs = 1};
const vxg_filter_type inner_source_type = {.struct_size = sizeof(vxg_filter_type),
                                           .name = "input",
                                           .help = "An input of the composite filter.",
                                           .outputs = 1};

static vxg_pipeline *new_empty(void)
{
    vxg_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        error_no_memory();
    return pipeline;
}

vxg_pipeline *vxg_pipeline_new(vxg_context *context)
{
    if (!context) {
        error_null(__func__, "the context");
        return NULL;
    }
    vxg_pipeline *pipeline = new_empty();
    if (!pipeline)
        return error_no_handle();
    pipeline->top = pipeline;
    queue_open(&pipeline->queue, context);
    return pipeline;
}

vxg_pipeline *pipeline_new_inner(vxg_filter *owner)
{
    vxg_pipeline *pipeline = new_empty();
    if (pipeline) {
        pipeline->owner = owner;
        pipeline->top = owner->pipeline->top;
    }
    return pipeline;
}

void pipeline_truncate(vxg_pipeline *pipeline, int filter_count)
{
    for (int i = filter_count; i < pipeline->filters.count; i++)
        filter_disconnect(pipeline->filters.items[i]);
    while (pipeline->filters.count > filter_count)
        filter_free(pipeline->filters.items[--pipeline->filters.count]);
}

void pipeline_settle(vxg_pipeline *pipeline)
{
    if (pipeline->state == STARTED)
        error_save(&pipeline->outcome, pipeline->finish(pipeline));
}

void pipeline_destroy(vxg_pipeline *pipeline)
{
    if (!pipeline)
        return;
    pipeline_settle(pipeline);
    pipeline_truncate(pipeline, 0);
    if (pipeline->spare_update)
        pipeline->free_update(pipeline->spare_update);
    vxg_image_unref(pipeline->failure.cell);
    if (!pipeline->owner)
        queue_close(&pipeline->queue);
    free(pipeline->filters.items);
    text_free(&pipeline->explanation);
    free(pipeline);
}

void vxg_pipeline_free(vxg_pipeline *pipeline)
{
    if (pipeline && !pipeline->owner)
        pipeline_destroy(pipeline);
}

vxg_status pipeline_remember(vxg_pipeline *pipeline, vxg_status status)
{
    return error_save(&pipeline->sticky_error, status);
}

bool pipeline_has_sticky_error(const vxg_pipeline *pipeline)
{
    return pipeline->sticky_error.status != VXG_OK;
}

void vxg_pipeline_clear_error(vxg_pipeline *pipeline)
{
    if (pipeline)
        pipeline->sticky_error.status = VXG_OK;
}

void vxg_cancel(vxg_pipeline *pipeline)
{
    if (pipeline)
        pipeline->top->cancelled = true;
}

vxg_status vxg_set_progress(vxg_pipeline *pipeline, vxg_progress *progress, void *user)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    pipeline->progress = progress;
    pipeline->progress_user = user;
    return VXG_OK;
}

static vxg_status check_idle(const char *function, const vxg_pipeline *pipeline)
{
    if (pipeline->state == UPDATING)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: the pipeline is in the middle of an update",
                        function);
    return VXG_OK;
}

vxg_status check_changeable(const char *function, const vxg_filter *filter)
{
    return filter ? check_idle(function, filter->pipeline) : error_null(function, "the filter");
}

static vxg_filter *add(vxg_pipeline *pipeline, const vxg_filter_type *type, vxg_filter *input)
{
    if (check_idle("adding a filter", pipeline) != VXG_OK)
        return error_no_handle();
    int count = pipeline->filters.count;
    vxg_filter *filter = type ? filter_new(pipeline, type) : NULL;
    if (filter && LIST_ADD(pipeline->filters, filter) != VXG_OK) {
        filter_free(filter);
        filter = NULL;
    }
    if (filter && (!input || vxg_connect(filter, 0, input, 0) == VXG_OK))
        return filter;
    pipeline_remember(pipeline, vxg_last_status());
    pipeline_truncate(pipeline, count);
    return error_no_handle();
}

vxg_filter *pipeline_add_own(vxg_pipeline *pipeline, own_type *type)
{
    vxg_filter *filter = add(pipeline, &type->type, NULL);
    if (filter)
        filter->own_type = type;
    else
        free(type);
    return filter;
}

static vxg_filter *without_pipeline(const char *function)
{
    error_null(function, "the pipeline");
    return NULL;
}

vxg_filter *vxg_add(vxg_pipeline *pipeline, const char *type_name, vxg_filter *input)
{
    return pipeline ? add(pipeline, vxg_filter_type_find(type_name), input)
                    : without_pipeline(__func__);
}

vxg_filter *vxg_add_type(vxg_pipeline *pipeline, const vxg_filter_type *type, vxg_filter *input)
{
    if (!pipeline)
        return without_pipeline(__func__);
    bool is_sound = type == &inner_source_type || check_filter_type(type) == VXG_OK;
    return add(pipeline, is_sound ? type : NULL, input);
}

vxg_filter *vxg_add_image(vxg_pipeline *pipeline, vxg_image *image)
{
    vxg_filter *source =
        pipeline ? add(pipeline, &image_source_type, NULL) : without_pipeline(__func__);
    if (source)
        filter_set_image(source, image);
    return source;
}

vxg_status vxg_set_image(vxg_filter *source, vxg_image *image)
{
    TRY(check_changeable(__func__, source));
    if (!image)
        return filter_remember(source, error_null(__func__, "the image"));
    if (source->type != &image_source_type)
        return filter_remember(source, vxg_fail(VXG_ERROR_ARGUMENT,
                                                "only a source from vxg_add_image takes an image"));
    pipeline_settle(source->pipeline);
    filter_set_image(source, image);
    return VXG_OK;
}

static void drop_results(vxg_pipeline *pipeline)
{
    for (int i = 0; pipeline && i < pipeline->filters.count; i++) {
        vxg_filter *filter = pipeline->filters.items[i];
        drop_results(filter->inner);
        cache_drop_results(filter);
        cache_drop_shown(filter);
        recorded_step_free(filter->cache.recorded);
        filter->cache.recorded = NULL;
    }
}

vxg_status vxg_pipeline_release(vxg_pipeline *pipeline)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    TRY(check_idle(__func__, pipeline->top));
    if (pipeline->owner)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: the pipeline is part of a filter", __func__);
    pipeline_settle(pipeline);
    drop_results(pipeline);
    for (int i = 0; i < pipeline->filters.count; i++)
        if (pipeline->filters.items[i]->type == &image_source_type)
            filter_set_image(pipeline->filters.items[i], NULL);
    pipeline->queue.keeps_nothing = true;
    queue_share_blocks(&pipeline->queue);
    return VXG_OK;
}

vxg_status vxg_remove(vxg_filter *filter)
{
    TRY(check_changeable(__func__, filter));
    vxg_pipeline *pipeline = filter->pipeline;
    if (pipeline->owner || !vxg_is_sink(filter))
        return filter_remember(filter, vxg_fail(VXG_ERROR_ARGUMENT, "it cannot be removed: %s",
                                                pipeline->owner ? "it is part of another filter"
                                                                : "another filter reads it"));
    pipeline_settle(pipeline);
    int kept = 0;
    for (int i = 0; i < pipeline->filters.count; i++)
        if (pipeline->filters.items[i] != filter)
            pipeline->filters.items[kept++] = pipeline->filters.items[i];
    pipeline->filters.items[kept] = filter;
    pipeline_truncate(pipeline, kept);
    return VXG_OK;
}

static vxg_filter *find_named(const vxg_pipeline *pipeline, const char *name)
{
    for (int i = 0; i < pipeline->filters.count; i++) {
        vxg_filter *filter = pipeline->filters.items[i];
        if (filter->name && strcmp(filter->name, name) == 0)
            return filter;
    }
    return NULL;
}

static vxg_status set_name(vxg_filter *filter, const char *name)
{
    if (!name)
        return error_null("vxg_set_name", "the name");
    if (!is_identifier(name))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the name \"%s\" must be letters, digits and _, with no digit first", name);
    const vxg_filter *holder = find_named(filter->pipeline, name);
    if (holder && holder != filter)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the name \"%s\" is taken", name);
    char *copy = strdup(name);
    if (!copy)
        return error_no_memory();
    free(filter->name);
    filter->name = copy;
    return VXG_OK;
}

vxg_status vxg_set_name(vxg_filter *filter, const char *name)
{
    TRY(check_changeable(__func__, filter));
    return filter_remember(filter, set_name(filter, name));
}

vxg_filter *vxg_find(const vxg_pipeline *pipeline, const char *name)
{
    if (!pipeline || !name) {
        error_null(__func__, pipeline ? "the name" : "the pipeline");
        return NULL;
    }
    vxg_filter *found = find_named(pipeline, name);
    if (found)
        return found;
    vxg_fail(VXG_ERROR_ARGUMENT, "no filter is named \"%s\"", name);
    return error_no_handle();
}

vxg_filter *vxg_filter_at(const vxg_pipeline *pipeline, int index)
{
    bool exists = pipeline && index >= 0 && index < pipeline->filters.count;
    return exists ? pipeline->filters.items[index] : NULL;
}
