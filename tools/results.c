#include "results.h"

#include "report_file.h"
#include "table.h"

#include <string.h>

enum { MOST_PRINTED = 18 }; /* the fixed parameters of a 3-D field; no linear transform has more */

static void print_list(FILE *to, const char *key, int64_t count, const double *values)
{
    fprintf(to, ", \"%s\": [", key);
    for (int64_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", to);
        print_json_number(to, values[i] + 0);
    }
    fputc(']', to);
}

/* The parameters of a field or B-spline are an image, and stay where they are. */
static void print_transform(FILE *to, const vxg_object *transform)
{
    fprintf(to, "{\"kind\": \"%s\", \"dimension\": %d", vxg_transform_kind(transform),
            vxg_transform_dimension(transform));
    if (strcmp(vxg_transform_kind(transform), "composite") == 0) {
        for (int i = 0; vxg_transform_part(transform, i); i++) {
            fputs(i ? ", " : ", \"parts\": [", to);
            print_transform(to, vxg_transform_part(transform, i));
        }
        fputs("]}", to);
        return;
    }
    double values[MOST_PRINTED];
    if (!vxg_transform_stages(transform)->image)
        print_list(to, "parameters", vxg_transform_parameters(transform, values), values);
    print_list(to, "fixed_parameters", vxg_transform_fixed_parameters(transform, values), values);
    fputc('}', to);
}

static void print_number_after(FILE *to, const char *start, const char *key, double value)
{
    fprintf(to, "%s\"%s\": ", start, key);
    print_json_number(to, value);
}

static void print_geometry(FILE *to, const vxg_object *geometry)
{
    print_number_after(to, "{", "detector_radius", vxg_geometry_detector_radius(geometry));
    for (int64_t i = 0; i < vxg_geometry_count(geometry); i++) {
        const vxg_projection *view = vxg_geometry_projection(geometry, i);
        print_number_after(to, i ? "}, {" : ", \"projections\": [{", "source_to_isocenter",
                           view->source_to_isocenter);
        print_number_after(to, ", ", "source_to_detector", view->source_to_detector);
        print_number_after(to, ", ", "gantry_angle", view->gantry_angle);
        print_list(to, "projection_offset", 2, view->projection_offset);
        print_number_after(to, ", ", "out_of_plane_angle", view->out_of_plane_angle);
        print_number_after(to, ", ", "in_plane_angle", view->in_plane_angle);
        print_list(to, "source_offset", 2, view->source_offset);
        print_list(to, "collimation", 4, view->collimation);
    }
    fputs("}]}", to);
}

static vxg_status print_object(FILE *to, vxg_filter *filter, const vxg_object_output *wanted)
{
    const vxg_object *object = vxg_output_object(filter, wanted->name);
    if (!object)
        return vxg_last_status();
    if (wanted->type == &vxg_text_type)
        return print_json_string(to, vxg_object_data(object, &vxg_text_type))
                   ? VXG_OK
                   : vxg_fail(VXG_ERROR_MISMATCH, "the text %s is not UTF-8, as JSON must be",
                              wanted->name);
    if (wanted->type == &vxg_transform_type)
        print_transform(to, object);
    else if (wanted->type == &vxg_geometry_type)
        print_geometry(to, object);
    else
        fputs("null", to);
    return VXG_OK;
}

vxg_status add_results(json_line *line, vxg_filter *filter)
{
    const vxg_filter_type *type = vxg_filter_type_of(filter);
    for (const char *const *name = type->measurements; name && *name; name++) {
        double value = 0;
        if (vxg_measurement(filter, *name, &value) != VXG_OK)
            return vxg_last_status();
        json_line_key(line, *name);
        print_json_number(line->to, value);
    }
    for (const vxg_object_output *each = type->objects; each && each->name; each++) {
        json_line_key(line, each->name);
        if (print_object(line->to, filter, each) != VXG_OK)
            return vxg_last_status();
    }
    return VXG_OK;
}

bool makes_table(const vxg_filter *filter)
{
    return vxg_filter_type_of(filter)->flags & VXG_MAKES_TABLE;
}

vxg_status add_table(json_line *line, vxg_filter *filter)
{
    const vxg_column *columns = vxg_columns(filter);
    if (!columns)
        return vxg_last_status();
    add_columns(line, columns);
    return VXG_OK;
}

vxg_filter *last_table(const vxg_pipeline *pipeline)
{
    vxg_filter *filter = NULL, *last = NULL;
    for (int i = 0; (filter = vxg_filter_at(pipeline, i)); i++)
        last = makes_table(filter) ? filter : last;
    return last;
}

vxg_status fail_without_table(void)
{
    return vxg_fail(VXG_ERROR_ARGUMENT,
                    "--table needs a filter that makes a table, such as histogram");
}

vxg_status table_save(vxg_filter *filter, const char *path, vxg_transaction *files)
{
    const vxg_column *columns = vxg_columns(filter);
    report_file file;
    if (!columns || report_file_open(&file, path) != VXG_OK)
        return vxg_last_status();
    table_printer_for(path)(file.stream, columns);
    return report_file_close(&file, files);
}

void print_explanation(FILE *to, const vxg_context *context, vxg_pipeline *pipeline)
{
    fprintf(to, "device %s: %s\n%s", vxg_context_device(context), vxg_context_description(context),
            vxg_explain(pipeline));
}
