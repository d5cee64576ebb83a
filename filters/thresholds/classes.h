/* For filters that label each voxel by the class of its value. A search gives a list of boundaries,
 * as an image that stays on the device. */
#ifndef FILTERS_THRESHOLDS_CLASSES_H
#define FILTERS_THRESHOLDS_CLASSES_H

#include "measurement/bins.h"

static inline double sorted_value(const void *view, int64_t i)
{
    double value = 0;
    vxg_load(view, i, 1, VXG_F64, &value);
    return value;
}

#include "kernels/thresholds/classes.h"

/* In generate_output_information of a search. */
static inline vxg_status describe_boundaries(vxg_job *job, int64_t count)
{
    return describe_list(job, VXG_F64, count * (int64_t)(sizeof(boundary) / sizeof(double)));
}

/* A call of a kernel in kernels/thresholds/classes.cu. */
vxg_kernel *classes_kernel(vxg_job *job, const char *name, vxg_type sample);
/* Runs a search for boundaries in one block. `search` is its struct, of `bytes`. */
vxg_status launch_search(vxg_kernel *kernel, int threads, const void *search, size_t bytes,
                         const vxg_view *boundaries, const vxg_view *column);
/* In generate_pipeline: labels input 0 by the first `count` boundaries. */
vxg_status graft_classes(vxg_job *job, vxg_filter *search, int count);

#endif
