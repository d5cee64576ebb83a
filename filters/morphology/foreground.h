/* For filters that take one pixel value for the object. */
#ifndef FILTERS_RANK_FOREGROUND_H
#define FILTERS_RANK_FOREGROUND_H

#include "family.h"

#define FOREGROUND_VALUE                                                                           \
    {                                                                                              \
        "foreground_value", VXG_REAL, 0, "1", ANY_NUMBER,                                          \
            .help = "The value of the object. ITK's C++ default is the type's highest."            \
    }

/* A fraction is truncated, as in ITK. */
static inline vxg_status check_pixel(vxg_job *job, const char *parameter)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    double value = vxg_job_real(job, parameter);
    if (value < vxg_type_lowest(type) || value > vxg_type_highest(type))
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s=%g is outside the range of %s", parameter, value,
                        vxg_type_name(type));
    return VXG_OK;
}

#endif
