/* Functions of one image. The result has the input's type: integers are truncated and saturate. */
#include "pointwise/constants.h"

const vxg_filter_type abs_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "abs",
    .help =
        "Takes the absolute value, or modulus. The lowest value of a signed integer type stays.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .expression = "abs(a)",
};

const vxg_filter_type sqrt_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "sqrt",
    .help = "Takes the square root.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .expression = "sqrt(a)",
};

static vxg_status choose_square(vxg_job *job)
{
    bool is_wide = is_wide_integer(vxg_job_input_info(job, 0)->type);
    return vxg_job_set_expression(job, is_wide ? "distance = u64(abs(a));" SQUARE_OF_DISTANCE
                                               : "square(real(a))");
}

const vxg_filter_type square_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "square",
    .help = "Multiplies each value by itself. Integers saturate.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .generate_output_information = choose_square,
};

const vxg_filter_type exp_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "exp",
    .help = "Raises e to the power of each value.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .expression = "exp(a)",
    .tolerance = 1e-6,
};

const vxg_filter_type log_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "log",
    .help = "Takes the natural logarithm.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .expression = "log(a)",
    .tolerance = 1e-6,
};

const vxg_filter_type not_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "not",
    .help = "Gives 1 where the value is 0, and 0 elsewhere.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .types = VXG_INTEGER_TYPES,
    .expression = "!a",
};
