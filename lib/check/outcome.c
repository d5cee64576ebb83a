#include "outcome.h"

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
    vxg_image *image = self->images[self->image_count++] = vxg_image_new(info);
    vxg_status status = image ? vxg_file_read(file, 0, info->size[info->dimension - 1],
                                              vxg_image_edit(image, VXG_ANY_TYPE))
                              : vxg_last_status();
    vxg_file_close(file);
    return status;
}

static vxg_status take_table(outcome *self, vxg_filter *filter)
{
    const vxg_column *column = vxg_columns(filter);
    for (; column && column->name && column->rows && self->image_count < VXG_MAX_INPUTS; column++) {
        vxg_info info = VXG_INFO(.type = column->type, .dimension = 1, .size = {column->rows});
        vxg_image *copy = self->images[self->image_count++] = vxg_image_new(&info);
        void *values = copy ? vxg_image_edit(copy, VXG_ANY_TYPE) : NULL;
        if (!values)
            return vxg_last_status();
        memcpy(values, column->values, (size_t)column->rows * vxg_type_size(column->type));
    }
    return column ? VXG_OK : vxg_last_status();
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
        self->images[self->image_count++] = image;
    }
    for (const char *const *name = filter->measurements; name && *name; name++)
        if (self->measurement_count < MOST_MEASUREMENTS)
            TRY(vxg_measurement(updated->filter, *name,
                                &self->measurements[self->measurement_count++]));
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
        bool is_column = (filter->flags & VXG_MAKES_TABLE) && i >= filter->outputs;
        bool is_exact = is_column && vxg_type_is_integer(vxg_image_info(wanted->images[i])->type);
        snprintf(name.text, sizeof name.text, is_column ? "column %d" : "output %d",
                 is_column ? i - filter->outputs : i);
        double allowed = is_exact ? 0 : allowance(filter, wanted->images[i]);
        TRY(kit_blame(vxg_check_images(got->images[i], wanted->images[i], allowed), name.text));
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
