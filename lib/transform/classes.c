/* Matrices are computed in complex numbers, so that one formula also gives their derivatives. A
 * tiny imaginary step in a parameter comes out multiplied by the derivative, exact to round-off:
 * the complex-step method of Squire and Trapp. */
#include "transform/classes.h"

#include "core/error.h"
#include "core/suggestion.h"
#include "core/text.h"

#include <complex.h>
#include <math.h>
#include <string.h>

typedef struct matrix {
    double complex at[3][3];
} matrix;

typedef struct given {
    int dimension;
    const double complex *values;
    bool is_zyx;
} given;

/* ---- From parameters to a matrix ---- */

static const matrix identity = {{{1}, {0, 1}, {0, 0, 1}}};

static matrix product(matrix left, matrix right)
{
    matrix both = {0};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++)
            both.at[i / 3][i % 3] += left.at[i / 3][k] * right.at[k][i % 3];
    return both;
}

static matrix scaled(matrix map, int dimension, double complex scale)
{
    for (int i = 0; i < dimension * dimension; i++)
        map.at[i / dimension][i % dimension] *= scale;
    return map;
}

static matrix rotation_about(int axis, double complex angle)
{
    matrix turn = identity;
    int from = (axis + 1) % 3, to = (axis + 2) % 3;
    turn.at[from][from] = turn.at[to][to] = ccos(angle);
    turn.at[to][from] = csin(angle);
    turn.at[from][to] = -csin(angle);
    return turn;
}

static matrix unturned(const given *from)
{
    (void)from;
    return identity;
}

static matrix full_matrix(const given *from)
{
    matrix map = identity;
    for (int i = 0; i < from->dimension * from->dimension; i++)
        map.at[i / from->dimension][i % from->dimension] = from->values[i];
    return map;
}

static matrix scales(const given *from)
{
    matrix map = identity;
    for (int axis = 0; axis < from->dimension; axis++)
        map.at[axis][axis] = from->values[axis];
    return map;
}

static matrix logarithmic_scales(const given *from)
{
    matrix map = identity;
    for (int axis = 0; axis < from->dimension; axis++)
        map.at[axis][axis] = cexp(from->values[axis]);
    return map;
}

static matrix euler(const given *from)
{
    if (from->dimension == 2)
        return rotation_about(2, from->values[0]);
    matrix x = rotation_about(0, from->values[0]), y = rotation_about(1, from->values[1]);
    return product(rotation_about(2, from->values[2]),
                   from->is_zyx ? product(y, x) : product(x, y));
}

static matrix quaternion(const given *from)
{
    const double complex x = from->values[0], y = from->values[1], z = from->values[2],
                         w = from->values[3];
    return (matrix){{{w * w + x * x - y * y - z * z, 2 * (x * y - z * w), 2 * (x * z + y * w)},
                     {2 * (x * y + z * w), w * w - x * x + y * y - z * z, 2 * (y * z - x * w)},
                     {2 * (x * z - y * w), 2 * (y * z + x * w), w * w - x * x - y * y + z * z}}};
}

/* The vector part of a unit quaternion. As in ITK, one that is too long is cut to just below 1. */
static matrix versor(const given *from)
{
    const double complex *v = from->values, length = csqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    double complex scale = creal(length) >= 1 - 1e-10 ? 1 / (length * (1 + 1e-10)) : 1;
    double complex sine = length * scale;
    double complex unit[4] = {v[0] * scale, v[1] * scale, v[2] * scale, csqrt(1 - sine * sine)};
    return quaternion(&(given){3, unit, false});
}

static matrix similarity(const given *from)
{
    return from->dimension == 2 ? scaled(rotation_about(2, from->values[1]), 2, from->values[0])
                                : scaled(versor(from), 3, from->values[6]);
}

/* ITK adds these scales and skews to the rotation, and does not multiply. */
static matrix scale_versor(const given *from)
{
    matrix map = versor(from);
    for (int axis = 0; axis < 3; axis++)
        map.at[axis][axis] += from->values[6 + axis] - 1;
    return map;
}

static matrix scale_skew_versor(const given *from)
{
    matrix map = scale_versor(from);
    for (int i = 0, skew = 9; i < 9; i++)
        if (i / 3 != i % 3)
            map.at[i / 3][i % 3] += from->values[skew++];
    return map;
}

static matrix composed_scale_skew_versor(const given *from)
{
    const double complex *scale = from->values + 6, *skew = from->values + 9;
    matrix stretch = {{{scale[0], scale[0] * skew[0], scale[0] * skew[1]},
                       {0, scale[1], scale[1] * skew[2]},
                       {0, 0, scale[2]}}};
    return product(versor(from), stretch);
}

/* ---- From a matrix to parameters ---- */

static void fit_full_matrix(int dimension, const vxg_affine *map, linear_values *to)
{
    for (int i = 0; i < dimension * dimension; i++)
        to->parameters[i] = map->matrix[i / dimension][i % dimension];
}

