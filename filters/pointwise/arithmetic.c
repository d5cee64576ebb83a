/* Arithmetic on two images, or on an image and a constant. Integers wrap, as in ITK. */
#include "family.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define CONSTANT                                                                                   \
    PARAMETERS({"constant", VXG_REAL, VXG_OPTIONAL,                                                \
                .help = "Stands in for in1. It takes in0's pixel type, which may truncate it."})

/* Where the result wraps, so does the constant: adding -3 to an unsigned image subtracts 3. */
static const char WRAPPED[] = "constant < 0 ? pixel(i64(constant)) : pixel(u64(constant))";
static const char SATURATED[] = "pixel(constant)";

static bool has_integers(const vxg_job *job)
{
    return vxg_type_is_integer(vxg_job_input_info(job, 0)->type);
}

/* `formula` is about a and b. Without in1, b is the constant, and for integers `as_integer`. */
static vxg_status combine(vxg_job *job, const char *as_integer, const char *formula)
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
    char text[256];
    snprintf(text, sizeof text, "b = pixel(%s); %s", has_integers(job) ? as_integer : "constant",
             formula);
    return vxg_job_set_expression(job, text);
}

#define BINARY_FILTER(NAME, ...)                                                                   \
    const vxg_filter_type NAME##_filter = {.struct_size = sizeof(vxg_filter_type),                 \
                                           .name = #NAME,                                          \
                                           .inputs = 1,                                            \
                                           .optional_inputs = 1,                                   \
                                           .outputs = 1,                                           \
                                           .flags = VXG_VECTORS,                                   \
                                           .parameters = CONSTANT,                                 \
                                           .generate_output_information = NAME##_formula,          \
                                           .example = "constant=3",                                \
                                           __VA_ARGS__}

static vxg_status add_formula(vxg_job *job)
{
    return combine(job, WRAPPED, "a + b");
}

BINARY_FILTER(add, .help = "Adds in1, or a constant, to in0. Integers wrap.");

static vxg_status subtract_formula(vxg_job *job)
{
    return combine(job, WRAPPED, "a - b");
}

BINARY_FILTER(subtract, .help = "Subtracts in1, or a constant, from in0. Integers wrap.");

static vxg_status multiply_formula(vxg_job *job)
{
    return combine(job, WRAPPED, "a * b");
}

BINARY_FILTER(multiply, .help = "Multiplies in0 by in1, or by a constant. Integers wrap.");

static vxg_status check_divisor(vxg_job *job, vxg_type type)
{
    if (vxg_job_is_pending(job, "constant"))
        return VXG_OK;
    double constant = vxg_job_real(job, "constant");
    double held = vxg_type_is_integer(type) ? trunc(constant)
                  : type == VXG_F32         ? (float)constant
                                            : constant;
    bool fits = held >= vxg_type_lowest(type) && held <= vxg_type_highest(type);
    if (held == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "constant=%g is 0 in the pixel type %s", constant,
                        vxg_type_name(type));
    if (!fits && vxg_type_is_integer(type))
        return vxg_fail(VXG_ERROR_ARGUMENT, "constant=%g does not fit the pixel type %s", constant,
                        vxg_type_name(type));
    return VXG_OK;
}

/* ITK takes a float for 0 if it is within a tenth of the type's epsilon. */
static vxg_status divide_formula(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    bool has_constant = vxg_job_count(job, "constant") > 0;
    if (has_constant && check_divisor(job, type) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    if (vxg_type_is_integer(type))
        return combine(job, SATURATED, "b == 0 ? output_highest : quotient(a, b)");
    if (has_constant)
        return combine(job, SATURATED, "a / b");
    return combine(job, SATURATED,
                   type == VXG_F32 ? "abs(b) <= 0.1 * pow(2, -23) ? output_highest : a / b"
                                   : "abs(b) <= 0.1 * pow(2, -52) ? output_highest : a / b");
}

BINARY_FILTER(divide, .help = "Divides in0 by in1, or by a constant. Where in1 is 0, the result is "
                              "the type's highest value.");

static vxg_status minimum_formula(vxg_job *job)
{
    return combine(job, SATURATED, "min(a, b)");
}

BINARY_FILTER(minimum, .help = "Takes the lesser of in0 and in1, or a constant.");

static vxg_status maximum_formula(vxg_job *job)
{
    return combine(job, SATURATED, "max(a, b)");
}

BINARY_FILTER(maximum, .help = "Takes the greater of in0 and in1, or a constant.");

static vxg_status squared_difference_formula(vxg_job *job)
{
    return combine(job, SATURATED, "square(real(a) - real(b))");
}

BINARY_FILTER(squared_difference,
              .help = "Squares the difference of in0 and in1, or a constant. Integers saturate.");

static vxg_status and_formula(vxg_job *job)
{
    return combine(job, WRAPPED, "a & b");
}

BINARY_FILTER(and, .help = "Takes the bits that are set in both in0 and in1, or a constant.",
              .types = VXG_INTEGER_TYPES);

static vxg_status or_formula(vxg_job *job)
{
    return combine(job, WRAPPED, "a | b");
}

BINARY_FILTER(or, .help = "Takes the bits that are set in either in0 or in1, or a constant.",
              .types = VXG_INTEGER_TYPES);

static vxg_status xor_formula(vxg_job *job)
{
    return combine(job, WRAPPED, "xor(a, b)");
}

BINARY_FILTER(xor, .help = "Takes the bits in which in0 differs from in1, or a constant.",
              .types = VXG_INTEGER_TYPES);
