#include "tiling.h"

#include <math.h>

static void cut_axis(tiling *self, int axis, int64_t count)
{
    self->tile[axis] = parts(self->size[axis], count);
    self->count[axis] = parts(self->size[axis], self->tile[axis]);
}

tiling tiling_of(const int64_t size[VXG_AXES], const int64_t largest[VXG_AXES])
{
    tiling made;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        made.size[axis] = size[axis];
        cut_axis(&made, axis, parts(size[axis], clamped(largest[axis], 1, size[axis])));
    }
    return made;
}

/* In the time of a voxel. Threads differ in speed, so the last one ends about half a task late. */
static double duration(const tiling *self, int threads, const int64_t *overlap)
{
    const double start_of_a_task = 2048, start_of_a_row = 64;
    double voxels = 1;
    for (int axis = 0; axis < VXG_AXES; axis++)
        voxels *= (double)(self->tile[axis] + overlap[axis]) + (axis == 0 ? start_of_a_row : 0);
    return (fmax((double)tiling_tasks(self) / threads, 1) + 0.5) * (start_of_a_task + voxels);
}

tiling tiling_for_threads(const vxg_job *job, const int64_t size[VXG_AXES],
                          const int64_t largest[VXG_AXES], const int64_t overlap[VXG_AXES])
{
    int threads = vxg_job_threads(job);
    tiling best = tiling_of(size, largest), last;
    do {
        last = best;
        for (int axis = 0; axis < VXG_AXES; axis++) {
            tiling finer = last;
            cut_axis(&finer, axis, 2 * last.count[axis]);
            if (duration(&finer, threads, overlap) < duration(&best, threads, overlap))
                best = finer;
        }
    } while (tiling_tasks(&best) > tiling_tasks(&last));
    return best;
}

int64_t tiling_tasks(const tiling *self)
{
    return self->count[0] * self->count[1] * self->count[2] * self->count[3];
}

vxg_region tiling_tile(const tiling *self, int64_t task)
{
    vxg_region tile;
    for (int axis = 0; axis < VXG_AXES; task /= self->count[axis++]) {
        tile.index[axis] = task % self->count[axis] * self->tile[axis];
        tile.size[axis] = smaller(self->tile[axis], self->size[axis] - tile.index[axis]);
    }
    return tile;
}
