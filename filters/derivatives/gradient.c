/* Central differences, with the edge voxel repeated beyond the border. */
#include "derivatives.h"

#define ALONG_THE_GRID "per_axis((a(1) - a(-1)) * (use_image_spacing ? 0.5 / spacing : 0.5))"

static vxg_status choose_expression(vxg_job *job)
{
    bool turns = vxg_job_integer(job, "use_image_direction");
    return vxg_job_set_expression(job, turns ? "to_physical(" ALONG_THE_GRID ")" : ALONG_THE_GRID);
}

const vxg_filter_type gradient_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gradient",
    .help = "The gradient by central differences, with one component for each axis.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(USE_IMAGE_SPACING, USE_IMAGE_DIRECTION),
    .generate_output_information = choose_expression,
};
