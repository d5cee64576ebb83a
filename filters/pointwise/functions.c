/* Functions of one image. Most give the input's type: integers are truncated and saturate. */
#include "pointwise/constants.h"

#define FUNCTION(NAME, ...)                                                                        \
    const vxg_filter_type NAME##_filter = {.struct_size = sizeof(vxg_filter_type),                 \
                                           .name = #NAME,                                          \
                                           .inputs = 1,                                            \
                                           .outputs = 1,                                           \
                                           __VA_ARGS__}
#define ALSO_COMPLEX .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC
#define ONLY_REAL .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX
/* The processors' elementary functions differ in the last bits. */
#define ELEMENTARY .tolerance = 1e-6

FUNCTION(abs, ALSO_COMPLEX, .expression = "abs(a)",
         .help = "Takes the absolute value, or modulus. The lowest value of a signed integer type "
                 "stays.");

FUNCTION(unary_minus, ALSO_COMPLEX, .expression = "-a",
         .help = "Changes the sign. The lowest value of an integer type stays.",
         .types = VXG_FLOAT_TYPES | VXG_BIT(VXG_I8) | VXG_BIT(VXG_I16) | VXG_BIT(VXG_I32) |
                  VXG_BIT(VXG_I64));

/* Adding a half first would round too, and take 0.49999997 to 1. */
FUNCTION(round, ONLY_REAL, .expression = "whole = floor(a); a - whole >= 0.5 ? whole + 1 : whole",
         .help = "Rounds to the nearest whole number, halves upward.", .types = VXG_FLOAT_TYPES);

FUNCTION(sqrt, ALSO_COMPLEX, .expression = "sqrt(a)", .help = "Takes the square root.");

static vxg_status choose_square(vxg_job *job)
{
    bool is_wide = is_wide_integer(vxg_job_input_info(job, 0)->type);
    return vxg_job_set_expression(job, is_wide ? "distance = u64(abs(a));" SQUARE_OF_DISTANCE
                                               : "square(real(a))");
}

FUNCTION(square, ALSO_COMPLEX, .generate_output_information = choose_square,
         .help = "Multiplies each value by itself. Integers saturate.");

FUNCTION(bounded_reciprocal, ONLY_REAL, .expression = "1 / (1 + f64(a))", .output_type = VXG_F64,
         .help = "Computes 1 / (1 + value).");

FUNCTION(exp, ALSO_COMPLEX, ELEMENTARY, .expression = "exp(a)",
         .help = "Raises e to the power of each value.");

FUNCTION(exp_negative, ALSO_COMPLEX, ELEMENTARY, .expression = "exp(-real(a))",
         .help = "Raises e to the power of minus each value.");

FUNCTION(edge_potential, ONLY_REAL, .expression = "exp(-sqrt(sum(square(f64(a)))))",
         .output_type = VXG_F64, .tolerance = 1e-14,
         .help = "Computes exp(-length) of each vector, such as a gradient.");

FUNCTION(log, ALSO_COMPLEX, ELEMENTARY, .expression = "log(a)",
         .help = "Takes the natural logarithm.");

/* Round-off must not truncate that of 1000 to 2. */
static vxg_status choose_log10(vxg_job *job)
{
    return vxg_job_set_expression(job, has_integers(job) ? "log10(a) * (1 + 4e-16)" : "log10(a)");
}

FUNCTION(log10, ONLY_REAL, ELEMENTARY, .generate_output_information = choose_log10,
         .help = "Takes the logarithm to the base 10.");

FUNCTION(sin, ONLY_REAL, ELEMENTARY, .expression = "sin(a)", .help = "Takes the sine, of radians.");

FUNCTION(cos, ONLY_REAL, ELEMENTARY, .expression = "cos(a)",
         .help = "Takes the cosine, of radians.");

FUNCTION(tan, ONLY_REAL, ELEMENTARY, .expression = "tan(a)",
         .help = "Takes the tangent, of radians.");

FUNCTION(asin, ONLY_REAL, ELEMENTARY, .expression = "asin(a)",
         .help = "Takes the inverse sine, in radians.");

FUNCTION(acos, ONLY_REAL, ELEMENTARY, .expression = "acos(a)",
         .help = "Takes the inverse cosine, in radians.");

FUNCTION(atan, ONLY_REAL, ELEMENTARY, .expression = "atan(a)",
         .help = "Takes the inverse tangent, in radians.");

FUNCTION(not, ALSO_COMPLEX, .expression = "!a", .types = VXG_INTEGER_TYPES,
         .help = "Gives 1 where the value is 0, and 0 elsewhere.");

FUNCTION(bitwise_not, ONLY_REAL, .expression = "xor(a, pixel(-1))", .types = VXG_INTEGER_TYPES,
         .help = "Turns each bit over.");
