/* Which slices are whose. */
#ifndef PLAN_SHARE_H
#define PLAN_SHARE_H

#include "core/region.h"
#include "plan/team.h"

/* The first slice of a member's share. Lower ranks get the odd slices. */
static inline int64_t share_start(const team *members, int rank, int64_t slices)
{
    return rank * (slices / members->size) + min_i64(rank, slices % members->size);
}

/* This member's slices of an image. There may be none. */
static inline vxg_region own_share(const team *members, const vxg_info *image, int axis)
{
    vxg_region share = region_whole(image);
    share.index[axis] = share_start(members, members->rank, image->size[axis]);
    share.size[axis] =
        share_start(members, members->rank + 1, image->size[axis]) - share.index[axis];
    return share;
}

/* Shares along this axis are runs of bytes. */
static inline int axis_to_cut(const vxg_info *image)
{
    int axis = image->dimension - 1;
    while (axis > 0 && image->size[axis] == 1)
        axis--;
    return axis;
}

static inline vxg_region share_to_gather(const team *members, const vxg_info *image)
{
    return own_share(members, image, axis_to_cut(image));
}

#endif
