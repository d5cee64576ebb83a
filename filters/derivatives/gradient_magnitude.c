/* Central differences, with the edge voxel repeated beyond the border. */
#include "family.h"

const vxg_filter_type gradient_magnitude_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gradient_magnitude",
    .help = "The length of the gradient, by central differences.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(USE_IMAGE_SPACING),
    .expression =
        "sqrt(sum_axes(square((a(1) - a(-1)) * (use_image_spacing ? 0.5 / spacing : 0.5))))",
};
