#include "mapped.h"

#include <stdlib.h>

index_map *mapped_begin(vxg_job *job)
{
    index_map *map = vxg_job_state(job);
    *map = index_map_identity();
    return map;
}

vxg_status mapped_keep_in_place(vxg_job *job)
{
    const index_map *map = vxg_job_state(job);
    vxg_info in = *vxg_job_input_info(job, 0), *out = vxg_job_output_info(job, 0);
    double start[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        start[map->source[axis]] = (double)map->start[axis];
    move_origin(&in, start);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int source = map->source[axis];
        out->origin[axis] = in.origin[axis];
        out->spacing[axis] = in.spacing[source] * (double)llabs(map->step[axis]);
        for (int row = 0; row < VXG_AXES; row++) /* 0 - x, so that no -0 is written to files */
            out->direction[row][axis] =
                map->step[axis] < 0 ? 0 - in.direction[row][source] : in.direction[row][source];
    }
    return vxg_job_status(job);
}

static vxg_region needed_region(vxg_job *job)
{
    const index_map *map = vxg_job_state(job);
    const vxg_info *in = vxg_job_input_info(job, 0);
    vxg_region box = index_map_source(map, vxg_job_region(job), in);
    /* Trimming less than a step from the input's edges would cost a copy of nearly all of it. */
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int source = map->source[axis];
        if (in->size[source] - box.size[source] < 2 * map->step[axis] - 1 && box.size[source] > 1) {
            box.index[source] = 0;
            box.size[source] = in->size[source];
        }
    }
    return box;
}

vxg_status mapped_request(vxg_job *job)
{
    vxg_region box = needed_region(job);
    return vxg_job_request(job, 0, &box);
}

/* Whether the piece of output holds the requested voxels, all of them and in their order. */
static bool moves_nothing(vxg_job *job)
{
    const index_map *map = vxg_job_state(job);
    const vxg_region *piece = vxg_job_region(job);
    vxg_region box = needed_region(job);
    for (int axis = 0, previous = -1; axis < VXG_AXES; axis++) {
        int source = map->source[axis];
        if (box.index[source] != map->start[axis] + map->step[axis] * piece->index[axis] ||
            box.size[source] != piece->size[axis])
            return false;
        if (piece->size[axis] == 1)
            continue;
        if (map->step[axis] != 1 || source < previous)
            return false;
        previous = source;
    }
    return true;
}

vxg_status mapped_copy(vxg_job *job)
{
    if (moves_nothing(job))
        return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    return strided_copy(job, vxg_job_state(job), in, out, vxg_job_region(job));
}
