/* The traversal of all filters that move voxels without changing them. */
#ifndef FILTERS_STRIDED_COPY_H
#define FILTERS_STRIDED_COPY_H

#include "geometry.h"

#include "kernels/grid/strided_copy.h"

/* Along output axis j, index i shows index start[j] + step[j] * i of input axis source[j]. */
typedef struct index_map {
    int source[VXG_AXES];
    int64_t start[VXG_AXES], step[VXG_AXES];
    int border;        /* what lies beyond the input; other than BORDER_NONE only with steps of 1 */
    uint64_t constant; /* the bytes of one sample */
} index_map;

index_map index_map_identity(void);
/* The box of the input that a part of the output shows. */
vxg_region index_map_source(const index_map *map, const vxg_region *part, const vxg_info *input);

/* Fills `part` of the view `out`. Without `in`, it is filled with the map's constant. */
typedef vxg_status strided_copier(vxg_job *job, const index_map *map, const vxg_view *in,
                                  const vxg_view *out, const vxg_region *part);
strided_copier strided_copy_on_host, strided_copy_on_device;

static inline vxg_status strided_copy(vxg_job *job, const index_map *map, const vxg_view *in,
                                      const vxg_view *out, const vxg_region *part)
{
    return vxg_job_on_device(job) ? strided_copy_on_device(job, map, in, out, part)
                                  : strided_copy_on_host(job, map, in, out, part);
}

#endif