static void fit_scales(int dimension, const vxg_affine *map, linear_values *to)
{
    for (int axis = 0; axis < dimension; axis++)
        to->parameters[axis] = map->matrix[axis][axis];
}

static void fit_logarithmic_scales(int dimension, const vxg_affine *map, linear_values *to)
{
    for (int axis = 0; axis < dimension; axis++)
        to->parameters[axis] = log(map->matrix[axis][axis]);
}

/* The turn about z is taken out first, so that the other two fit it even in gimbal lock. */
static void fit_euler(int dimension, const vxg_affine *map, linear_values *to)
{
    const double(*m)[VXG_AXES] = map->matrix;
    bool is_zyx = dimension == 2 || to->fixed[3] != 0;
    double z = is_zyx ? atan2(m[1][0], m[0][0]) : atan2(0 - m[0][1], m[1][1]), top[3], middle[3];
    to->parameters[dimension == 2 ? 0 : 2] = z;
    if (dimension == 2)
        return;
    for (int column = 0; column < 3; column++) {
        top[column] = cos(z) * m[0][column] + sin(z) * m[1][column];
        middle[column] = cos(z) * m[1][column] - sin(z) * m[0][column];
    }
    to->parameters[0] = atan2(is_zyx ? 0 - middle[2] : m[2][1], middle[1]);
    to->parameters[1] = atan2(is_zyx ? 0 - m[2][0] : top[2], top[0]);
}

/* Finds the unit quaternion of a scaled rotation, and returns the scale. By Shepperd's method: each
 * row below is a multiple of the quaternion, and the largest loses the fewest digits. */
static double find_quaternion(const vxg_affine *map, double unit[4])
{
    const double(*m)[VXG_AXES] = map->matrix, scale = cbrt(vxg_affine_determinant(map));
    const double xy = m[0][1] + m[1][0], xz = m[0][2] + m[2][0], yz = m[1][2] + m[2][1];
    const double xw = m[2][1] - m[1][2], yw = m[0][2] - m[2][0], zw = m[1][0] - m[0][1];
    const double rows[4][4] = {{scale + m[0][0] - m[1][1] - m[2][2], xy, xz, xw},
                               {xy, scale - m[0][0] + m[1][1] - m[2][2], yz, yw},
                               {xz, yz, scale - m[0][0] - m[1][1] + m[2][2], zw},
                               {xw, yw, zw, scale + m[0][0] + m[1][1] + m[2][2]}};
    int best = 3;
    for (int row = 0; row < 3; row++)
        best = fabs(rows[row][row]) > fabs(rows[best][best]) ? row : best;
    const double *q = rows[best], length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    for (int i = 0; i < 4; i++)
        unit[i] = length > 0 ? q[i] / copysign(length, q[3]) : i == 3;
    return scale;
}

static void fit_quaternion(int dimension, const vxg_affine *map, linear_values *to)
{
    (void)dimension;
    double length = sqrt(find_quaternion(map, to->parameters));
    for (int i = 0; i < 4; i++)
        to->parameters[i] *= length;
}

/* With the scales of the classes that have some. */
static void fit_versor(int dimension, const vxg_affine *map, linear_values *to)
{
    (void)dimension;
    double unit[4];
    to->parameters[6] = to->parameters[7] = to->parameters[8] = find_quaternion(map, unit);
    memcpy(to->parameters, unit, 3 * sizeof *unit);
}

static void fit_similarity(int dimension, const vxg_affine *map, linear_values *to)
{
    if (dimension == 3) {
        fit_versor(dimension, map, to);
        return;
    }
    to->parameters[0] = hypot(map->matrix[0][0], map->matrix[1][0]);
    to->parameters[1] = atan2(map->matrix[1][0], map->matrix[0][0]);
}

/* ---- The classes ---- */

typedef struct matrix_rule {
    matrix (*make)(const given *from);
    void (*fit)(int dimension, const vxg_affine *map, linear_values *to);
    bool is_closed;
} matrix_rule;

#define RULE(...)                                                                                  \
    LINEAR, .rule = &(const matrix_rule)                                                           \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define CLASS(kind, name, dimension, count_, translation_, ...)                                    \
    {                                                                                              \
        kind, name, dimension, RULE(__VA_ARGS__), .count = count_, .translation = translation_     \
    }

