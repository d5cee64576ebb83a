/* The exact Euclidean distance transform. kernels/distance/distance.h explains the method. */
#ifndef FILTERS_DISTANCE_TRANSFORM_H
#define FILTERS_DISTANCE_TRANSFORM_H

#include "family.h"

#include <math.h>

#include "kernels/distance/distance.h"

typedef struct distance_work {
    const vxg_view *places, *out;
    int count;
    distance_pass passes[VXG_AXES];
} distance_work;

vxg_status distance_on_host(vxg_job *job, const distance_work *work);
vxg_status distance_on_device(vxg_job *job, const distance_work *work);

#endif
