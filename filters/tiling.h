/* Cuts a box of voxels into tiles, one for each task on the host. */
#ifndef FILTERS_TILING_H
#define FILTERS_TILING_H

#include "family.h"

typedef struct tiling {
    int64_t size[VXG_AXES];  /* of the box */
    int64_t tile[VXG_AXES];  /* the size of all tiles but the last along an axis */
    int64_t count[VXG_AXES]; /* of tiles along each axis */
} tiling;

/* Tiles of nearly one size, which is at most `largest`. */
tiling tiling_of(const int64_t size[VXG_AXES], const int64_t largest[VXG_AXES]);
/* The same, but cut further for as long as that lets the job's threads finish sooner. A tile costs
 * as much as if it were `overlap` voxels longer along each axis. */
tiling tiling_for_threads(const vxg_job *job, const int64_t size[VXG_AXES],
                          const int64_t largest[VXG_AXES], const int64_t overlap[VXG_AXES]);

int64_t tiling_tasks(const tiling *self);
/* Its index counts from the box's first voxel. */
vxg_region tiling_tile(const tiling *self, int64_t task);

/* The bytes from one row to the next in a task's scratch. An odd number of cache lines keeps the
 * rows out of each other's cache sets. */
static inline size_t row_pitch(int64_t count, size_t size)
{
    return aligned_bytes(count, size) | CACHE_LINE_BYTES;
}

#endif
