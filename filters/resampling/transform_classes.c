/* ITK's classes of transform, and what their lists of parameters mean. */
#include "transform.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct given {
    int dimension;
    const double *values;
    bool is_zyx;
} given;

static affine_map unturned(const given *from)
{
    (void)from;
    return affine_identity();
}

static affine_map full_matrix(const given *from)
{
    affine_map map = affine_identity();
    for (int i = 0; i < from->dimension * from->dimension; i++)
        map.matrix[i / from->dimension][i % from->dimension] = from->values[i];
    return map;
}

static affine_map scaled(affine_map map, double scale)
{
    for (int i = 0; i < 9; i++)
        map.matrix[i / 3][i % 3] *= scale;
    return map;
}

static affine_map scales(const given *from)
{
    affine_map map = affine_identity();
    for (int axis = 0; axis < from->dimension; axis++)
        map.matrix[axis][axis] = from->values[axis];
    return map;
}

static affine_map logarithmic_scales(const given *from)
{
    affine_map map = affine_identity();
    for (int axis = 0; axis < from->dimension; axis++)
        map.matrix[axis][axis] = exp(from->values[axis]);
    return map;
}

static affine_map euler(const given *from)
{
    return from->dimension == 2 ? rotation_about(2, from->values[0])
                                : euler_rotation(from->values, from->is_zyx);
}

static affine_map similarity_2d(const given *from)
{
    return scaled(rotation_about(2, from->values[1]), from->values[0]);
}

static affine_map quaternion(const given *from)
{
    const double x = from->values[0], y = from->values[1], z = from->values[2], w = from->values[3];
    return (affine_map){
        .matrix = {{w * w + x * x - y * y - z * z, 2 * (x * y - z * w), 2 * (x * z + y * w)},
                   {2 * (x * y + z * w), w * w - x * x + y * y - z * z, 2 * (y * z - x * w)},
                   {2 * (x * z - y * w), 2 * (y * z + x * w), w * w - x * x - y * y + z * z}}};
}

/* The vector part of a unit quaternion. As in ITK, one that is too long is cut to just below 1. */
static affine_map versor(const given *from)
{
    const double *v = from->values, length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    double scale = length >= 1 - 1e-10 ? 1 / (length * (1 + 1e-10)) : 1, sine = length * scale;
    double unit[4] = {v[0] * scale, v[1] * scale, v[2] * scale, sqrt(1 - sine * sine)};
    return quaternion(&(given){3, unit, false});
}

static affine_map similarity_3d(const given *from)
{
    return scaled(versor(from), from->values[6]);
}

/* ITK adds these scales and skews to the rotation, and does not multiply. */
static affine_map scale_versor(const given *from)
{
    affine_map map = versor(from);
    for (int axis = 0; axis < 3; axis++)
        map.matrix[axis][axis] += from->values[6 + axis] - 1;
    return map;
}

static affine_map scale_skew_versor(const given *from)
{
    affine_map map = scale_versor(from);
    for (int i = 0, skew = 9; i < 9; i++)
        if (i / 3 != i % 3)
            map.matrix[i / 3][i % 3] += from->values[skew++];
    return map;
}

static affine_map composed_scale_skew_versor(const given *from)
{
    const double *scale = from->values + 6, *skew = from->values + 9;
    affine_map turn = versor(from);
    affine_map stretch = {.matrix = {{scale[0], scale[0] * skew[0], scale[0] * skew[1]},
                                     {0, scale[1], scale[1] * skew[2]},
                                     {0, 0, scale[2]}}};
    return affine_compose(&turn, &stretch);
}

enum { NONE = -1 };

struct transform_class {
    const char *name;
    int dimension, count;
    int translation;                              /* where it starts among the parameters */
    affine_map (*linear_part)(const given *from); /* NULL for a displacement field */
};

