#include "core/region.h"

#include <string.h>

vxg_region region_whole(const vxg_info *info)
{
    vxg_region whole = {{0}, {0}};
    memcpy(whole.size, info->size, sizeof whole.size);
    return whole;
}

int64_t region_voxels(const vxg_region *region)
{
    return region->size[0] * region->size[1] * region->size[2] * region->size[3];
}

bool region_equal(const vxg_region *a, const vxg_region *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static int64_t end_of(const vxg_region *region, int axis)
{
    return region->index[axis] + region->size[axis];
}

bool region_contains(const vxg_region *outer, const vxg_region *inner)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (inner->index[axis] < outer->index[axis] ||
            inner->size[axis] > end_of(outer, axis) - inner->index[axis])
            return false;
    return true;
}

vxg_region region_around(const vxg_region *a, const vxg_region *b)
{
    vxg_region both;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        both.index[axis] = min_i64(a->index[axis], b->index[axis]);
        both.size[axis] = max_i64(end_of(a, axis), end_of(b, axis)) - both.index[axis];
    }
    return both;
}

vxg_region region_clamp(const vxg_region *region, const vxg_region *bounds)
{
    vxg_region inside;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t end = end_of(bounds, axis);
        inside.index[axis] = min_i64(max_i64(region->index[axis], bounds->index[axis]), end - 1);
        inside.size[axis] = max_i64(min_i64(end_of(region, axis), end) - inside.index[axis], 1);
    }
    return inside;
}

int64_t region_offset(const vxg_region *outer, const vxg_region *inner)
{
    int64_t offset = 0;
    for (int axis = VXG_AXES - 1; axis >= 0; axis--)
        offset = offset * outer->size[axis] + inner->index[axis] - outer->index[axis];
    return offset;
}

bool region_is_run(const vxg_region *outer, const vxg_region *inner)
{
    int axis = 0;
    while (axis < VXG_AXES && inner->size[axis] == outer->size[axis])
        axis++;
    while (++axis < VXG_AXES)
        if (inner->size[axis] != 1)
            return false;
    return true;
}
