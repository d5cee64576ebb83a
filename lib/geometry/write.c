/* Writes RTK's geometry file, version 3. */
#include "core/error.h"
#include "core/number.h"
#include "geometry/fields.h"
#include "io/commit.h"

static double field_of(const vxg_object *geometry, int64_t view, int field)
{
    vxg_projection copy = *vxg_geometry_projection(geometry, view);
    return *view_field(&copy, field);
}

static bool varies(const vxg_object *geometry, int field)
{
    for (int64_t view = 1; view < vxg_geometry_count(geometry); view++)
        if (field_of(geometry, view, field) != field_of(geometry, 0, field))
            return true;
    return false;
}

/* Adding 0 takes the sign off a zero. */
static void add_element(text *xml, const char *name, double value)
{
    text_printf(xml, "    <%s>%s</%s>\n", name, number_format(value + 0.0).text, name);
}

static void add_view(text *xml, const vxg_object *geometry, int64_t view, const bool *is_own)
{
    text_add(xml, "  <Projection>\n");
    for (int field = 0; field < FIELD_COUNT; field++)
        if (is_own[field])
            add_element(xml, view_fields[field].element, field_of(geometry, view, field));
    double matrix[3][4];
    vxg_projection_matrix(vxg_geometry_projection(geometry, view), matrix);
    text_add(xml, "    <Matrix>\n");
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            text_printf(xml, " %24s%s", number_format(matrix[row][column] + 0.0).text,
                        column == 3 ? "\n" : "");
    text_add(xml, "    </Matrix>\n  </Projection>\n");
}

static vxg_status fill(output *to, const void *geometry)
{
    text xml = {0};
    text_add(&xml, "<?xml version=\"1.0\"?>\n<!DOCTYPE RTKGEOMETRY>\n"
                   "<" ROOT_ELEMENT " version=\"3\">\n");
    bool is_own[FIELD_COUNT];
    for (int field = 0; field < FIELD_COUNT; field++) {
        is_own[field] = field == GANTRY_ANGLE || varies(geometry, field);
        if (!is_own[field] && field_of(geometry, 0, field) != view_fields[field].initial)
            add_element(&xml, view_fields[field].element, field_of(geometry, 0, field));
    }
    if (vxg_geometry_detector_radius(geometry) != 0)
        add_element(&xml, RADIUS_ELEMENT, vxg_geometry_detector_radius(geometry));
    for (int64_t view = 0; view < vxg_geometry_count(geometry); view++) {
        add_view(&xml, geometry, view, is_own);
        TRY(output_take_text(to, &xml));
    }
    text_add(&xml, "</" ROOT_ELEMENT ">\n");
    return output_take_text(to, &xml);
}

vxg_status vxg_geometry_write(const char *path, const vxg_object *geometry)
{
    if (!path || !geometry)
        return error_null(__func__, path ? "geometry" : "path");
    if (!vxg_object_data(geometry, &vxg_geometry_type))
        return vxg_last_status();
    return commit_one_file(path, fill, geometry);
}
