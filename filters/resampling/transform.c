#include "transform.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void free_transform(void *data)
{
    vxg_image_unref(((transform *)data)->field);
    free(data);
}

const vxg_object_type transform_type = {.struct_size = sizeof transform_type,
                                        .name = "transform",
                                        .from_text = vxg_transform_read,
                                        .free_data = free_transform};

static bool is_finite(const affine_map *map)
{
    bool finite = true;
    for (int row = 0; row < VXG_AXES; row++)
        for (int column = 0; column < VXG_AXES; column++)
            finite &= isfinite(map->matrix[row][column]) && isfinite(map->offset[row]);
    return finite;
}

static vxg_status check_dimension(int dimension)
{
    if (dimension == 2 || dimension == 3)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "a transform's dimension must be 2 or 3, not %d",
                    dimension);
}

static vxg_object *object_of(transform value)
{
    if (!is_finite(&value.before) || !is_finite(&value.after)) {
        vxg_fail(VXG_ERROR_ARGUMENT, "the transform has a value that is not finite");
        return NULL;
    }
    transform *data = malloc(sizeof *data);
    if (!data) {
        vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
        return NULL;
    }
    *data = value;
    data->field = value.field ? vxg_image_ref(value.field) : NULL;
    return vxg_object_new(&transform_type, data);
}

bool transform_is_identity(const transform *self)
{
    bool is_identity = !self->field;
    for (int row = 0; row < self->dimension; row++)
        for (int column = 0; column < self->dimension; column++)
            is_identity &= self->before.matrix[row][column] == (row == column) &&
                           self->before.offset[row] == 0;
    return is_identity;
}

vxg_object *transform_new(int dimension, affine_map linear, const double *translation,
                          const double *center)
{
    if (check_dimension(dimension) != VXG_OK)
        return NULL;
    transform made = {dimension, affine_identity(), affine_identity(), NULL};
    for (int row = 0; row < dimension; row++) {
        double *offset = &made.before.offset[row];
        *offset = (translation ? translation[row] : 0) + (center ? center[row] : 0);
        for (int column = 0; column < dimension; column++) {
            made.before.matrix[row][column] = linear.matrix[row][column];
            *offset -= center ? linear.matrix[row][column] * center[column] : 0;
        }
    }
    return object_of(made);
}

affine_map rotation_about(int axis, double angle)
{
    affine_map turn = affine_identity();
    int from = (axis + 1) % 3, to = (axis + 2) % 3;
    turn.matrix[from][from] = turn.matrix[to][to] = cos(angle);
    turn.matrix[to][from] = sin(angle);
    turn.matrix[from][to] = -sin(angle);
    return turn;
}

affine_map euler_rotation(const double angles[3], bool is_zyx)
{
    affine_map x = rotation_about(0, angles[0]), y = rotation_about(1, angles[1]);
    affine_map z = rotation_about(2, angles[2]);
    affine_map first = is_zyx ? affine_compose(&y, &x) : affine_compose(&x, &y);
    return affine_compose(&z, &first);
}

vxg_object *vxg_transform_affine(int dimension, const double *matrix, const double *translation,
                                 const double *center)
{
    if (!matrix) {
        vxg_fail(VXG_ERROR_ARGUMENT, "vxg_transform_affine: the matrix is null");
        return NULL;
    }
    if (check_dimension(dimension) != VXG_OK)
        return NULL;
    affine_map linear = affine_identity();
    for (int i = 0; i < dimension * dimension; i++)
        linear.matrix[i / dimension][i % dimension] = matrix[i];
    return transform_new(dimension, linear, translation, center);
}

vxg_object *vxg_transform_translation(int dimension, const double *translation)
{
    return transform_new(dimension, affine_identity(), translation, NULL);
}

vxg_object *vxg_transform_euler(int dimension, const double *angles, const double *translation,
                                const double *center)
{
    return vxg_transform_similarity(dimension, 1, angles, translation, center);
}

vxg_object *vxg_transform_similarity(int dimension, double scale, const double *angles,
                                     const double *translation, const double *center)
{
    if (check_dimension(dimension) != VXG_OK)
        return NULL;
    affine_map linear = !angles          ? affine_identity()
                        : dimension == 2 ? rotation_about(2, *angles)
                                         : euler_rotation(angles, false);
    for (int i = 0; i < dimension * dimension; i++)
        linear.matrix[i / dimension][i % dimension] *= scale;
    return transform_new(dimension, linear, translation, center);
}

vxg_status check_field(const char *what, const vxg_info *field)
{
    if (field->components == field->dimension)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH,
                    "%s must have a component for each of its %d axes, and has %" PRId64, what,
                    field->dimension, field->components);
}

vxg_object *vxg_transform_displacement_field(vxg_image *field)
{
    if (!field) {
        vxg_fail(VXG_ERROR_ARGUMENT, "vxg_transform_displacement_field: the field is null");
        return NULL;
    }
    const vxg_info *info = vxg_image_info(field);
    if (check_dimension(info->dimension) != VXG_OK ||
        check_field("a displacement field", info) != VXG_OK)
        return NULL;
    return object_of((transform){info->dimension, affine_identity(), affine_identity(), field});
}

vxg_object *vxg_transform_compose(const vxg_object *outer, const vxg_object *inner)
{
    const transform *second = vxg_object_data(outer, &transform_type);
    const transform *first = second ? vxg_object_data(inner, &transform_type) : NULL;
    if (!first)
        return NULL;
    if (first->dimension != second->dimension) {
        vxg_fail(VXG_ERROR_MISMATCH, "transforms of the dimensions %d and %d cannot be composed",
                 second->dimension, first->dimension);
        return NULL;
    }
    if (first->field && second->field) {
        vxg_fail(VXG_ERROR_UNSUPPORTED, "a transform may hold only one displacement field");
        return NULL;
    }
    transform both = first->field ? *first : *second;
    if (first->field)
        both.after = affine_compose(&second->before, &first->after);
    else
        both.before = affine_compose(&second->before, &first->before);
    return object_of(both);
}
