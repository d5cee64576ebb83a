/* Filters that put complex images together and take them apart. */
#include "transform.h"

static vxg_status give_real_of_complex(vxg_job *job)
{
    give_real_output(job);
    return require_complex(job);
}

#define PART(part, information, formula, text)                                                     \
    const vxg_filter_type complex_to_##part##_filter = {.struct_size = sizeof(vxg_filter_type),    \
                                                        .name = "complex_to_" #part,               \
                                                        .help = (text),                            \
                                                        .inputs = 1,                               \
                                                        .outputs = 1,                              \
                                                        .flags = VXG_VECTORS,                      \
                                                        .generate_output_information =             \
                                                            (information),                         \
                                                        .expression = (formula),                   \
                                                        .tolerance = 1e-6}

PART(real, require_complex, "a[0]", "The real part of a complex image.");
PART(imaginary, require_complex, "a[1]", "The imaginary part of a complex image.");
PART(modulus, give_real_of_complex, "norm(real(a))", "The magnitude of a complex image.");
PART(phase, give_real_of_complex, "atan2(a[1], a[0])",
     "The angle of a complex image, from -pi to pi.");

#define WHOLE(parts, formula, text)                                                                \
    const vxg_filter_type parts##_to_complex_filter = {.struct_size = sizeof(vxg_filter_type),     \
                                                       .name = #parts "_to_complex",               \
                                                       .help = (text),                             \
                                                       .inputs = 2,                                \
                                                       .outputs = 1,                               \
                                                       .flags = VXG_COMPLEX_ARITHMETIC,            \
                                                       .output_type = VXG_F32,                     \
                                                       .generate_output_information =              \
                                                           give_real_output,                       \
                                                       .expression = (formula),                    \
                                                       .tolerance = 1e-6}

WHOLE(real_and_imaginary, "complex(a, b)",
      "Makes a complex image of the real part in0 and the imaginary part in1.");
WHOLE(magnitude_and_phase, "complex(a * cos(b), a * sin(b))",
      "Makes a complex image of the magnitude in0 and the angle in1.");
