/* Transforms as ITK's two lists of numbers. The fixed parameters of a field or B-spline are its
 * grid's size, origin, spacing and direction. */
#include "core/number.h"
#include "transform/transform.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A field lists its vectors one after another. A B-spline lists all x, then all y, and so on. */
int64_t parameter_of_sample(transform_family family, const vxg_info *grid, int64_t sample)
{
    int64_t voxels = vxg_info_samples(grid) / grid->components;
    return family == FIELD ? sample
                           : sample % grid->components * voxels + sample / grid->components;
}

/* ---- From lists ---- */

static vxg_status check_count(const char *key, int64_t count, double wanted)
{
    if ((double)count == wanted)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s has %" PRId64 " value%s, and must have %.0f", key,
                    count, count == 1 ? "" : "s", wanted);
}

static vxg_status check_finite(const char *key, value_list list)
{
    for (int64_t i = 0; list.values && i < list.count; i++)
        if (!isfinite(list.values[i]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "%s has a value that is not finite", key);
    return VXG_OK;
}

static vxg_status grid_of(int dimension, value_list parameters, const double *fixed, vxg_info *grid)
{
    double samples = dimension;
    for (int axis = 0; axis < dimension; axis++) {
        if (fixed[axis] < 1 || fixed[axis] != floor(fixed[axis]) ||
            !(fixed[2 * dimension + axis] > 0))
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "FixedParameters has a bad size or spacing for axis %d", axis);
        samples *= fixed[axis];
    }
    if (parameters.values)
        TRY(check_count("Parameters", parameters.count, samples));
    if (samples > 1e17)
        return vxg_fail(VXG_ERROR_ARGUMENT, "FixedParameters has too large a size");
    *grid = VXG_INFO(.type = VXG_F64, .dimension = dimension, .components = dimension);
    for (int row = 0; row < dimension; row++) {
        grid->size[row] = (int64_t)fixed[row];
        grid->origin[row] = fixed[dimension + row];
        grid->spacing[row] = fixed[2 * dimension + row];
        for (int column = 0; column < dimension; column++)
            grid->direction[row][column] = fixed[(3 + row) * dimension + column];
    }
    return VXG_OK;
}

/* Takes over the image. */
static vxg_object *around_image(transform_family family, vxg_image *image)
{
    vxg_object *made = image ? transform_of_image(family, image) : error_no_handle();
    vxg_image_unref(image);
    return made;
}

static vxg_image *image_of(transform_family family, const vxg_info *grid, const double *parameters)
{
    vxg_image *image = vxg_image_new(grid);
    double *vectors = image ? vxg_image_edit(image, VXG_F64) : NULL;
    if (!vectors) {
        vxg_image_unref(image);
        return NULL;
    }
    for (int64_t i = 0, count = vxg_info_samples(grid); parameters && i < count; i++)
        vectors[i] = parameters[parameter_of_sample(family, grid, i)];
    return image;
}

static vxg_status check_lists(const transform_class *klass, value_list parameters, value_list fixed)
{
    if (klass->family == LINEAR && parameters.values)
        TRY(check_count("Parameters", parameters.count, klass->count));
    if (!class_takes_fixed_count(klass, fixed.count))
        TRY(check_count("FixedParameters", fixed.count, class_fixed_count(klass)));
    TRY(check_finite("Parameters", parameters));
    return check_finite("FixedParameters", fixed);
}

vxg_object *transform_of_lists(const transform_class *klass, value_list parameters,
                               value_list fixed)
{
    if (check_lists(klass, parameters, fixed) != VXG_OK)
        return error_no_handle();
    if (klass->family != LINEAR) {
        vxg_info grid = {0};
        if (grid_of(klass->dimension, parameters, fixed.values, &grid) != VXG_OK)
            return error_no_handle();
        return around_image(klass->family, image_of(klass->family, &grid, parameters.values));
    }
    linear_values values = {0};
    for (int i = 0; i < fixed.count; i++)
        values.fixed[i] = fixed.values[i];
    if (!parameters.values) {
        vxg_affine identity = vxg_affine_identity();
        return transform_fitted(klass, &identity, NULL, values.fixed);
    }
    memcpy(values.parameters, parameters.values, (size_t)klass->count * sizeof(double));
    return transform_linear(klass, &values, NULL);
}

