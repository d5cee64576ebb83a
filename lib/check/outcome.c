#include "outcome.h"

#include <voxgraft/geometry.h>
#include <voxgraft/transform.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static vxg_status take_file(outcome *self, const char *path)
{
    vxg_file *file = vxg_file_open(path);
    if (!file) {
        /* It need not be an image, but it must be there. */
        FILE *other = fopen(path, "rb");
        return other && fclose(other) == 0 ? VXG_OK : vxg_last_status();
    }
    const vxg_info *info = vxg_file_info(file);
    *self->names[self->image_count] = 0;
    vxg_image *image = self->images[self->image_count++] = vxg_image_new(info);
    vxg_status status = image ? vxg_file_read(file, 0, info->size[info->dimension - 1],
                                              vxg_image_edit(image, VXG_ANY_TYPE))
                              : vxg_last_status();
    vxg_file_close(file);
    return status;
}

/* Adds a list to fill, unless there is no room for more. An empty one gets a 0. */
static void *add_list(outcome *self, const char *name, vxg_type type, int64_t count)
{
    if (self->image_count == MOST_LISTS) {
        vxg_fail(VXG_ERROR_UNSUPPORTED, "it has too many results to compare");
        return NULL;
    }
    vxg_info info = VXG_INFO(.type = type, .dimension = 1, .size = {count ? count : 1});
    snprintf(self->names[self->image_count], sizeof *self->names, "%s", name);
    vxg_image *list = self->images[self->image_count++] = vxg_image_new(&info);
    return list ? vxg_image_edit(list, VXG_ANY_TYPE) : NULL;
}

static vxg_status take_list(outcome *self, const char *name, vxg_type type, int64_t count,
                            const void *values)
{
    void *copy = add_list(self, name, type, count);
    if (!copy)
        return vxg_last_status();
    memcpy(copy, values, (size_t)count * vxg_type_size(type));
    return VXG_OK;
}

static vxg_status take_table(outcome *self, vxg_filter *filter)
{
    const vxg_column *columns = vxg_columns(filter);
    for (int i = 0; columns && columns[i].name && columns[i].rows && i < VXG_MAX_INPUTS; i++) {
        phrase name;
        snprintf(name.text, sizeof name.text, "column %d", i);
        TRY(take_list(self, name.text, columns[i].type, columns[i].rows, columns[i].values));
    }
    return columns ? VXG_OK : vxg_last_status();
}

static vxg_status take_transform(outcome *self, const char *name, const vxg_object *transform)
{
    int64_t count = vxg_transform_parameters(transform, NULL);
    double *values =
        add_list(self, name, VXG_F64, count + vxg_transform_fixed_parameters(transform, NULL));
    if (!values || vxg_transform_parameters(transform, values) < 0)
        return vxg_last_status();
    vxg_transform_fixed_parameters(transform, values + count);
    return VXG_OK;
}

static vxg_status take_geometry(outcome *self, const char *name, const vxg_object *geometry)
{
    int64_t views = vxg_geometry_count(geometry);
    double(*matrices)[3][4] = add_list(self, name, VXG_F64, 12 * views);
    for (int64_t view = 0; matrices && view < views; view++)
        vxg_projection_matrix(vxg_geometry_projection(geometry, view), matrices[view]);
    return matrices ? VXG_OK : vxg_last_status();
}

/* One of a plugin's own type only has to be there. */
static vxg_status take_object(outcome *self, vxg_filter *filter, const vxg_object_output *wanted)
{
    const vxg_object *object = vxg_output_object(filter, wanted->name);
    if (!object)
        return vxg_last_status();
    if (wanted->type == &vxg_transform_type)
        return take_transform(self, wanted->name, object);
    if (wanted->type == &vxg_geometry_type)
        return take_geometry(self, wanted->name, object);
    if (wanted->type != &vxg_text_type)
        return VXG_OK;
    const char *text = vxg_object_data(object, &vxg_text_type);
    return take_list(self, wanted->name, VXG_U8, (int64_t)strlen(text), text);
}

