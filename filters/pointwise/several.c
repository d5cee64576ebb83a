/* Sums, maxima and lengths over several images of one type. */
#include "pointwise/operands.h"

#include <stdio.h>

/* `start` gives x its first value, and `step` joins it and the next input, v. */
static vxg_status fold(vxg_job *job, const char *start, const char *step)
{
    enum { LONGEST_STEP = 32 };
    char text[(VXG_MAX_INPUTS + 2) * LONGEST_STEP];
    size_t length = (size_t)snprintf(text, sizeof text, "x = %s;", start);
    for (int input = 1; input < vxg_job_inputs(job); input++) {
        if (!vxg_job_input_info(job, input))
            continue;
        if (check_components_beside(job, input) != VXG_OK)
            return VXG_ERROR_MISMATCH;
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "v = in%d; x = %s;", input, step);
    }
    snprintf(text + length, sizeof text - length, "x");
    return vxg_job_set_expression(job, text);
}

#define OF_IMAGES(NAME, hook, ...)                                                                 \
    const vxg_filter_type NAME##_filter = {.struct_size = sizeof(vxg_filter_type),                 \
                                           .name = #NAME,                                          \
                                           .outputs = 1,                                           \
                                           .generate_output_information = hook,                    \
                                           __VA_ARGS__}

static vxg_status add_all(vxg_job *job)
{
    return fold(job, "a", "x + v");
}

OF_IMAGES(ternary_add, add_all, .help = "Adds three images. Integers wrap.", .inputs = 3,
          .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC);

OF_IMAGES(nary_add, add_all, .help = "Adds all its inputs. Integers wrap.", .inputs = 1,
          .optional_inputs = VXG_MAX_INPUTS - 1, .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC);

static vxg_status take_largest(vxg_job *job)
{
    return fold(job, "max(a, pixel(-inf))", "max(v, x)");
}

OF_IMAGES(nary_maximum, take_largest,
          .help = "Takes the greatest of all its inputs. NaN is passed over.", .inputs = 1,
          .optional_inputs = VXG_MAX_INPUTS - 1, .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX);

/* The squares of integers cannot overflow in f64, and a whole length must stay whole. */
static vxg_status take_length(vxg_job *job)
{
    char text[64];
    snprintf(text, sizeof text, has_integers(job) ? "sqrt(sum(square(real(%s))))" : "norm(%s)",
             vxg_job_inputs(job) == 2 ? "[a, b]" : "[a, b, c]");
    return vxg_job_set_expression(job, text);
}

OF_IMAGES(binary_magnitude, take_length,
          .help = "Takes the root of the sum of two images' squares. Integers saturate.",
          .inputs = 2);

OF_IMAGES(ternary_magnitude, take_length,
          .help = "Takes the root of the sum of three images' squares. Integers saturate.",
          .inputs = 3);

OF_IMAGES(ternary_magnitude_squared, NULL,
          .help = "Adds the squares of three images. Integers wrap.", .inputs = 3,
          .expression = "a * a + b * b + c * c");
