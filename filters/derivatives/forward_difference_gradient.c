/* RTK's gradient: (u(i + 1) - u(i)) / spacing, and 0 at an axis's last sample. */
#include "hooks.h"

const vxg_filter_type forward_difference_gradient_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "forward_difference_gradient",
    .help = "The gradient by forward differences, with one component for each axis.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(USE_IMAGE_SPACING),
    .generate_output_information = give_real_output,
    .expression = "per_axis(index == size - 1"
                  "    ? 0 : (a(1) - a(0)) * (use_image_spacing ? 1 / spacing : 1))",
};
