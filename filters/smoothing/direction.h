/* For filters that work along one axis. */
#ifndef FILTERS_SMOOTHING_DIRECTION_H
#define FILTERS_SMOOTHING_DIRECTION_H

#include "family.h"

#include <inttypes.h>

#define DIRECTION                                                                                  \
    {                                                                                              \
        "direction", VXG_INTEGER, 0, "0", "[0, 3]", .help = "The axis, counted from 0."            \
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
