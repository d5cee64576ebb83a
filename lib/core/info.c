#include "core/info.h"

#include "core/compatibility.h"
#include "core/error.h"
#include "core/number.h"
#include "core/type.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Leaves room to widen any image to f64 with a component for each axis. */
static const int64_t MOST_SAMPLES = INT64_C(1) << 56;

int64_t vxg_info_samples(const vxg_info *info)
{
    if (!info)
        return 0;
    int64_t samples = info->components ? info->components : 1;
    for (int axis = 0; axis < info->dimension && axis < VXG_AXES; axis++)
        samples *= info->size[axis];
    return samples;
}

size_t vxg_info_bytes(const vxg_info *info)
{
    return info ? (size_t)vxg_info_samples(info) * vxg_type_size(info->type) : 0;
}

size_t info_voxel_bytes(const vxg_info *info)
{
    return (size_t)info->components * vxg_type_size(info->type);
}

const char *vxg_kind_name(vxg_component_kind kind)
{
    static const char *const names[] = {"vector", "complex", "colour", "symmetric_tensor"};
    return (unsigned)kind <= VXG_KIND_SYMMETRIC_TENSOR ? names[kind] : NULL;
}

bool vxg_kind_fits(vxg_component_kind kind, int64_t components)
{
    switch (kind) {
    case VXG_KIND_COMPLEX:
        return components == 2;
    case VXG_KIND_COLOUR:
        return components == 3 || components == 4;
    case VXG_KIND_SYMMETRIC_TENSOR:
        return components == 3 || components == 6 || components == 10;
    default:
        return kind == VXG_KIND_VECTOR;
    }
}

bool info_has_complex_floats(const vxg_info *info)
{
    return info->kind == VXG_KIND_COMPLEX && !vxg_type_is_integer(info->type);
}

static void supply_defaults(vxg_info *info)
{
    int dimension = info->dimension;
    bool has_spacing = false, has_direction = false;
    for (int row = 0; row < dimension; row++) {
        has_spacing |= info->spacing[row] != 0;
        for (int column = 0; column < dimension; column++)
            has_direction |= info->direction[row][column] != 0;
    }
    for (int row = 0; row < VXG_AXES; row++) {
        if (row >= dimension) {
            info->size[row] = 1;
            info->origin[row] = 0;
        }
        if (row >= dimension || !has_spacing)
            info->spacing[row] = 1;
        for (int column = 0; column < VXG_AXES; column++)
            if (row >= dimension || column >= dimension || !has_direction)
                info->direction[row][column] = row == column;
    }
    if (info->components == 0)
        info->components = 1;
    /* Whoever copies an info and changes its components need not know of kinds. */
    if (!vxg_kind_fits(info->kind, info->components))
        info->kind = VXG_KIND_VECTOR;
}

static double minor_2x2(const double *upper, const double *lower, int a, int b)
{
    return upper[a] * lower[b] - upper[b] * lower[a];
}

/* Laplace's expansion along the first two rows. */
static double determinant(const vxg_info *info)
{
    static const int even_orders[6][4] = {{0, 1, 2, 3}, {0, 2, 3, 1}, {0, 3, 1, 2},
                                          {1, 2, 0, 3}, {1, 3, 2, 0}, {2, 3, 0, 1}};
    double sum = 0;
    for (int term = 0; term < 6; term++) {
        const int *order = even_orders[term];
        sum += minor_2x2(info->direction[0], info->direction[1], order[0], order[1]) *
               minor_2x2(info->direction[2], info->direction[3], order[2], order[3]);
    }
    return sum;
}

/* By Cramer's rule. */
void info_point_to_index(const vxg_info *info, double matrix[VXG_AXES][VXG_AXES])
{
    const double whole = determinant(info);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        vxg_info changed = *info;
        for (int along = 0; along < VXG_AXES; along++) {
            for (int row = 0; row < VXG_AXES; row++)
                changed.direction[row][axis] = row == along;
            matrix[axis][along] = determinant(&changed) / whole / info->spacing[axis];
        }
    }
}

static vxg_status check_sizes(const vxg_info *info)
{
    if (info->components < 1)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%" PRId64 " components are too few", info->components);
    int64_t samples = info->components;
    for (int axis = 0; axis < info->dimension; axis++) {
        if (info->size[axis] < 1)
            return vxg_fail(VXG_ERROR_ARGUMENT, "size %s has an empty axis",
                            info_format_size(info->dimension, info->size).text);
        if (__builtin_mul_overflow(samples, info->size[axis], &samples) || samples > MOST_SAMPLES)
            return vxg_fail(VXG_ERROR_ARGUMENT, "size %s is too large: the limit is 2^56 samples",
                            info_format_size(info->dimension, info->size).text);
    }
    return VXG_OK;
}