static const transform_class classes[] = {
    {"affine", 2, 6, 4, full_matrix},
    {"affine", 3, 12, 9, full_matrix},
    {"composescaleskewversor3d", 3, 12, 3, composed_scale_skew_versor},
    {"displacementfield", 2, 0, NONE, NULL},
    {"displacementfield", 3, 0, NONE, NULL},
    {"euler2d", 2, 3, 1, euler},
    {"euler3d", 3, 6, 3, euler},
    {"identity", 2, 0, NONE, unturned},
    {"identity", 3, 0, NONE, unturned},
    {"matrixoffsettransformbase", 2, 6, 4, full_matrix},
    {"matrixoffsettransformbase", 3, 12, 9, full_matrix},
    {"quaternionrigid", 3, 7, 4, quaternion},
    {"rigid2d", 2, 3, 1, euler},
    {"rigid3d", 3, 12, 9, full_matrix},
    {"scale", 2, 2, NONE, scales},
    {"scale", 3, 3, NONE, scales},
    {"scalelogarithmic", 2, 2, NONE, logarithmic_scales},
    {"scalelogarithmic", 3, 3, NONE, logarithmic_scales},
    {"scaleskewversor3d", 3, 15, 3, scale_skew_versor},
    {"scaleversor3d", 3, 9, 3, scale_versor},
    {"similarity2d", 2, 4, 2, similarity_2d},
    {"similarity3d", 3, 7, 3, similarity_3d},
    {"translation", 2, 2, 0, unturned},
    {"translation", 3, 3, 0, unturned},
    {"versor", 3, 3, NONE, versor},
    {"versorrigid3d", 3, 6, 3, versor},
};

bool transform_class_is_field(const transform_class *kind)
{
    return !kind->linear_part;
}

const transform_class *transform_class_find(const char *name, int dimension)
{
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (classes[i].dimension == dimension && strcmp(classes[i].name, name) == 0)
            return &classes[i];
    return NULL;
}

static bool has_count(const char *key, const number_list *list, double wanted)
{
    if ((double)list->count != wanted)
        vxg_fail(VXG_ERROR_IO, "%s has %" PRId64 " value%s, and must have %.0f", key, list->count,
                 plural(list->count), wanted);
    return (double)list->count == wanted;
}

/* The fixed parameters are the field's size, origin, spacing and direction. */
static vxg_object *field_of(int dimension, const number_list *parameters, const number_list *fixed)
{
    if (!has_count("FixedParameters", fixed, dimension * (3 + dimension)))
        return NULL;
    double samples = dimension;
    for (int axis = 0; axis < dimension; axis++) {
        double size = fixed->items[axis];
        if (size < 1 || size != floor(size) || !(fixed->items[2 * dimension + axis] > 0)) {
            vxg_fail(VXG_ERROR_IO, "FixedParameters has a bad size or spacing for axis %d", axis);
            return NULL;
        }
        samples *= size;
    }
    if (!has_count("Parameters", parameters, samples))
        return NULL;
    vxg_info info = VXG_INFO(.type = VXG_F64, .dimension = dimension, .components = dimension);
    for (int row = 0; row < dimension; row++) {
        info.size[row] = (int64_t)fixed->items[row];
        info.origin[row] = fixed->items[dimension + row];
        info.spacing[row] = fixed->items[2 * dimension + row];
        for (int column = 0; column < dimension; column++)
            info.direction[row][column] = fixed->items[(3 + row) * dimension + column];
    }
    vxg_image *field = vxg_image_new(&info);
    void *vectors = field ? vxg_image_edit(field, VXG_F64) : NULL;
    if (vectors)
        memcpy(vectors, parameters->items, vxg_info_bytes(&info));
    vxg_object *made = vectors ? vxg_transform_displacement_field(field) : NULL;
    vxg_image_unref(field);
    return made;
}

vxg_object *transform_of_class(const transform_class *kind, const number_list *parameters,
                               const number_list *fixed)
{
    int dimension = kind->dimension;
    if (transform_class_is_field(kind))
        return field_of(dimension, parameters, fixed);
    /* The fixed parameters are the centre. Older files have none for a scale, and newer ones add
     * the order of Euler's angles. */
    bool has_order = kind->linear_part == euler && dimension == 3 && fixed->count == 4;
    bool has_center =
        kind->linear_part != unturned && (kind->linear_part != scales || fixed->count);
    if (!has_count("Parameters", parameters, kind->count) ||
        !has_count("FixedParameters", fixed, has_center ? dimension + has_order : 0))
        return NULL;
    given from = {dimension, parameters->items, has_order && fixed->items[3] != 0};
    return transform_new(dimension, kind->linear_part(&from),
                         kind->translation == NONE ? NULL : parameters->items + kind->translation,
                         has_center ? fixed->items : NULL);
}
