/* For filters of two operands, of which the second is in1 or a constant. */
#ifndef FILTERS_POINTWISE_OPERANDS_H
#define FILTERS_POINTWISE_OPERANDS_H

#include "pointwise/constants.h"

#include <inttypes.h>

/* NAME_formula sets the expression. */
#define FILTER_OF_TWO(NAME, ...)                                                                   \
    const vxg_filter_type NAME##_filter = {.struct_size = sizeof(vxg_filter_type),                 \
                                           .name = #NAME,                                          \
                                           .inputs = 1,                                            \
                                           .optional_inputs = 1,                                   \
                                           .outputs = 1,                                           \
                                           .generate_output_information = NAME##_formula,          \
                                           .state_size = sizeof(bool),                             \
                                           .example = "constant=3",                                \
                                           __VA_ARGS__}

/* A scalar image may stand beside a vector image. */
static inline vxg_status check_components_beside(vxg_job *job, int input)
{
    int64_t first = vxg_job_input_info(job, 0)->components;
    int64_t other = vxg_job_input_info(job, input)->components;
    if (first == other || first == 1 || other == 1)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components and in%d has %" PRId64,
                    first, input, other);
}

static inline vxg_status check_second_operand(vxg_job *job)
{
    bool has_constant = vxg_job_count(job, "constant") > 0, has_image = vxg_job_inputs(job) > 1;
    if (has_constant && has_image)
        return vxg_fail(VXG_ERROR_ARGUMENT, "constant=%g stands in for in1, which is connected too",
                        vxg_job_real(job, "constant"));
    if (!has_constant && !has_image)
        return vxg_fail(VXG_ERROR_ARGUMENT, "in1 is not connected, and no constant is set");
    return has_image ? check_components_beside(job, 1) : VXG_OK;
}

#endif
