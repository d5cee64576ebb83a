/* RTK's divergence, the negative adjoint of forward_difference_gradient: the sum over the axes of
 * (g(i) - g(i - 1)) / spacing, with g read as 0 at an axis's last sample and before its first. */
#include "family.h"

#include <inttypes.h>

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *field = vxg_job_input_info(job, 0);
    if (field->components != field->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "in0 has %" PRId64 " components, and must have one for each of its %d axes",
                        field->components, field->dimension);
    if (field->type == VXG_F64)
        vxg_job_output_info(job, 0)->type = VXG_F64;
    return VXG_OK;
}

const vxg_filter_type backward_difference_divergence_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "backward_difference_divergence",
    .help = "The divergence by backward differences, of a field with one component for each axis.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(USE_IMAGE_SPACING),
    .generate_output_information = generate_output_information,
    .expression = "sum_axes(((index == size - 1 ? 0 : a(0)[axis]) - (index == 0 ? 0 : a(-1)[axis]))"
                  "    * (use_image_spacing ? 1 / spacing : 1))",
};
