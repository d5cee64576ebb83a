/* Second differences, with the edge voxel repeated beyond the border. */
#include "hooks.h"

const vxg_filter_type laplacian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "laplacian",
    .help = "The sum of the second derivatives along the axes.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(USE_IMAGE_SPACING),
    .generate_output_information = give_real_output,
    .expression = "sum_axes(((a(1) - a(0)) + (a(-1) - a(0)))"
                  "    * (use_image_spacing ? 1 / square(spacing) : 1))",
};
