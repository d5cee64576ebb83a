/* Making single transforms. */
#include "transform/transform.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void free_transform(void *data)
{
    transform_data *self = data;
    for (int i = 0; i < self->image_count; i++)
        vxg_image_unref(self->stages[i].image);
    for (int i = 0; i < self->part_count; i++)
        vxg_object_unref(self->parts[i]);
    free((void *)self->parts);
    free(self);
}

const vxg_object_type vxg_transform_type = {.struct_size = sizeof vxg_transform_type,
                                            .name = "transform",
                                            .from_text = vxg_transform_read,
                                            .free_data = free_transform};

transform_data *transform_allocate(const transform_class *klass, int image_count)
{
    transform_data *made =
        calloc(1, sizeof *made + ((size_t)image_count + 1) * sizeof *made->stages);
    if (!made) {
        error_no_memory();
        return error_no_handle();
    }
    made->klass = klass;
    made->image_count = image_count;
    for (int i = 0; i <= image_count; i++)
        made->stages[i].affine = vxg_affine_identity();
    return made;
}

vxg_object *transform_finish(transform_data *made)
{
    bool is_finite = true;
    for (const vxg_transform_stage *each = made->stages; each <= made->stages + made->image_count;
         each++)
        for (int i = 0; i < 9; i++)
            is_finite &=
                isfinite(each->affine.matrix[i / 3][i % 3]) && isfinite(each->affine.offset[i / 3]);
    if (is_finite)
        return vxg_object_new(&vxg_transform_type, made);
    free_transform(made);
    vxg_fail(VXG_ERROR_ARGUMENT, "the transform has a value that is not finite");
    return error_no_handle();
}

vxg_object *transform_linear(const transform_class *klass, const linear_values *values,
                             const vxg_affine *matrix)
{
    transform_data *made = transform_allocate(klass, 0);
    if (!made)
        return NULL;
    made->values = *values;
    vxg_affine *map = &made->stages->affine;
    *map = matrix ? *matrix : class_matrix(klass, values);
    const double *center = values->fixed;
    for (int row = 0; row < klass->dimension; row++) {
        bool moves = klass->translation != NO_TRANSLATION;
        map->offset[row] = (moves ? values->parameters[klass->translation + row] : 0) + center[row];
        for (int column = 0; column < klass->dimension; column++)
            map->offset[row] -= map->matrix[row][column] * center[column];
    }
    return transform_finish(made);
}

static void copy_vector(int dimension, double *to, const double *from)
{
    for (int axis = 0; from && axis < dimension; axis++)
        to[axis] = from[axis];
}

vxg_object *transform_fitted(const transform_class *klass, const vxg_affine *matrix,
                             const double *translation, const double fixed[4])
{
    linear_values values = {0};
    memcpy(values.fixed, fixed, sizeof values.fixed);
    class_fit(klass, matrix, &values);
    if (klass->translation != NO_TRANSLATION)
        copy_vector(klass->dimension, values.parameters + klass->translation, translation);
    return transform_linear(klass, &values, matrix);
}

/* `leading` are the parameters before the translation. */
static vxg_object *of_vectors(const char *kind, int dimension, const double *leading,
                              const double *translation, const double *center)
{
    const transform_class *klass = class_of_kind(kind, dimension);
    if (!klass)
        return error_no_handle();
    linear_values values = {0};
    copy_vector(klass->translation, values.parameters, leading);
    copy_vector(dimension, values.parameters + klass->translation, translation);
    copy_vector(dimension, values.fixed, center);
    return transform_linear(klass, &values, NULL);
}

vxg_object *vxg_transform_affine(int dimension, const double *matrix, const double *translation,
                                 const double *center)
{
    if (matrix)
        return of_vectors("affine", dimension, matrix, translation, center);
    vxg_fail(VXG_ERROR_ARGUMENT, "vxg_transform_affine: the matrix is null");
    return error_no_handle();
}

vxg_object *vxg_transform_translation(int dimension, const double *translation)
{
    return of_vectors("translation", dimension, NULL, translation, NULL);
}

vxg_object *vxg_transform_euler(int dimension, const double *angles, const double *translation,
                                const double *center)
{
    return of_vectors("euler", dimension, angles, translation, center);
}

/* ITK's class has a versor in place of the angles. */
vxg_object *vxg_transform_similarity(int dimension, double scale, const double *angles,
                                     const double *translation, const double *center)
{
    if (dimension != 3)
        return of_vectors("similarity", dimension, (double[]){scale, angles ? *angles : 0},
                          translation, center);
    linear_values turn = {0};
    copy_vector(3, turn.parameters, angles);
    copy_vector(3, turn.fixed, center);
    vxg_affine matrix = class_matrix(class_of_kind("euler", 3), &turn);
    for (int i = 0; i < 9; i++)
        matrix.matrix[i / 3][i % 3] *= scale;
    return transform_fitted(class_of_kind("similarity", 3), &matrix, translation, turn.fixed);
}

static vxg_status check_image(transform_family family, const vxg_image *image)
{
    const char *what = family == FIELD ? "a displacement field" : "a B-spline";
    if (!image)
        return error_null(what, "the image");
    const vxg_info *info = vxg_image_info(image);
    if (info->components != info->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "%s must have a component for each of its %d axes, and has %" PRId64, what,
                        info->dimension, info->components);
    for (int axis = 0; family == BSPLINE && axis < info->dimension; axis++)
        if (info->size[axis] < 4)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "a B-spline needs 4 control points along each axis, and has %" PRId64
                            " along axis %d",
                            info->size[axis], axis);
    return VXG_OK;
}

vxg_object *transform_of_image(transform_family family, vxg_image *image)
{
    const transform_class *klass = NULL;
    if (check_image(family, image) == VXG_OK)
        klass = class_of_kind(family == FIELD ? "displacement_field" : "bspline",
                              vxg_image_info(image)->dimension);
    transform_data *made = klass ? transform_allocate(klass, 1) : NULL;
    if (!made)
        return error_no_handle();
    made->stages->image = vxg_image_ref(image);
    made->stages->degree = family == FIELD ? 1 : 3;
    return transform_finish(made);
}

vxg_object *vxg_transform_displacement_field(vxg_image *field)
{
    return transform_of_image(FIELD, field);
}

vxg_object *vxg_transform_bspline(vxg_image *coefficients)
{
    return transform_of_image(BSPLINE, coefficients);
}

const char *vxg_transform_kind(const vxg_object *transform)
{
    return transform_in(transform) ? transform_in(transform)->klass->kind : NULL;
}

int vxg_transform_dimension(const vxg_object *transform)
{
    return transform_in(transform) ? transform_in(transform)->klass->dimension : 0;
}

const vxg_transform_stage *vxg_transform_stages(const vxg_object *transform)
{
    return transform_in(transform) ? transform_in(transform)->stages : NULL;
}