const transform_class transform_classes[] = {
    CLASS("affine", "Affine", 2, 6, 4, full_matrix, fit_full_matrix, true),
    CLASS("affine", "Affine", 3, 12, 9, full_matrix, fit_full_matrix, true),
    CLASS("compose_scale_skew_versor", "ComposeScaleSkewVersor3D", 3, 12, 3,
          composed_scale_skew_versor, fit_versor, false),
    CLASS("euler", "Euler2D", 2, 3, 1, euler, fit_euler, true),
    CLASS("euler", "Euler3D", 3, 6, 3, euler, fit_euler, true),
    CLASS("identity", "Identity", 2, 0, NO_TRANSLATION, unturned, NULL, true),
    CLASS("identity", "Identity", 3, 0, NO_TRANSLATION, unturned, NULL, true),
    CLASS("quaternion_rigid", "QuaternionRigid", 3, 7, 4, quaternion, fit_quaternion, true),
    CLASS("scale", "Scale", 2, 2, NO_TRANSLATION, scales, fit_scales, true),
    CLASS("scale", "Scale", 3, 3, NO_TRANSLATION, scales, fit_scales, true),
    CLASS("scale_logarithmic", "ScaleLogarithmic", 2, 2, NO_TRANSLATION, logarithmic_scales,
          fit_logarithmic_scales, true),
    CLASS("scale_logarithmic", "ScaleLogarithmic", 3, 3, NO_TRANSLATION, logarithmic_scales,
          fit_logarithmic_scales, true),
    CLASS("scale_skew_versor", "ScaleSkewVersor3D", 3, 15, 3, scale_skew_versor, fit_versor, false),
    CLASS("scale_versor", "ScaleVersor3D", 3, 9, 3, scale_versor, fit_versor, false),
    CLASS("similarity", "Similarity2D", 2, 4, 2, similarity, fit_similarity, true),
    CLASS("similarity", "Similarity3D", 3, 7, 3, similarity, fit_similarity, true),
    CLASS("translation", "Translation", 2, 2, 0, unturned, NULL, true),
    CLASS("translation", "Translation", 3, 3, 0, unturned, NULL, true),
    CLASS("versor", "Versor", 3, 3, NO_TRANSLATION, versor, fit_versor, true),
    CLASS("versor_rigid", "VersorRigid3D", 3, 6, 3, versor, fit_versor, true),
    {"bspline", "BSpline", 2, .family = BSPLINE},
    {"bspline", "BSpline", 3, .family = BSPLINE},
    {"composite", "Composite", 2, .family = COMPOSITE},
    {"composite", "Composite", 3, .family = COMPOSITE},
    {"displacement_field", "DisplacementField", 2, .family = FIELD},
    {"displacement_field", "DisplacementField", 3, .family = FIELD},
    {0},
};

const transform_class *class_of_kind(const char *kind, int dimension)
{
    suggestion best = {.wanted = kind};
    for (const transform_class *each = transform_classes; each->kind; each++) {
        if (each->dimension == dimension && strcmp(each->kind, kind) == 0)
            return each;
        suggestion_consider(&best, each->kind);
    }
    if (dimension != 2 && dimension != 3)
        vxg_fail(VXG_ERROR_ARGUMENT, "a transform's dimension must be 2 or 3, not %d", dimension);
    else if (best.count && strcmp(best.nearest[0], kind) == 0)
        vxg_fail(VXG_ERROR_ARGUMENT, "a %s transform must have the dimension 3", kind);
    else
        vxg_fail(VXG_ERROR_ARGUMENT, "unknown kind of transform \"%s\"%s", kind,
                 suggestion_hint(&best));
    return NULL;
}

int class_fixed_count(const transform_class *self)
{
    if (self->family != LINEAR)
        return self->dimension * (3 + self->dimension);
    bool has_order = self->rule->make == euler && self->dimension == 3;
    return self->rule->make == unturned ? 0 : self->dimension + has_order;
}

bool class_takes_fixed_count(const transform_class *self, int64_t count)
{
    return count == class_fixed_count(self) ||
           (self->family == LINEAR && ((self->rule->make == scales && count == 0) ||
                                       (self->rule->make == euler && count == self->dimension)));
}

bool class_is_closed(const transform_class *self)
{
    return self->rule->is_closed;
}

static matrix evaluate(const transform_class *self, const linear_values *values, int stepped,
                       double step)
{
    double complex parameters[MOST_LINEAR_PARAMETERS];
    for (int i = 0; i < self->count; i++)
        parameters[i] = values->parameters[i] + (i == stepped ? step : 0) * I;
    return self->rule->make(&(given){self->dimension, parameters, values->fixed[3] != 0});
}

vxg_affine class_matrix(const transform_class *self, const linear_values *values)
{
    matrix made = evaluate(self, values, 0, 0);
    vxg_affine map = vxg_affine_identity();
    for (int i = 0; i < 9; i++)
        map.matrix[i / 3][i % 3] = creal(made.at[i / 3][i % 3]);
    return map;
}

vxg_affine class_matrix_derivative(const transform_class *self, const linear_values *values,
                                   int parameter)
{
    const double step = 0x1p-100;
    matrix made = evaluate(self, values, parameter, step);
    vxg_affine map = {0};
    for (int i = 0; i < 9; i++)
        map.matrix[i / 3][i % 3] = cimag(made.at[i / 3][i % 3]) / step;
    return map;
}

void class_fit(const transform_class *self, const vxg_affine *map, linear_values *values)
{
    if (self->rule->fit)
        self->rule->fit(self->dimension, map, values);
}
