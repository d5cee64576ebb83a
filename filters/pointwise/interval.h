/* For filters that have two parameters for the ends of an interval. */
#ifndef FILTERS_POINTWISE_INTERVAL_H
#define FILTERS_POINTWISE_INTERVAL_H

#include "family.h"

static inline vxg_status check_interval(vxg_job *job, const char *lower, const char *upper)
{
    bool lower_is_pending = vxg_job_is_pending(job, lower);
    if (vxg_job_is_pending(job, upper) || lower_is_pending)
        return VXG_OK;
    double lowest = vxg_job_real(job, lower), highest = vxg_job_real(job, upper);
    if (lowest > highest)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s=%.15g is above %s=%.15g", lower, lowest, upper,
                        highest);
    return VXG_OK;
}

#endif
