/* Points and their derivatives, on the host. */
#include "transform/point_map.h"

#include <string.h>

static void load_point(const vxg_object *transform, const double *from, double point[3])
{
    point[2] = 0;
    memcpy(point, from, (size_t)vxg_transform_dimension(transform) * sizeof *from);
}

vxg_status vxg_transform_points(const vxg_object *transform, int64_t count, const double *from,
                                double *to)
{
    if (count < 0 || (count > 0 && (!from || !to)))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the list of points is null or negative");
    vxg_point_map map;
    vxg_status status = point_map_on_host(transform, &map);
    int dimension = status == VXG_OK ? vxg_transform_dimension(transform) : 0;
    for (int64_t at = 0; at < count * dimension; at += dimension) {
        double point[3];
        load_point(transform, from + at, point);
        vxg_map_point(&map, point);
        memcpy(to + at, point, (size_t)dimension * sizeof *to);
    }
    point_map_free(&map);
    return status;
}

vxg_status vxg_transform_jacobian(const vxg_object *transform, const double *point, double *matrix)
{
    if (!point || !matrix)
        return error_null(__func__, point ? "the matrix" : "the point");
    vxg_point_map map;
    vxg_status status = point_map_on_host(transform, &map);
    if (status == VXG_OK) {
        double moved[3] = {0}, jacobian[9];
        int dimension = vxg_transform_dimension(transform);
        load_point(transform, point, moved);
        vxg_map_point_with_jacobian(&map, moved, jacobian);
        for (int i = 0; i < dimension * dimension; i++)
            matrix[i] = jacobian[i / dimension * 3 + i % dimension];
    }
    point_map_free(&map);
    return status;
}

/* ---- By the parameters ---- */

/* Some columns of a matrix with a row for each axis. */
typedef struct columns {
    double *first;
    int64_t stride; /* from row to row */
} columns;

static void write_linear_columns(const transform_data *part, const double point[3], columns to)
{
    const transform_class *klass = part->klass;
    double from_center[VXG_AXES] = {0}, change[VXG_AXES];
    for (int axis = 0; axis < klass->dimension; axis++)
        from_center[axis] = point[axis] - part->values.fixed[axis];
    for (int column = 0; column < klass->count; column++) {
        vxg_affine derivative = class_matrix_derivative(klass, &part->values, column);
        vxg_affine_apply(&derivative, from_center, change);
        for (int row = 0; row < klass->dimension; row++)
            to.first[row * to.stride + column] =
                change[row] +
                (klass->translation != NO_TRANSLATION && column == klass->translation + row);
    }
}

/* Each voxel around the point moves it by its weight. */
static void write_image_columns(const transform_data *part, const vxg_mapping_stage *stage,
                                const double point[3], columns to)
{
    const vxg_info *grid = vxg_image_info(part->stages->image);
    int taps = stage->degree + 1, voxels = taps * taps * (grid->dimension == 3 ? taps : 1);
    double index[3];
    if (!vxg_mapping_locate(stage, point, index))
        return;
    for (int voxel = 0; voxel < voxels; voxel++) {
        vxg_mapping_tap x = vxg_mapping_tap_of(stage, index, 0, voxel % taps);
        vxg_mapping_tap y = vxg_mapping_tap_of(stage, index, 1, voxel / taps % taps);
        vxg_mapping_tap z = vxg_mapping_tap_of(stage, index, 2, voxel / taps / taps);
        for (int row = 0; row < grid->dimension; row++) {
            int64_t sample = x.offset + y.offset + z.offset + row;
            to.first[row * to.stride + parameter_of_sample(part->klass->family, grid, sample)] +=
                x.weight * y.weight * z.weight;
        }
    }
}

/* The chain rule: a later part carries along what the earlier ones' parameters do. */
static void carry_columns(const double jacobian[9], int dimension, int64_t count, columns of)
{
    for (double *column = of.first; column < of.first + count; column++) {
        const double x = column[0], y = column[of.stride];
        const double z = dimension == 3 ? column[2 * of.stride] : 0;
        for (int row = 0, at = 0; row < dimension; row++, at += 3)
            column[row * of.stride] =
                jacobian[at] * x + jacobian[at + 1] * y + jacobian[at + 2] * z;
    }
}

/* Moves the point through one part, whose columns follow the `earlier` ones. */
static vxg_status pass_part(const vxg_object *part, double point[3], columns all, int64_t earlier)
{
    vxg_point_map map;
    vxg_status status = point_map_on_host(part, &map);
    if (status == VXG_OK) {
        columns own = {all.first + earlier, all.stride};
        if (map.count > 0)
            write_image_columns(transform_in(part), map.stages, point, own);
        else
            write_linear_columns(transform_in(part), point, own);
        double jacobian[9];
        vxg_map_point_with_jacobian(&map, point, jacobian);
        carry_columns(jacobian, vxg_transform_dimension(part), earlier, all);
    }
    point_map_free(&map);
    return status;
}

vxg_status vxg_transform_parameter_jacobian(const vxg_object *transform, const double *point,
                                            double *matrix)
{
    if (!point || !matrix)
        return error_null(__func__, point ? "the matrix" : "the point");
    columns all = {matrix, vxg_transform_parameters(transform, NULL)};
    if (all.stride < 0)
        return vxg_last_status();
    memset(matrix, 0, (size_t)(all.stride * vxg_transform_dimension(transform)) * sizeof *matrix);
    double moved[3] = {0};
    load_point(transform, point, moved);
    int64_t earlier = 0;
    for (int i = 0; vxg_transform_part(transform, i); i++) {
        TRY(pass_part(vxg_transform_part(transform, i), moved, all, earlier));
        earlier += vxg_transform_parameters(vxg_transform_part(transform, i), NULL);
    }
    return VXG_OK;
}
