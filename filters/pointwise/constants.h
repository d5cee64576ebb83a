/* How pointwise filters keep the value of a constant, whatever the pixel type. */
#ifndef FILTERS_POINTWISE_CONSTANTS_H
#define FILTERS_POINTWISE_CONSTANTS_H

#include "pixel_values.h"

/* Where the result wraps, so does a parameter: adding -3 to an unsigned image subtracts 3. This is
 * an expression for it, rounded to nearest, in input 0's integer type. */
#define WRAPPED(parameter)                                                                         \
    "pixel(" parameter " != floor(" parameter ") ? pixel(i64(round(" parameter ")))"               \
    "      : " parameter " < 0 ? pixel(i64(" parameter ")) : pixel(u64(" parameter ")))"

static inline bool has_integers(const vxg_job *job)
{
    return vxg_type_is_integer(vxg_job_input_info(job, 0)->type);
}

static inline vxg_status check_wrapped(vxg_job *job, const char *parameter)
{
    if (!has_integers(job) || !vxg_job_count(job, parameter) || vxg_job_is_pending(job, parameter))
        return VXG_OK;
    double value = vxg_job_real(job, parameter);
    if (value >= -0x1p63 && value <= 0x1p64)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s=%g fits no integer type: cast the image to f32 first",
                    parameter, value);
}

/* Whether the hook may choose a quicker expression for the parameter's value. It may not once that
 * has been a measurement on the device, whose later values meet the same expression. The filter's
 * state is a bool. */
static inline bool is_settled(vxg_job *job, const char *parameter)
{
    bool *has_been_pending = vxg_job_state(job);
    *has_been_pending |= vxg_job_is_pending(job, parameter);
    return !*has_been_pending;
}

/* Whether f32 holds a factor with all of its precision, in C and as an expression. */
static inline bool suits_f32(double factor)
{
    return factor == 0 || (fabs(factor) >= 2e-38 && fabs(factor) <= 3e38);
}
#define SUITS_F32(factor) "(" factor " == 0 || abs(" factor ") >= 2e-38 && abs(" factor ") <= 3e38)"

/* An expression for the square of `distance`, a u64, saturated to an output of 64 bits. */
#define SQUARE_OF_DISTANCE                                                                         \
    "(distance > (output_lowest < 0 ? 3037000499 : 4294967295) ? output_highest"                   \
    "                                                          : output(square(distance)))"

#endif
