/* For filters with parameters that stand for the value of a voxel. */
#ifndef FILTERS_PIXEL_VALUES_H
#define FILTERS_PIXEL_VALUES_H

#include "family.h"

#include <math.h>

/* These have more bits than f64 holds. */
static inline bool is_wide_integer(vxg_type type)
{
    return type == VXG_I64 || type == VXG_U64;
}

/* An infinity stands for an end of an integer type's range. */
static inline bool is_in_range(double value, vxg_type type)
{
    if (!vxg_type_is_integer(type))
        return !isfinite(value) || type == VXG_F64 || isfinite((float)value);
    return isinf(value) ||
           (trunc(value) >= vxg_type_lowest(type) && trunc(value) <= vxg_type_highest(type));
}

/* Whether a voxel can have this value, but for a float's rounding. */
static inline bool is_held(double value, vxg_type type)
{
    return is_in_range(value, type) &&
           (!vxg_type_is_integer(type) || (isfinite(value) && value == trunc(value)));
}

/* In generate_output_information, for a value that goes into every component. */
static inline vxg_status check_for_both_parts(vxg_job *job, const char *parameter)
{
    if (vxg_job_output_info(job, 0)->kind != VXG_KIND_COMPLEX ||
        vxg_job_is_pending(job, parameter) || !(fabs(vxg_job_real(job, parameter)) > 0))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s must be 0 for a complex image, or both parts get it",
                    parameter);
}

/* There too, for a value that voxels are given. A fraction is truncated. */
static inline vxg_status check_fill_value(vxg_job *job, const char *parameter, vxg_type type)
{
    if (vxg_job_is_pending(job, parameter) || is_in_range(vxg_job_real(job, parameter), type))
        return check_for_both_parts(job, parameter);
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s=%.15g is outside the range of %s", parameter,
                    vxg_job_real(job, parameter), vxg_type_name(type));
}

/* For a value that voxels of input 0 are compared with. */
static inline vxg_status check_label(vxg_job *job, const char *parameter)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    double value = vxg_job_real(job, parameter);
    if (is_held(value, type))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s=%.15g is %s of %s", parameter, value,
                    isfinite(value) && is_in_range(value, type) ? "no value" : "outside the range",
                    vxg_type_name(type));
}

/* In data hooks: such a value of an integer type as the bits of a sample. */
static inline uint64_t bits_of_parameter(vxg_job *job, const char *parameter, vxg_type type)
{
    uint64_t bits = 0;
    vxg_job_samples(job, parameter, type == VXG_U64 ? VXG_U64 : VXG_I64, 1, &bits);
    return bits & UINT64_MAX >> (64 - 8 * vxg_type_size(type));
}

#define COMPONENT_KIND                                                                             \
    {                                                                                              \
        "kind", VXG_CHOICE, VXG_OPTIONAL, .range = "vector|complex|colour|symmetric_tensor",       \
                                          .help = "What the output's components are."              \
    }

/* In generate_output_information: applies that parameter to an output with so many components. */
static inline vxg_status set_component_kind(vxg_job *job, int64_t components)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    out->components = components;
    if (vxg_job_count(job, "kind"))
        out->kind = (vxg_component_kind)vxg_job_integer(job, "kind");
    if (vxg_kind_fits(out->kind, components))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "kind=%s does not fit %lld component%s",
                    vxg_kind_name(out->kind), (long long)components, plural(components));
}

/* Statements for an expression. The voxels between two parameters are those from `low` to `high`,
 * if the interval `is_reachable` for their type. Integers are compared by value. For floats the
 * ends are rounded as the voxels were, so that 0.1 includes a voxel of 0.1. */
#define PIXEL_INTERVAL(lower, upper)                                                               \
    "has_fractions = pixel(0.5) != 0;"                                                             \
    "low = has_fractions || " lower " == ceil(" lower ") ? pixel(" lower ")"                       \
    "                                                    : pixel(ceil(" lower "));"                \
    "high = has_fractions || " upper " == floor(" upper ") ? pixel(" upper ")"                     \
    "                                                      : pixel(floor(" upper "));"             \
    "is_reachable = " lower " <= pixel(inf) && " upper " >= pixel(-inf);"

#endif
