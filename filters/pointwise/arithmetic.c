/* Arithmetic on two images, or on an image and a constant. Integers wrap, as in ITK. A constant
 * keeps its value: with a fraction, an integer result is rounded to nearest. */
#include "pointwise/constants.h"

#include <inttypes.h>
#include <stdio.h>

#define CONSTANT                                                                                   \
    PARAMETERS({"constant", VXG_REAL, VXG_OPTIONAL,                                                \
                .help = "Stands in for in1. With a fraction, integer results are rounded."})

typedef enum overflow { WRAPS, SATURATES } overflow;

/* `formula` is about a and b. Without in1, b is the constant in the pixel type. */
static vxg_status combine(vxg_job *job, overflow how, const char *formula)
{
    const vxg_info *first = vxg_job_input_info(job, 0);
    bool has_constant = vxg_job_count(job, "constant") > 0, has_image = vxg_job_inputs(job) > 1;
    if (has_constant && has_image)
        return vxg_fail(VXG_ERROR_ARGUMENT, "constant=%g stands in for in1, which is connected too",
                        vxg_job_real(job, "constant"));
    if (!has_constant && !has_image)
        return vxg_fail(VXG_ERROR_ARGUMENT, "in1 is not connected, and no constant is set");
    if (has_image) {
        int64_t components = vxg_job_input_info(job, 1)->components;
        if (components != first->components && components > 1 && first->components > 1)
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "in0 has %" PRId64 " components and in1 has %" PRId64,
                            first->components, components);
        return vxg_job_set_expression(job, formula);
    }
    bool wraps = how == WRAPS && has_integers(job);
    if (wraps && check_wrapped(job, "constant") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    char text[512];
    snprintf(text, sizeof text, "b = %s; %s", wraps ? WRAPPED("constant") : "pixel(constant)",
             formula);
    return vxg_job_set_expression(job, text);
}

/* Whether b is known to serve as well as the constant itself, or is an image. */
static bool is_plain_factor(vxg_job *job, overflow how)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    if (!vxg_job_count(job, "constant") || type == VXG_F64)
        return true;
    if (!is_settled(job, "constant"))
        return false;
    double constant = vxg_job_real(job, "constant");
    if (type == VXG_F32)
        return suits_f32(constant);
    return how == WRAPS ? constant == floor(constant) : is_held(constant, type);
}

#define BINARY_FILTER(NAME, ...)                                                                   \
    const vxg_filter_type NAME##_filter = {.struct_size = sizeof(vxg_filter_type),                 \
                                           .name = #NAME,                                          \
                                           .inputs = 1,                                            \
                                           .optional_inputs = 1,                                   \
                                           .outputs = 1,                                           \
                                           .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,          \
                                           .parameters = CONSTANT,                                 \
                                           .generate_output_information = NAME##_formula,          \
                                           .state_size = sizeof(bool),                             \
                                           .example = "constant=3",                                \
                                           __VA_ARGS__}

static vxg_status add_formula(vxg_job *job)
{
    return combine(job, WRAPS, "a + b");
}

BINARY_FILTER(add, .help = "Adds in1, or a constant, to in0. Integers wrap.");

static vxg_status subtract_formula(vxg_job *job)
{
    return combine(job, WRAPS, "a - b");
}

BINARY_FILTER(subtract, .help = "Subtracts in1, or a constant, from in0. Integers wrap.");

static vxg_status multiply_formula(vxg_job *job)
{
    if (is_plain_factor(job, WRAPS))
        return combine(job, WRAPS, "a * b");
    return combine(job, WRAPS,
                   has_integers(job)
                       ? "constant == floor(constant) ? a * b : output(rint(a * constant))"
                       : SUITS_F32("constant") "? a * b : output(f64(a) * constant)");
}

BINARY_FILTER(multiply, .help = "Multiplies in0 by in1, or by a constant. Integers wrap.");

static vxg_status divide_formula(vxg_job *job)
{
    if (!vxg_job_count(job, "constant"))
        return combine(job, SATURATES,
                       has_integers(job) ? "b == 0 ? output_highest : quotient(a, b)"
                                         : "b == 0 ? output_highest : a / b");
    if (!vxg_job_is_pending(job, "constant") && vxg_job_real(job, "constant") == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "constant=0 is no divisor");
    if (is_plain_factor(job, SATURATES))
        return combine(job, SATURATES, has_integers(job) ? "quotient(a, b)" : "a / b");
    return combine(job, SATURATES,
                   has_integers(job)
                       ? "ratio = constant == floor(constant) ? a / constant : rint(a / constant);"
                         "b == constant ? quotient(a, b) : output(ratio)"
                       : SUITS_F32("constant") "? a / b : output(f64(a) / constant)");
}

BINARY_FILTER(divide, .help = "Divides in0 by in1, or by a constant. Where in1 is 0, the result is "
                              "the type's highest value.");

static vxg_status minimum_formula(vxg_job *job)
{
    return combine(job, SATURATES, "min(a, b)");
}

BINARY_FILTER(minimum, .help = "Takes the lesser of in0 and in1, or a constant.");

static vxg_status maximum_formula(vxg_job *job)
{
    return combine(job, SATURATES, "max(a, b)");
}

BINARY_FILTER(maximum, .help = "Takes the greater of in0 and in1, or a constant.");

static vxg_status squared_difference_formula(vxg_job *job)
{
#define EXACTLY "distance = u64(max(a, b)) - u64(min(a, b));"
#define IN_REALS "output(rint(square(a - constant)))"
    bool has_constant = vxg_job_count(job, "constant") > 0;
    if (is_wide_integer(vxg_job_input_info(job, 0)->type))
        return combine(job, SATURATES,
                       has_constant ? EXACTLY "b == constant ? " SQUARE_OF_DISTANCE " : " IN_REALS
                                    : EXACTLY SQUARE_OF_DISTANCE);
    return combine(job, SATURATES,
                   has_constant && has_integers(job) ? IN_REALS : "square(real(a) - real(b))");
}

BINARY_FILTER(squared_difference,
              .help = "Squares the difference of in0 and in1, or a constant. Integers saturate.");

static vxg_status combine_bits(vxg_job *job, const char *formula)
{
    if (vxg_job_count(job, "constant") && !vxg_job_is_pending(job, "constant")) {
        double constant = vxg_job_real(job, "constant");
        if (constant != floor(constant))
            return vxg_fail(VXG_ERROR_ARGUMENT, "constant=%.15g is not a whole number", constant);
    }
    return combine(job, WRAPS, formula);
}

static vxg_status and_formula(vxg_job *job)
{
    return combine_bits(job, "a & b");
}

BINARY_FILTER(and, .help = "Takes the bits that are set in both in0 and in1, or a constant.",
              .types = VXG_INTEGER_TYPES);

static vxg_status or_formula(vxg_job *job)
{
    return combine_bits(job, "a | b");
}

BINARY_FILTER(or, .help = "Takes the bits that are set in either in0 or in1, or a constant.",
              .types = VXG_INTEGER_TYPES);

static vxg_status xor_formula(vxg_job *job)
{
    return combine_bits(job, "xor(a, b)");
}

BINARY_FILTER(xor, .help = "Takes the bits in which in0 differs from in1, or a constant.",
              .types = VXG_INTEGER_TYPES);
