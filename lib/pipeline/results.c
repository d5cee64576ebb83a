#include "pipeline/results.h"
#include "core/suggestion.h"

#include <string.h>

static int measurement_position(const vxg_filter *filter, const char *name)
{
    for (int i = 0; i < filter_measurement_count(filter); i++)
        if (strcmp(filter->type->measurements[i], name) == 0)
            return i;
    return -1;
}

vxg_status measurement_find(const vxg_filter *filter, const char *name, int *position)
{
    if (!name)
        return error_null("finding a measurement", "its name");
    *position = measurement_position(filter, name);
    if (*position >= 0)
        return VXG_OK;
    suggestion best = {.wanted = name};
    for (int i = 0; i < filter_measurement_count(filter); i++)
        suggestion_consider(&best, filter->type->measurements[i]);
    if (!best.known)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s measures nothing", filter->type->name);
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s has no measurement \"%s\"%s", filter->type->name, name,
                    suggestion_hint(&best));
}

int object_position(const vxg_filter *filter, const char *name)
{
    for (int i = 0; i < filter_object_count(filter); i++)
        if (strcmp(filter->type->objects[i].name, name) == 0)
            return i;
    return -1;
}

vxg_status object_find(const vxg_filter *filter, const char *name, const vxg_object_type *type,
                       int *position)
{
    const char *what = type ? type->name : "object";
    suggestion best = {.wanted = name ? name : ""};
    int found = 0;
    for (int i = 0; i < filter_object_count(filter); i++) {
        const vxg_object_output *each = &filter->type->objects[i];
        if (type && each->type != type)
            continue;
        suggestion_consider(&best, each->name);
        if (!name || strcmp(each->name, name) == 0) {
            *position = i;
            found++;
        }
    }
    if (found == 1)
        return VXG_OK;
    if (!best.known)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s gives no %s", filter->type->name, what);
    if (!name)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s gives more than one %s: name one, such as %s",
                        filter->type->name, what, best.first[0]);
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s gives no %s \"%s\"%s", filter->type->name, what, name,
                    suggestion_hint(&best));
}

result_kind kind_of_result(const vxg_filter *filter, const char *name)
{
    return measurement_position(filter, name) >= 0 ? A_MEASUREMENT
           : object_position(filter, name) >= 0    ? AN_OBJECT
                                                   : A_COLUMN;
}

/* The filter inside a composite whose result of that name it passes on, or NULL. */
static vxg_filter *inner_source_of(const vxg_filter *composite, const char *name)
{
    result_kind kind = kind_of_result(composite, name);
    for (int i = composite->inner ? composite->inner->filters.count - 1 : -1; i >= 0; i--) {
        vxg_filter *inner = composite->inner->filters.items[i];
        if (kind == A_COLUMN ? makes_table(inner) : kind_of_result(inner, name) == kind)
            return inner;
    }
    return NULL;
}

vxg_status measurer_of(vxg_filter *filter, const char *name, vxg_filter **measurer)
{
    while (filter && is_composite(filter))
        filter = inner_source_of(filter, name);
    *measurer = filter;
    return filter ? VXG_OK : vxg_fail(VXG_ERROR_ARGUMENT, "%s has not been measured", name);
}

bool is_purpose_of_composite(const vxg_filter *inner)
{
    const vxg_filter *composite = inner->pipeline->owner;
    for (int i = 0; i < filter_measurement_count(composite); i++)
        if (inner_source_of(composite, composite->type->measurements[i]) == inner)
            return true;
    for (int i = 0; i < filter_object_count(composite); i++)
        if (inner_source_of(composite, composite->type->objects[i].name) == inner)
            return true;
    if (makes_table(inner))
        return makes_table(composite);
    return inner->type->outputs == 0 && !measures(inner);
}

vxg_status measurement_read(vxg_filter *measurer, const char *name, double *value)
{
    void *values = NULL;
    if (!measurer->cache.measured)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s has not been measured: update the filter", name);
    TRY(image_acquire(measurer->cache.measured, queue_of(measurer), ON_HOST, TO_READ, &values));
    *value = ((const double *)values)[measurement_position(measurer, name)];
    return VXG_OK;
}