static vxg_status check_array(const char *function, int64_t count, const double *values)
{
    return count > 0 && !values ? error_null(function, "the array of values") : VXG_OK;
}

vxg_object *vxg_transform_new(const char *kind, int dimension, int64_t count,
                              const double *parameters, int64_t fixed_count, const double *fixed)
{
    static const double zeros[4];
    const transform_class *klass = NULL;
    if (!kind)
        error_null(__func__, "the kind");
    else if (strcmp(kind, "composite") == 0)
        vxg_fail(VXG_ERROR_ARGUMENT, "a composite transform is made from its parts");
    else if (check_array(__func__, count, parameters) == VXG_OK &&
             check_array(__func__, fixed_count, fixed) == VXG_OK)
        klass = class_of_kind(kind, dimension);
    if (!klass)
        return error_no_handle();
    value_list given = {fixed_count, fixed};
    if (fixed_count == 0 && klass->family == LINEAR)
        given = (value_list){class_fixed_count(klass), zeros};
    return transform_of_lists(klass,
                              (value_list){count, count == 0   ? NULL
                                                  : parameters ? parameters
                                                               : zeros},
                              given);
}

/* ---- To lists ---- */

typedef int64_t part_lister(const transform_data *part, double *values);

static int64_t list_parameters(const transform_data *part, double *values)
{
    vxg_image *image = part->stages->image;
    if (!image) {
        for (int i = 0; values && i < part->klass->count; i++)
            values[i] = part->values.parameters[i];
        return part->klass->count;
    }
    const vxg_info *grid = vxg_image_info(image);
    const void *samples = values ? vxg_image_read(image, VXG_ANY_TYPE) : NULL;
    int64_t count = vxg_info_samples(grid);
    for (int64_t i = 0; samples && i < count; i++)
        values[parameter_of_sample(part->klass->family, grid, i)] =
            (double)number_load(grid->type, samples, i);
    return values && !samples ? -1 : count;
}

static int64_t list_fixed(const transform_data *part, double *values)
{
    int dimension = part->klass->dimension, count = class_fixed_count(part->klass);
    const vxg_info *grid = part->stages->image ? vxg_image_info(part->stages->image) : NULL;
    for (int i = 0; values && !grid && i < count; i++)
        values[i] = part->values.fixed[i];
    for (int row = 0; values && grid && row < dimension; row++) {
        values[row] = (double)grid->size[row];
        values[dimension + row] = grid->origin[row];
        values[2 * dimension + row] = grid->spacing[row];
        for (int column = 0; column < dimension; column++)
            values[(3 + row) * dimension + column] = grid->direction[row][column];
    }
    return count;
}

static int64_t list_all(const vxg_object *whole, part_lister *list, double *values)
{
    int64_t total = transform_in(whole) ? 0 : -1;
    for (int i = 0; total >= 0 && vxg_transform_part(whole, i); i++) {
        int64_t count =
            list(transform_in(vxg_transform_part(whole, i)), values ? values + total : NULL);
        total = count < 0 ? -1 : total + count;
    }
    return total;
}

int64_t vxg_transform_parameters(const vxg_object *transform, double *values)
{
    return list_all(transform, list_parameters, values);
}

int64_t vxg_transform_fixed_parameters(const vxg_object *transform, double *values)
{
    return list_all(transform, list_fixed, values);
}

/* ---- Changed copies ---- */

/* Takes a part's share from the front of the list. */
static value_list take(value_list *rest, int64_t count)
{
    value_list taken = {count < rest->count ? count : rest->count, rest->values};
    rest->count -= taken.count;
    rest->values += taken.count;
    return taken;
}

static vxg_object *change_parameters(const vxg_object *part, void *rest)
{
    const transform_data *self = transform_in(part);
    double fixed[18];
    value_list kept = {list_fixed(self, fixed), fixed};
    return transform_of_lists(self->klass, take(rest, list_parameters(self, NULL)), kept);
}

