/* For filters whose output is put together from boxes of their inputs. */
#ifndef FILTERS_GRID_PARTS_H
#define FILTERS_GRID_PARTS_H

#include "strided_copy.h"

/* Whether there is one. */
static inline bool find_overlap(const vxg_region *a, const vxg_region *b, vxg_region *overlap)
{
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t end = smaller(a->index[axis] + a->size[axis], b->index[axis] + b->size[axis]);
        overlap->index[axis] = larger(a->index[axis], b->index[axis]);
        overlap->size[axis] = end - overlap->index[axis];
        if (overlap->size[axis] <= 0)
            return false;
    }
    return true;
}

/* Whether the piece of output has a part of an input. */
typedef bool part_finder(vxg_job *job, int input, index_map *map, vxg_region *part);

static inline vxg_status request_parts(vxg_job *job, part_finder *find_part)
{
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        index_map map;
        vxg_region part;
        if (find_part(job, input, &map, &part)) {
            vxg_region box = index_map_source(&map, &part, vxg_job_input_info(job, input));
            vxg_job_request(job, input, &box);
        } else {
            request_nothing(job, input);
        }
    }
    return VXG_OK;
}

static inline vxg_status copy_parts(vxg_job *job, part_finder *find_part, const vxg_view *out)
{
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        index_map map;
        vxg_region part;
        if (find_part(job, input, &map, &part))
            strided_copy(job, &map, vxg_job_input(job, input, VXG_ANY_TYPE), out, &part);
    }
    return vxg_job_status(job);
}

#endif