vxg_status outcome_take(outcome *self, const rig *updated)
{
    const vxg_filter_type *filter = updated->trial->filter;
    self->image_count = self->measurement_count = 0;
    for (int output = 0; output < filter->outputs; output++) {
        vxg_image *image = vxg_output(updated->last, output);
        if (image)
            image = kit_copy(image, NULL, NULL);
        if (!image)
            return vxg_last_status();
        *self->names[self->image_count] = 0;
        self->images[self->image_count++] = image;
    }
    for (const char *const *name = filter->measurements; name && *name; name++)
        if (self->measurement_count < MOST_MEASUREMENTS)
            TRY(vxg_measurement(updated->filter, *name,
                                &self->measurements[self->measurement_count++]));
    for (const vxg_object_output *each = filter->objects; each && each->name; each++)
        TRY(take_object(self, updated->filter, each));
    if (filter->flags & VXG_MAKES_TABLE)
        return take_table(self, updated->filter);
    return filter->outputs == 0 && *updated->path ? take_file(self, updated->path) : VXG_OK;
}

void outcome_free(outcome *self)
{
    while (self->image_count > 0)
        vxg_image_unref(self->images[--self->image_count]);
}

static double allowance(const vxg_filter_type *filter, vxg_image *wanted)
{
    const vxg_info *info = vxg_image_info(wanted);
    const void *voxels = vxg_image_read(wanted, VXG_ANY_TYPE);
    double magnitude = 1;
    for (int64_t i = filter->tolerance > 0 ? vxg_info_samples(info) : 0; i-- > 0;) {
        double value = (double)kit_sample(voxels, info->type, i);
        if (isfinite(value))
            magnitude = fmax(magnitude, fabs(value));
    }
    double allowed = filter->tolerance * magnitude;
    return vxg_type_is_integer(info->type) ? ceil(allowed) : allowed;
}

static vxg_status compare(const vxg_filter_type *filter, const outcome *got, const outcome *wanted)
{
    if (got->image_count != wanted->image_count)
        return vxg_fail(VXG_ERROR_MISMATCH, filter->flags & VXG_MAKES_TABLE
                                                ? "two runs made different columns"
                                                : "only one of two runs wrote a readable file");
    for (int i = 0; i < got->image_count; i++) {
        phrase name;
        snprintf(name.text, sizeof name.text, "output %d", i);
        bool is_list = *wanted->names[i];
        bool is_exact = is_list && vxg_type_is_integer(vxg_image_info(wanted->images[i])->type);
        double allowed = is_exact ? 0 : allowance(filter, wanted->images[i]);
        TRY(kit_blame(vxg_check_images(got->images[i], wanted->images[i], allowed),
                      is_list ? wanted->names[i] : name.text));
    }
    for (int i = 0; i < got->measurement_count; i++) {
        double a = got->measurements[i], b = wanted->measurements[i];
        if (a != b && !(isnan(a) && isnan(b)) &&
            !(isfinite(b) && fabs(a - b) <= filter->tolerance * fmax(fabs(b), 1)))
            return vxg_fail(VXG_ERROR_MISMATCH, "%s is %.17g where %.17g is wanted",
                            filter->measurements[i], a, b);
    }
    return VXG_OK;
}

vxg_status outcome_check(const rig *updated, const outcome *wanted)
{
    outcome got;
    vxg_status status = outcome_take(&got, updated);
    if (status == VXG_OK)
        status = compare(updated->trial->filter, &got, wanted);
    outcome_free(&got);
    return status;
}

vxg_status outcome_check_region(const rig *updated, const outcome *whole, const int64_t *index,
                                const int64_t *size)
{
    vxg_image *wanted = kit_copy(whole->images[0], index, size);
    vxg_status status = vxg_check_images(vxg_output(updated->last, 0), wanted,
                                         allowance(updated->trial->filter, whole->images[0]));
    vxg_image_unref(wanted);
    return status;
}
