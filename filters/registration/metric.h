/* What the metrics share. in0 holds samples of the fixed image, in1 those of the moving one, and
 * in2 is 0 where a sample does not count. A metric measures its `value`, of which less is better.
 * It writes the derivative of that by each sample of in1, times the number that count. */
#ifndef FILTERS_REGISTRATION_METRIC_H
#define FILTERS_REGISTRATION_METRIC_H

#include "family.h"

#include <voxgraft/body.h>

#define METRIC(NAME)                                                                               \
    .struct_size = sizeof(vxg_filter_type), .name = #NAME "_metric", .inputs = 2,                  \
    .optional_inputs = 1, .outputs = 1, .flags = VXG_MIXED_TYPES, .output_type = VXG_F32,          \
    .dimensions = VXG_BIT(2) | VXG_BIT(3), .tolerance = 1e-5

static inline vxg_filter *source_or_null(vxg_job *job, int input)
{
    return vxg_job_input_info(job, input) ? vxg_job_source(job, input) : NULL;
}

/* The first inputs of a metric's step. */
#define METRIC_INPUTS(job) vxg_job_source(job, 0), vxg_job_source(job, 1), source_or_null(job, 2)

#endif
