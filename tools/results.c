#include "results.h"

#include "json.h"

#include <jansson.h>
#include <string.h>

enum { MOST_PRINTED = 18 }; /* the fixed parameters of a 3-D field; no linear transform has more */

static void print_list(const char *key, int64_t count, const double *values)
{
    printf(", \"%s\": [", key);
    for (int64_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        print_json_number(stdout, values[i] + 0);
    }
    putchar(']');
}

/* The parameters of a field or B-spline are an image, and stay where they are. */
static void print_transform(const vxg_object *transform)
{
    printf("{\"kind\": \"%s\", \"dimension\": %d", vxg_transform_kind(transform),
           vxg_transform_dimension(transform));
    if (strcmp(vxg_transform_kind(transform), "composite") == 0) {
        for (int i = 0; vxg_transform_part(transform, i); i++) {
            fputs(i ? ", " : ", \"parts\": [", stdout);
            print_transform(vxg_transform_part(transform, i));
        }
        fputs("]}", stdout);
        return;
    }
    double values[MOST_PRINTED];
    if (!vxg_transform_stages(transform)->image)
        print_list("parameters", vxg_transform_parameters(transform, values), values);
    print_list("fixed_parameters", vxg_transform_fixed_parameters(transform, values), values);
    putchar('}');
}

static void print_number_after(const char *start, const char *key, double value)
{
    printf("%s\"%s\": ", start, key);
    print_json_number(stdout, value);
}

static void print_geometry(const vxg_object *geometry)
{
    print_number_after("{", "detector_radius", vxg_geometry_detector_radius(geometry));
    for (int64_t i = 0; i < vxg_geometry_count(geometry); i++) {
        const vxg_projection *view = vxg_geometry_projection(geometry, i);
        print_number_after(i ? "}, {" : ", \"projections\": [{", "source_to_isocenter",
                           view->source_to_isocenter);
        print_number_after(", ", "source_to_detector", view->source_to_detector);
        print_number_after(", ", "gantry_angle", view->gantry_angle);
        print_list("projection_offset", 2, view->projection_offset);
        print_number_after(", ", "out_of_plane_angle", view->out_of_plane_angle);
        print_number_after(", ", "in_plane_angle", view->in_plane_angle);
        print_list("source_offset", 2, view->source_offset);
        print_list("collimation", 4, view->collimation);
    }
    fputs("}]}", stdout);
}

static vxg_status print_text(const char *name, const char *text)
{
    json_t *string = json_string(text);
    if (!string)
        return vxg_fail(VXG_ERROR_MISMATCH, "the text %s is not UTF-8, as JSON must be", name);
    json_dumpf(string, stdout, JSON_ENCODE_ANY);
    json_decref(string);
    return VXG_OK;
}

static vxg_status print_object(vxg_filter *filter, const vxg_object_output *wanted)
{
    const vxg_object *object = vxg_output_object(filter, wanted->name);
    if (!object)
        return vxg_last_status();
    if (wanted->type == &vxg_text_type)
        return print_text(wanted->name, vxg_object_data(object, &vxg_text_type));
    if (wanted->type == &vxg_transform_type)
        print_transform(object);
    else if (wanted->type == &vxg_geometry_type)
        print_geometry(object);
    else
        fputs("null", stdout);
    return VXG_OK;
}

vxg_status print_results(vxg_filter *filter)
{
    const vxg_filter_type *type = vxg_filter_type_of(filter);
    int printed = 0;
    for (const char *const *name = type->measurements; name && *name; name++) {
        double value = 0;
        if (vxg_measurement(filter, *name, &value) != VXG_OK)
            return vxg_last_status();
        print_number_after(printed++ ? ", " : "{", *name, value);
    }
    for (const vxg_object_output *each = type->objects; each && each->name; each++) {
        printf("%s\"%s\": ", printed++ ? ", " : "{", each->name);
        if (print_object(filter, each) != VXG_OK)
            return vxg_last_status();
    }
    if (printed)
        puts("}");
    return VXG_OK;
}
