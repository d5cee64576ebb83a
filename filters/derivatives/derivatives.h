/* What the filters of derivatives share. */
#ifndef FILTERS_DERIVATIVES_H
#define FILTERS_DERIVATIVES_H

#include "family.h"

#include <inttypes.h>

#define USE_IMAGE_DIRECTION                                                                        \
    {                                                                                              \
        "use_image_direction", VXG_BOOLEAN,                                                        \
            .initial = "0",                                                                        \
            .help = "Gives components along the axes of space. ITK's C++ default is 1."            \
    }
#define DIRECTION                                                                                  \
    {                                                                                              \
        "direction", VXG_INTEGER, 0, "0", "[0, 3]", .help = "The axis, counted from 0."            \
    }

/* An f64 input gives f64, and any other f32. */
static inline vxg_status give_real_output(vxg_job *job)
{
    bool is_double = vxg_job_input_info(job, 0)->type == VXG_F64;
    vxg_job_output_info(job, 0)->type = is_double ? VXG_F64 : VXG_F32;
    return VXG_OK;
}

static inline vxg_status check_direction(vxg_job *job)
{
    int64_t axis = vxg_job_integer(job, "direction");
    int last = vxg_job_input_info(job, 0)->dimension - 1;
    if (axis > last)
        return vxg_fail(VXG_ERROR_ARGUMENT, "direction=%" PRId64 " is beyond the last axis, %d",
                        axis, last);
    return VXG_OK;
}

#endif