static vxg_status check_geometry(const vxg_info *info)
{
    for (int axis = 0; axis < info->dimension; axis++) {
        if (!(info->spacing[axis] > 0) || isinf(info->spacing[axis]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "spacing %s of axis %d is not a positive number",
                            number_format(info->spacing[axis]).text, axis);
        if (!isfinite(info->origin[axis]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "the origin of axis %d is not finite", axis);
    }
    double volume = fabs(determinant(info));
    if (!(volume > 1e-12) || isinf(volume))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the direction matrix is singular or not finite");
    return VXG_OK;
}

vxg_status info_accept(vxg_info *to, const vxg_info *from)
{
    if (!from)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the info is null");
    TRY(CHECK_STRUCT("the vxg_info", from));
    if (!type_is_valid(from->type))
        return vxg_fail(VXG_ERROR_ARGUMENT, "%d is not a pixel type", (int)from->type);
    if (from->dimension < 1 || from->dimension > VXG_AXES)
        return vxg_fail(VXG_ERROR_ARGUMENT, "dimension %d is not between 1 and %d", from->dimension,
                        VXG_AXES);
    if (!vxg_kind_name(from->kind))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "%d is no kind of components: it needs a later Voxgraft, or was not "
                        "initialised",
                        (int)from->kind);
    memmove(to, from, sizeof *to);
    supply_defaults(to);
    TRY(check_sizes(to));
    return check_geometry(to);
}

bool info_equal(const vxg_info *a, const vxg_info *b)
{
    bool equal = a->type == b->type && a->dimension == b->dimension;
    for (int row = 0; equal && row < VXG_AXES; row++) {
        equal = a->size[row] == b->size[row] && a->spacing[row] == b->spacing[row] &&
                a->origin[row] == b->origin[row];
        for (int column = 0; column < VXG_AXES; column++)
            equal &= a->direction[row][column] == b->direction[row][column];
    }
    return equal && a->components == b->components && a->kind == b->kind;
}

/* ITK's tolerance, plus what storing a value as float32 can change. */
static bool is_near(double a, double b, double tolerance)
{
    return fabs(a - b) <= tolerance + FLT_EPSILON * fmax(fabs(a), fabs(b));
}

static vxg_status require_near(const char *what, int axis, double a, double b, double tolerance)
{
    if (is_near(a, b, tolerance))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "the %s of axis %d is %s in one and %s in the other", what,
                    axis, number_format(a).text, number_format(b).text);
}

vxg_status info_require_same_grid(const vxg_info *a, const vxg_info *b)
{
    if (a->dimension != b->dimension || memcmp(a->size, b->size, sizeof a->size) != 0)
        return vxg_fail(VXG_ERROR_MISMATCH, "the size is %s in one and %s in the other",
                        info_format_size(a->dimension, a->size).text,
                        info_format_size(b->dimension, b->size).text);
    double tolerance = 1e-6 * a->spacing[0];
    for (int axis = 0; axis < a->dimension; axis++) {
        TRY(require_near("spacing", axis, a->spacing[axis], b->spacing[axis], tolerance));
        TRY(require_near("origin", axis, a->origin[axis], b->origin[axis], tolerance));
        for (int row = 0; row < a->dimension; row++)
            TRY(require_near("direction", axis, a->direction[row][axis], b->direction[row][axis],
                             1e-6));
    }
    return VXG_OK;
}

bool info_keeps_metadata(const vxg_info *from, const vxg_info *to)
{
    bool keeps = from->components == to->components && from->dimension == to->dimension;
    double tolerance = 1e-6 * from->spacing[0];
    for (int axis = 0; keeps && axis < from->dimension; axis++) {
        keeps = from->size[axis] == to->size[axis] &&
                is_near(from->spacing[axis], to->spacing[axis], tolerance) &&
                is_near(from->origin[axis], to->origin[axis], tolerance);
        for (int row = 0; row < from->dimension; row++)
            keeps &= is_near(from->direction[row][axis], to->direction[row][axis], 1e-6);
    }
    return keeps;
}

vxg_info info_of_region(const vxg_info *whole, const vxg_region *region)
{
    vxg_info part = *whole;
    for (int axis = 0; axis < whole->dimension; axis++) {
        double distance = (double)region->index[axis] * whole->spacing[axis];
        part.size[axis] = region->size[axis];
        for (int row = 0; distance != 0 && row < whole->dimension; row++)
            part.origin[row] += whole->direction[row][axis] * distance;
    }
    return part;
}

/* Each step of an update is described, and snprintf would slow small ones. */
static char *put_count(char *end, int64_t count)
{
    if (count < 0)
        *end++ = '-';
    char digits[20];
    int length = 0;
    for (uint64_t rest = count < 0 ? -(uint64_t)count : (uint64_t)count; rest || !length;
         rest /= 10)
        digits[length++] = (char)('0' + rest % 10);
    while (length > 0)
        *end++ = digits[--length];
    *end = '\0';
    return end;
}

static void put_size(char *end, int dimension, const int64_t *size)
{
    *end = '\0';
    for (int axis = 0; axis < dimension; axis++)
        end = put_count(stpcpy(end, axis ? " x " : ""), size[axis]);
}

info_text info_format_size(int dimension, const int64_t *size)
{
    info_text result;
    put_size(result.text, dimension, size);
    return result;
}

info_text info_format(const vxg_info *info)
{
    info_text result;
    char *end = result.text;
    if (info->components > 1)
        end = stpcpy(put_count(end, info->components), " x ");
    put_size(stpcpy(stpcpy(end, vxg_type_name(info->type)), " "), info->dimension, info->size);
    return result;
}
