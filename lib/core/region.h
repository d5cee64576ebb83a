/* Boxes of voxels. */
#ifndef CORE_REGION_H
#define CORE_REGION_H

#include <voxgraft/view.h>

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

vxg_region region_whole(const vxg_info *info);
int64_t region_voxels(const vxg_region *region);
bool region_equal(const vxg_region *a, const vxg_region *b);
bool region_contains(const vxg_region *outer, const vxg_region *inner);
/* The smallest box around both. */
vxg_region region_around(const vxg_region *a, const vxg_region *b);
/* The part inside `bounds`; along an axis where there is none, the nearest slice. */
vxg_region region_clamp(const vxg_region *region, const vxg_region *bounds);
/* The number of voxels that precede `inner` in a packed `outer`. */
int64_t region_offset(const vxg_region *outer, const vxg_region *inner);
/* Whether `inner` is one unbroken run of voxels in a packed `outer`. */
bool region_is_run(const vxg_region *outer, const vxg_region *inner);

#endif
