#include <voxgraft/affine.h>

#include <math.h>

vxg_affine vxg_affine_identity(void)
{
    return (vxg_affine){.matrix = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
}

vxg_affine vxg_affine_index_to_point(const vxg_info *info)
{
    vxg_affine map = vxg_affine_identity();
    for (int row = 0; row < info->dimension; row++) {
        map.offset[row] = info->origin[row];
        for (int column = 0; column < info->dimension; column++)
            map.matrix[row][column] = info->direction[row][column] * info->spacing[column];
    }
    return map;
}

static void swap_rows(vxg_affine *map, int a, int b)
{
    for (int column = 0; column < VXG_AXES; column++) {
        double kept = map->matrix[a][column];
        map->matrix[a][column] = map->matrix[b][column];
        map->matrix[b][column] = kept;
    }
}

/* Gauss-Jordan elimination with row pivoting. Returns the determinant. */
static double invert_matrix(vxg_affine map, vxg_affine *inverse)
{
    double volume = 1;
    *inverse = vxg_affine_identity();
    for (int step = 0; step < VXG_AXES; step++) {
        int best = step;
        for (int row = step + 1; row < VXG_AXES; row++)
            if (fabs(map.matrix[row][step]) > fabs(map.matrix[best][step]))
                best = row;
        swap_rows(&map, step, best);
        swap_rows(inverse, step, best);
        double pivot = map.matrix[step][step];
        if (pivot == 0)
            return 0;
        volume *= best == step ? pivot : -pivot;
        for (int column = 0; column < VXG_AXES; column++) {
            map.matrix[step][column] /= pivot;
            inverse->matrix[step][column] /= pivot;
        }
        for (int row = 0; row < VXG_AXES; row++) {
            double factor = row == step ? 0 : map.matrix[row][step];
            for (int column = 0; column < VXG_AXES; column++) {
                map.matrix[row][column] -= factor * map.matrix[step][column];
                inverse->matrix[row][column] -= factor * inverse->matrix[step][column];
            }
        }
    }
    return volume;
}

vxg_affine vxg_affine_inverse(const vxg_affine *map)
{
    vxg_affine inverse;
    double moved[VXG_AXES];
    invert_matrix(*map, &inverse);
    vxg_affine_apply(&inverse, map->offset, moved);
    for (int row = 0; row < VXG_AXES; row++)
        inverse.offset[row] = -moved[row];
    return inverse;
}

double vxg_affine_determinant(const vxg_affine *map)
{
    vxg_affine inverse;
    return invert_matrix(*map, &inverse);
}

vxg_affine vxg_affine_point_to_index(const vxg_info *info)
{
    vxg_affine to_point = vxg_affine_index_to_point(info);
    return vxg_affine_inverse(&to_point);
}

vxg_affine vxg_affine_compose(const vxg_affine *outer, const vxg_affine *inner)
{
    vxg_affine both = {0};
    for (int row = 0; row < VXG_AXES; row++)
        for (int column = 0; column < VXG_AXES; column++)
            for (int k = 0; k < VXG_AXES; k++)
                both.matrix[row][column] += outer->matrix[row][k] * inner->matrix[k][column];
    vxg_affine_apply(outer, inner->offset, both.offset);
    return both;
}

void vxg_affine_apply(const vxg_affine *map, const double from[VXG_AXES], double to[VXG_AXES])
{
    for (int row = 0; row < VXG_AXES; row++) {
        double sum = 0;
        for (int column = 0; column < VXG_AXES; column++)
            sum += map->matrix[row][column] * from[column];
        to[row] = sum + map->offset[row];
    }
}
