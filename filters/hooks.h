/* Hooks that filters of several families have in common. */
#ifndef FILTERS_HOOKS_H
#define FILTERS_HOOKS_H

#include "family.h"

/* An f64 input gives f64, and any other f32. */
static inline vxg_status give_real_output(vxg_job *job)
{
    bool is_double = vxg_job_input_info(job, 0)->type == VXG_F64;
    vxg_job_output_info(job, 0)->type = is_double ? VXG_F64 : VXG_F32;
    return VXG_OK;
}

static inline void give_scalar_output(vxg_job *job)
{
    vxg_job_output_info(job, 0)->components = 1;
    vxg_job_output_info(job, 0)->kind = VXG_KIND_VECTOR;
}

/* A piece of output needs the same voxels of input 0, and all of any other input. */
static inline vxg_status request_the_piece(vxg_job *job)
{
    return vxg_job_request_around(job, 0, NULL);
}

#endif
