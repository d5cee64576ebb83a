/* Central differences, with the edge voxel repeated beyond the border. */
#include "derivatives.h"

static vxg_status choose_expression(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    if (!vxg_job_integer(job, "use_image_direction"))
        return vxg_job_set_expression(job, CENTRAL_DIFFERENCES);
    phrase made = shear_statements(grid);
    phrase_add(&made, "g = " CENTRAL_DIFFERENCES "; %s", gradient_in_space(grid));
    return vxg_job_set_expression(job, made.text);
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
