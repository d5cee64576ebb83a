/* Arithmetic on two images. Integers wrap, as in ITK. */
#include "family.h"

const vxg_filter_type subtract_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "subtract",
    .help = "Subtracts in1 from in0. Integers wrap.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .expression = "a - b",
};