vxg_status object_read(const vxg_filter *measurer, const char *name, vxg_object **object)
{
    *object = measurer->cache.objects[object_position(measurer, name)];
    return *object ? VXG_OK
                   : vxg_fail(VXG_ERROR_ARGUMENT, "%s has not been made: update the filter", name);
}

static vxg_status settled_measurer(vxg_filter *filter, const char *name, vxg_filter **measurer)
{
    pipeline_settle(filter->pipeline);
    if (filter->cache.has_failed)
        return filter_blame(filter, vxg_fail(VXG_ERROR_ARGUMENT, "its last update failed"));
    return filter_blame(filter, measurer_of(filter, name, measurer));
}

vxg_status vxg_measurement(vxg_filter *filter, const char *name, double *value)
{
    if (!filter || !value)
        return error_null(__func__, filter ? "the place for the value" : "the filter");
    int position = 0;
    vxg_filter *measurer = filter;
    TRY(measurement_find(filter, name, &position));
    TRY(settled_measurer(filter, name, &measurer));
    return filter_blame(filter, measurement_read(measurer, name, value));
}

static vxg_status find_output_object(vxg_filter *filter, const char *name, vxg_object **object)
{
    int position = 0;
    vxg_filter *measurer = filter;
    TRY(object_find(filter, name, NULL, &position));
    const vxg_object_output *wanted = &filter->type->objects[position];
    TRY(settled_measurer(filter, wanted->name, &measurer));
    TRY(filter_blame(filter, object_read(measurer, wanted->name, object)));
    return vxg_object_data(*object, wanted->type) ? VXG_OK
                                                  : filter_blame(filter, VXG_ERROR_MISMATCH);
}

vxg_object *vxg_output_object(vxg_filter *filter, const char *name)
{
    vxg_object *object = NULL;
    vxg_status status =
        filter ? find_output_object(filter, name, &object) : error_null(__func__, "the filter");
    return status == VXG_OK ? object : error_no_handle();
}

vxg_image *vxg_output(vxg_filter *filter, int output)
{
    if (!filter) {
        error_null(__func__, "the filter");
        return NULL;
    }
    if (check_output_number(filter, output) != VXG_OK)
        return error_no_handle();
    pipeline_settle(filter->pipeline);
    if (filter->outputs[output].cache.shown)
        return filter->outputs[output].cache.shown;
    if (filter->source.image)
        return filter->source.image;
    filter_blame(filter, vxg_fail(VXG_ERROR_ARGUMENT, "it has no result: update it, or keep it "
                                                      "with vxg_keep and update what follows"));
    return error_no_handle();
}

vxg_status vxg_keep(vxg_filter *filter, bool keep)
{
    TRY(check_changeable(__func__, filter));
    filter->keep = keep;
    return VXG_OK;
}

/* The caller may free an image's memory once it is unbound. */
static void forget_results_in(vxg_pipeline *pipeline, const vxg_image *image)
{
    for (int i = 0; pipeline && i < pipeline->filters.count; i++) {
        vxg_filter *filter = pipeline->filters.items[i];
        forget_results_in(filter->inner, image);
        for (int which = 0; which < filter->type->outputs; which++) {
            output_cache *output = &filter->outputs[which].cache;
            if (output->result.image && image_overlaps(output->result.image, image))
                image_set(&output->result.image, NULL);
            if (output->shown == image)
                image_set(&output->shown, NULL);
        }
    }
}

static vxg_status bind(vxg_filter *filter, int output, vxg_image *image)
{
    TRY(check_output_number(filter, output));
    if (image && buffer_is_result(image->buffer))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a filter's output cannot be bound to another: bind an "
                                            "image from vxg_image_new or vxg_image_wrap");
    const vxg_context *home = image ? buffer_home(image->buffer) : NULL;
    if (home && home != queue_of(filter)->context)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the image to bind lies on another context's device");
    vxg_image **bound = &filter->outputs[output].bound;
    pipeline_settle(filter->pipeline);
    if (*bound && *bound != image)
        forget_results_in(filter->pipeline, *bound);
    image_set(bound, image);
    return VXG_OK;
}

vxg_status vxg_bind_output(vxg_filter *filter, int output, vxg_image *image)
{
    TRY(check_changeable(__func__, filter));
    return filter_remember(filter, bind(filter, output, image));
}

const char *vxg_filter_device(const vxg_filter *filter)
{
    return filter ? filter->cache.device : NULL;
}
