/* What the filters that follow rays need to know about a scan. */
#ifndef FILTERS_CONE_BEAM_RAYS_H
#define FILTERS_CONE_BEAM_RAYS_H

#include "cone_beam/scan.h"

#include <math.h>

#include "kernels/cone_beam/ray.h"

/* Both describe the piece that `stack` shows, and count its pixels and views from 0. */
detector detector_of(vxg_job *job, const vxg_view *stack);
/* A table with a pose for each view. Rays come in the continuous indices of the volume `grid`. */
const vxg_view *poses_of(vxg_job *job, const vxg_view *stack, const vxg_info *grid);

/* For generate_data and gpu_generate_data: output 0, which starts as the input `addend` if that is
 * connected. */
static inline const vxg_view *output_or_addend(vxg_job *job, int addend)
{
    return vxg_job_input_info(job, addend) ? vxg_job_in_place(job, addend, 0, VXG_F32)
                                           : vxg_job_output(job, 0, VXG_F32);
}

#endif