static vxg_object *change_fixed(const vxg_object *part, void *rest)
{
    const transform_data *self = transform_in(part);
    const transform_class *klass = self->klass;
    value_list fixed = take(rest, class_fixed_count(klass)), none = {0};
    if (klass->family == LINEAR)
        return transform_of_lists(klass, (value_list){klass->count, self->values.parameters},
                                  fixed);
    vxg_info grid = {0};
    if (check_lists(klass, none, fixed) != VXG_OK ||
        grid_of(klass->dimension, none, fixed.values, &grid) != VXG_OK)
        return error_no_handle();
    const vxg_info *old = vxg_image_info(self->stages->image);
    if (memcmp(grid.size, old->size, (size_t)klass->dimension * sizeof *grid.size) != 0)
        return transform_of_lists(klass, none, fixed);
    grid.type = old->type;
    return around_image(klass->family, vxg_image_with_info(self->stages->image, &grid));
}

static vxg_object *changed_copy(const vxg_object *whole, bool is_fixed, value_list list)
{
    static const double nothing[1];
    const transform_data *self = transform_in(whole);
    const char *key = is_fixed ? "FixedParameters" : "Parameters";
    if (!self || check_array(key, list.count, list.values) != VXG_OK)
        return error_no_handle();
    bool is_older_form = is_fixed && self->klass->family == LINEAR &&
                         class_takes_fixed_count(self->klass, list.count);
    int64_t wanted = list_all(whole, is_fixed ? list_fixed : list_parameters, NULL);
    if (!is_older_form && check_count(key, list.count, (double)wanted) != VXG_OK)
        return error_no_handle();
    list.values = list.values ? list.values : nothing;
    return transform_change_parts(whole, false, is_fixed ? change_fixed : change_parameters, &list);
}

vxg_object *vxg_transform_with_parameters(const vxg_object *transform, int64_t count,
                                          const double *values)
{
    return changed_copy(transform, false, (value_list){count, values});
}

vxg_object *vxg_transform_with_fixed_parameters(const vxg_object *transform, int64_t count,
                                                const double *values)
{
    return changed_copy(transform, true, (value_list){count, values});
}

static bool holds(const transform_class *klass, const linear_values *values, const vxg_affine *map)
{
    const vxg_affine own = class_matrix(klass, values);
    double largest = 0, error = 0;
    for (int i = 0; i < 9; i++) {
        largest = fmax(largest, fabs(map->matrix[i / 3][i % 3]));
        error += fabs(own.matrix[i / 3][i % 3] - map->matrix[i / 3][i % 3]);
    }
    /* A versor loses half its digits near a half turn. */
    return error <= 1e-3 * largest;
}

vxg_object *vxg_transform_with_matrix(const vxg_object *transform, const double *matrix,
                                      const double *translation, const double *center)
{
    const transform_data *self = transform_in(transform);
    if (!self)
        return error_no_handle();
    const transform_class *klass = self->klass;
    if (klass->family != LINEAR || klass->translation == NO_TRANSLATION) {
        vxg_fail(VXG_ERROR_ARGUMENT, "a %s transform has no matrix and translation", klass->kind);
        return error_no_handle();
    }
    linear_values values = self->values;
    vxg_affine map = self->stages->affine;
    for (int i = 0; matrix && i < klass->dimension * klass->dimension; i++)
        map.matrix[i / klass->dimension][i % klass->dimension] = matrix[i];
    if (matrix)
        class_fit(klass, &map, &values);
    for (int axis = 0; axis < klass->dimension; axis++) {
        values.parameters[klass->translation + axis] = translation ? translation[axis] : 0;
        values.fixed[axis] = center && class_fixed_count(klass) ? center[axis] : 0;
    }
    if (holds(klass, &values, &map))
        return transform_linear(klass, &values, NULL);
    vxg_fail(VXG_ERROR_ARGUMENT, "a %s transform cannot have this matrix", klass->kind);
    return error_no_handle();
}
