/* Where a transform can take a box of voxels. A displacement is a weighted mean of the voxels
 * around the point, or 0, so it lies between their extremes. */
#include "core/number.h"
#include "core/region.h"
#include "transform/transform.h"

#include <math.h>

/* The points that `map` gives for the region's indices, each moved by up to `slack` along each
 * axis. A turned box thus stays as thin as it is. */
typedef struct reach {
    vxg_region region;
    vxg_affine map;
    double slack[3];
} reach;

static reach mapped(const reach *self, const vxg_affine *by)
{
    reach moved = {self->region, vxg_affine_compose(by, &self->map), {0}};
    for (int i = 0; i < 9; i++)
        moved.slack[i / 3] += fabs(by->matrix[i / 3][i % 3]) * self->slack[i % 3];
    return moved;
}

/* The voxels of a grid within `margin` of the points. Where a bound is NaN, it takes all. */
static vxg_region voxels_around(const reach *self, const vxg_info *grid, double margin)
{
    vxg_affine to_index = vxg_affine_point_to_index(grid);
    reach there = mapped(self, &to_index);
    vxg_region found = region_whole(grid);
    for (int row = 0; row < grid->dimension; row++) {
        double middle = there.map.offset[row], radius = there.slack[row] + margin;
        for (int axis = 0; axis < 3; axis++) {
            double half = (double)(self->region.size[axis] - 1) / 2;
            middle += there.map.matrix[row][axis] * ((double)self->region.index[axis] + half);
            radius += fabs(there.map.matrix[row][axis]) * half;
        }
        double last = (double)(grid->size[row] - 1);
        found.index[row] = (int64_t)fmin(fmax(floor(middle - radius), 0), last);
        found.size[row] =
            (int64_t)fmax(fmin(ceil(middle + radius), last), 0) - found.index[row] + 1;
    }
    return found;
}

static vxg_status displace(reach *self, const vxg_transform_stage *stage)
{
    const vxg_info *grid = vxg_image_info(stage->image);
    vxg_view all = {vxg_image_read(stage->image, VXG_ANY_TYPE), .region = region_whole(grid),
                    .info = grid};
    if (!all.read)
        return vxg_last_status();
    vxg_region near = voxels_around(self, grid, stage->degree == 1 ? 0 : 1);
    double lowest[3] = {0}, highest[3] = {0};
    for (int64_t row = 0; row < near.size[1] * near.size[2]; row++) {
        int64_t sample =
            vxg_offset(&all, (int64_t[]){near.index[0], near.index[1] + row % near.size[1],
                                         near.index[2] + row / near.size[1], 0});
        for (int64_t x = 0; x < near.size[0]; x++) {
            for (int axis = 0; axis < grid->dimension; axis++) {
                double value = (double)number_load(grid->type, all.read, sample++);
                lowest[axis] = value < lowest[axis] ? value : lowest[axis];
                highest[axis] = isnan(value)            ? INFINITY
                                : value > highest[axis] ? value
                                                        : highest[axis];
            }
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        self->map.offset[axis] += (highest[axis] + lowest[axis]) / 2;
        self->slack[axis] += (highest[axis] - lowest[axis]) / 2;
    }
    return VXG_OK;
}

vxg_status vxg_transform_region(const vxg_object *transform, const vxg_info *from,
                                const vxg_info *to, vxg_region *region)
{
    const vxg_transform_stage *stage = vxg_transform_stages(transform);
    if (!stage)
        return vxg_last_status();
    if (!from || !to || !region)
        return error_null(__func__, region ? "a grid" : "the region");
    int dimension = vxg_transform_dimension(transform);
    if (from->dimension != dimension || to->dimension != dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "the transform has the dimension %d, and a grid has %d",
                        dimension, from->dimension != dimension ? from->dimension : to->dimension);
    reach points = {*region, vxg_affine_index_to_point(from), {0}};
    for (; stage->image; stage++) {
        points = mapped(&points, &stage->affine);
        TRY(displace(&points, stage));
    }
    points = mapped(&points, &stage->affine);
    *region = voxels_around(&points, to, 1e-6); /* for round-off */
    return VXG_OK;
}
