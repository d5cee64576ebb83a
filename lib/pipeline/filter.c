/* The life of one filter, and of what it holds. */
#include "core/metadata.h"
#include "pipeline/building.h"
#include "pipeline/graph.h"
#include "pipeline/parameters.h"
#include "pipeline/registry.h"

#include <stdlib.h>

vxg_filter *filter_new(vxg_pipeline *pipeline, const vxg_filter_type *type)
{
    vxg_filter *filter = calloc(1, sizeof *filter);
    if (!filter) {
        error_no_memory();
        return NULL;
    }
    filter->pipeline = pipeline;
    filter->type = type;
    filter->source.stands_for = -1;
    filter->hooks = (filter_hooks){
        .request = type->generate_input_requested_region,
        .generate = {[ON_HOST] = type->generate_data, [ON_DEVICE] = type->gpu_generate_data},
        .generate_pipeline = type->generate_pipeline,
        .fuses = type->flags & VXG_FUSES,
        .is_repeatable = type->flags & VXG_REPEATABLE};
    filter_reconfigured(filter);

    size_t inputs = (size_t)type->inputs + (size_t)type->optional_inputs;
    filter->inputs = calloc(inputs + 1, sizeof *filter->inputs);
    filter->input_infos = calloc(inputs + 1, sizeof(const vxg_info *));
    filter->outputs = calloc((size_t)type->outputs + 1, sizeof *filter->outputs);
    filter->state = type->state_size ? calloc(1, type->state_size) : NULL;
    int objects = filter_object_count(filter);
    filter->cache.objects = objects ? calloc((size_t)objects, sizeof(vxg_object *)) : NULL;
    bool complete = filter->inputs && filter->input_infos && filter->outputs &&
                    (filter->cache.objects || !objects) && (filter->state || !type->state_size);
    if ((complete ? parameters_init(filter) : error_no_memory()) == VXG_OK)
        return filter;
    filter_free(filter);
    return NULL;
}

void filter_free(vxg_filter *filter)
{
    if (filter->state && filter->type->free_state)
        filter->type->free_state(filter->state);
    pipeline_destroy(filter->inner);
    if (filter->outputs) {
        filter_set_image(filter, NULL);
        cache_free(filter);
        for (int output = 0; output < filter->type->outputs; output++) {
            vxg_image_unref(filter->outputs[output].bound);
            vxg_metadata_unref(filter->outputs[output].metadata);
        }
    }
    parameters_free(filter);
    free(filter->expression.own);
    if (filter->body)
        filter->free_body(filter->body);
    filter_forget_files(filter);
    free(filter->file.path);
    vxg_metadata_unref((vxg_metadata *)filter->file.options.metadata);
    free(filter->state);
    free((void *)filter->cache.objects);
    free(filter->outputs);
    free((void *)filter->input_infos);
    free(filter->inputs);
    free(filter->name);
    free(filter->own_type);
    free(filter);
}

void filter_parameter_changed(vxg_filter *filter)
{
    filter->stamps.configured = filter->stamps.changed = stamp_now();
}

void filter_reconfigured(vxg_filter *filter)
{
    filter_parameter_changed(filter);
    filter->stamps.forced = filter->stamps.changed;
}

void filter_forget_files(vxg_filter *filter)
{
    vxg_writer_free(filter->file.writer);
    vxg_transaction_free(filter->file.transaction);
    filter->file.writer = NULL;
    filter->file.transaction = NULL;
}

void filter_set_image(vxg_filter *source, vxg_image *image)
{
    source->source.whole = NULL;
    if (source->source.image == image)
        return;
    if (image)
        buffer_add_source(image->buffer);
    if (source->source.image)
        buffer_drop_source(source->source.image->buffer, queue_of(source)->context);
    image_set(&source->source.image, image);
    cache_drop_results(source);
    cache_drop_shown(source);
    source->stamps.changed = stamp_now();
}

void outlet_set_metadata(outlet *output, const vxg_metadata *metadata)
{
    if (output->metadata == metadata)
        return;
    metadata_assign(&output->metadata, metadata);
    output->metadata_stamp = stamp_now();
}

int filter_measurement_count(const vxg_filter *filter)
{
    int count = 0;
    while (filter->type->measurements && filter->type->measurements[count])
        count++;
    return count;
}

int filter_object_count(const vxg_filter *filter)
{
    int count = 0;
    while (filter->type->objects && filter->type->objects[count].name)
        count++;
    return count;
}

static void name_in_message(const vxg_filter *filter)
{
    if (filter->name)
        error_prefix("%s \"%s\"", filter->type->name, filter->name);
    else
        error_prefix("%s", filter->type->name);
}

vxg_status filter_blame(const vxg_filter *filter, vxg_status status)
{
    if (status == VXG_OK || status == VXG_ERROR_CANCELLED)
        return status;
    /* An iterative filter is named when its hook fails in turn. Users do not know private steps. */
    do {
        if (!filter->pipeline->owner || filter->name || is_registered(filter->type))
            name_in_message(filter);
        filter = filter->pipeline->owner;
    } while (filter && is_composite(filter));
    return status;
}

vxg_status filter_remember(const vxg_filter *filter, vxg_status status)
{
    if (status != VXG_OK)
        name_in_message(filter);
    return pipeline_remember(filter->pipeline, status);
}

const vxg_filter_type *vxg_filter_type_of(const vxg_filter *filter)
{
    return filter ? filter->type : NULL;
}

vxg_status vxg_modified(vxg_filter *filter)
{
    TRY(check_changeable(__func__, filter));
    filter->stamps.changed = filter->stamps.forced = stamp_now();
    return VXG_OK;
}

vxg_status vxg_set_watcher(vxg_filter *filter, vxg_watcher *watcher, void *user)
{
    TRY(check_changeable(__func__, filter));
    filter->watcher = watcher;
    filter->watcher_user = user;
    return VXG_OK;
}
