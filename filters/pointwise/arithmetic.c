/* Arithmetic on two images, or on an image and a constant. Integers wrap, as in ITK. A constant
 * keeps its value: with a fraction, an integer result is rounded to nearest. */
#include "pointwise/operands.h"

#include <stdio.h>

#define CONSTANT                                                                                   \
    PARAMETERS({"constant", VXG_REAL, VXG_OPTIONAL,                                                \
                .help = "Stands in for in1. With a fraction, integer results are rounded."})
#define PLAIN_CONSTANT                                                                             \
    {                                                                                              \
        "constant", VXG_REAL, VXG_OPTIONAL, .help = "Stands in for in1."                           \
    }

typedef enum overflow { WRAPS, SATURATES } overflow;

/* `formula` is about a and b. Without in1, b is the constant in the pixel type. */
static vxg_status combine(vxg_job *job, overflow how, const char *formula)
{
    vxg_status status = check_second_operand(job);
    if (status != VXG_OK)
        return status;
    if (vxg_job_inputs(job) > 1)
        return vxg_job_set_expression(job, formula);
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
    FILTER_OF_TWO(NAME, .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC, .parameters = CONSTANT,     \
                  __VA_ARGS__)
#define REAL_FILTER(NAME, ...)                                                                     \
    FILTER_OF_TWO(NAME, .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX, __VA_ARGS__)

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

static vxg_status check_whole(vxg_job *job)
{
    if (!vxg_job_count(job, "constant") || vxg_job_is_pending(job, "constant"))
        return VXG_OK;
    double constant = vxg_job_real(job, "constant");
    if (constant == floor(constant))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "constant=%.15g is not a whole number", constant);
}

static vxg_status check_divisor(vxg_job *job)
{
    if (!vxg_job_count(job, "constant") || vxg_job_is_pending(job, "constant") ||
        vxg_job_real(job, "constant") != 0)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "constant=0 is no divisor");
}

static vxg_status divide_formula(vxg_job *job)
{
    if (!vxg_job_count(job, "constant"))
        return combine(job, SATURATES,
                       has_integers(job) ? "b == 0 ? output_highest : quotient(a, b)"
                                         : "b == 0 ? output_highest : a / b");
    if (check_divisor(job) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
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

/* The same where b may be a real, and so is the constant itself. */
static vxg_status combine_reals(vxg_job *job, const char *formula)
{
    char text[256];
    snprintf(text, sizeof text, "%s%s", vxg_job_inputs(job) > 1 ? "" : "b = constant;", formula);
    vxg_status status = check_second_operand(job);
    return status == VXG_OK ? vxg_job_set_expression(job, text) : status;
}

static vxg_status divide_real_formula(vxg_job *job)
{
    return check_divisor(job) == VXG_OK ? combine_reals(job, "f64(a) / b") : VXG_ERROR_ARGUMENT;
}

REAL_FILTER(divide_real, .help = "Divides in0 by in1, or by a constant, and gives f64.",
            .parameters = PARAMETERS(PLAIN_CONSTANT), .output_type = VXG_F64);

static vxg_status divide_floor_formula(vxg_job *job)
{
    if (check_divisor(job) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    if (!is_wide_integer(vxg_job_input_info(job, 0)->type) || !is_plain_factor(job, SATURATES))
        return combine_reals(job, "floor(f64(a) / b)");
    return combine(job, SATURATES,
                   "q = quotient(a, b); below = q * b != a && (a < 0) != (b < 0) ? q - 1 : q;"
                   "b == 0 ? output(a * inf) : below");
}

REAL_FILTER(divide_floor,
            .help = "Divides in0 by in1, or by a constant, and rounds down. Integers saturate.",
            .parameters = PARAMETERS(PLAIN_CONSTANT));

static vxg_status modulus_formula(vxg_job *job)
{
    if (check_divisor(job) != VXG_OK || check_whole(job) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    if (!vxg_job_count(job, "constant"))
        return combine(job, SATURATES, "b == 0 ? output_highest : a % b");
    /* A GPU divides more slowly than it moves bytes. */
    if (is_plain_factor(job, SATURATES) && vxg_type_size(vxg_job_input_info(job, 0)->type) == 1)
        return combine(job, SATURATES,
                       "a - abs(b) * quotient(a * i32(ceil(65536 / abs(b))), 65536)");
    return combine(job, SATURATES,
                   is_plain_factor(job, SATURATES)
                       ? "a % b"
                       : "b == constant ? output(a % b) : abs(constant) > abs(real(a)) ? a"
                         "                              : output(a % constant)");
}

REAL_FILTER(modulus,
            .help = "Takes the remainder of in0 over in1, or a constant, with the sign of in0. "
                    "Where in1 is 0, the result is the type's highest value.",
            .parameters = PARAMETERS(PLAIN_CONSTANT), .types = VXG_INTEGER_TYPES);

/* Products are many times as quick as pow. Rounding keeps a whole power whole. */
static vxg_status pow_formula(vxg_job *job)
{
    bool is_known = vxg_job_count(job, "constant") && is_settled(job, "constant");
    double exponent = is_known ? vxg_job_real(job, "constant") : NAN;
    char text[64];
    snprintf(text, sizeof text, "x = real(a); %s(%s)", has_integers(job) ? "rint" : "",
             exponent == 2     ? "x * x"
             : exponent == 3   ? "x * x * x"
             : exponent == 0.5 ? "sqrt(x)"
                               : "pow(x, b)");
    return combine_reals(job, text);
}

BINARY_FILTER(pow, .help = "Raises in0 to the power of in1, or a constant. Integers saturate.",
              .tolerance = 1e-6);

static vxg_status atan2_formula(vxg_job *job)
{
    return combine_reals(job, "atan2(a, b)");
}

REAL_FILTER(atan2,
            .help = "Takes the angle of the point whose y is in0 and whose x is in1, or a "
                    "constant, in radians.",
            .parameters = PARAMETERS(PLAIN_CONSTANT), .tolerance = 1e-6);

static vxg_status weighted_add_formula(vxg_job *job)
{
    return combine_reals(job, "a * alpha + b * (1 - alpha)");
}

REAL_FILTER(weighted_add,
            .help = "Computes alpha * in0 + (1 - alpha) * in1. Integers are truncated.",
            .parameters = PARAMETERS({"alpha", VXG_REAL, .initial = "0.5",
                                      .help = "The weight of in0."},
                                     PLAIN_CONSTANT));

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

static vxg_status absolute_value_difference_formula(vxg_job *job)
{
    if (!has_integers(job))
        return combine_reals(job, "abs(a - b)");
    if (!is_plain_factor(job, SATURATES))
        return combine_reals(job, "rint(abs(a - b))");
    return combine(job, SATURATES,
                   vxg_type_size(vxg_job_input_info(job, 0)->type) < 4
                       ? "min(abs(a - b), output_highest)"
                       : EXACTLY "min(distance, u64(output_highest))");
}

BINARY_FILTER(absolute_value_difference,
              .help = "Takes the distance between in0 and in1, or a constant. Integers saturate.");

static vxg_status combine_bits(vxg_job *job, const char *formula)
{
    return check_whole(job) == VXG_OK ? combine(job, WRAPS, formula) : VXG_ERROR_ARGUMENT;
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
