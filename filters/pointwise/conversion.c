/* Filters that change the pixel type or the scale of values. */
#include "family.h"

const vxg_filter_type cast_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "cast",
    .help = "Converts to another pixel type. Integers wrap; floats are truncated and saturate.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"output_pixel_type", VXG_PIXEL_TYPE, .initial = "f32",
                              .help = "The output's pixel type."}),
    .expression = "a",
};

const vxg_filter_type shift_scale_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "shift_scale",
    .help = "Computes (value + shift) * scale, saturated to the output's type and truncated.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"shift", VXG_REAL, .initial = "0", .help = "Added first."},
                             {"scale", VXG_REAL, .initial = "1", .help = "Multiplies the sum."},
                             OUTPUT_PIXEL_TYPE),
    .expression = "clamp((a + shift) * scale, output_lowest, output_highest)",
};
