/* Second differences, with the edge voxel repeated beyond the border. */
#include "hooks.h"
#include "shear.h"

static vxg_status choose_expression(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    give_real_output(job);
    if (is_sheared(grid) && vxg_job_integer(job, "use_image_spacing"))
        return vxg_job_set_expression(job, sheared_laplacian(grid).text);
    return vxg_job_set_expression(job, "sum_axes(((a(1) - a(0)) + (a(-1) - a(0)))"
                                       "    * (use_image_spacing ? 1 / square(spacing) : 1))");
}

const vxg_filter_type laplacian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "laplacian",
    .help = "The sum of the second derivatives along the axes.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(USE_IMAGE_SPACING),
    .generate_output_information = choose_expression,
};
