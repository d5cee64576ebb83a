/* The same voxels, elsewhere in space. Nothing is copied. */
#include "geometry.h"
#include "pixel_values.h"

#include <string.h>

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *reference = vxg_job_input_info(job, 1);
    vxg_info *out = vxg_job_output_info(job, 0);
    vxg_status status = require_same_dimension(job, 1);
    if (status == VXG_OK)
        status = set_component_kind(job, out->components);
    if (status == VXG_OK)
        status = set_output_geometry(job, reference ? reference : vxg_job_input_info(job, 0));
    if (status != VXG_OK || !vxg_job_integer(job, "center_image"))
        return status;
    double back[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        back[axis] = (double)(1 - out->size[axis]) / 2;
    memset(out->origin, 0, sizeof out->origin);
    move_origin(out, back);
    return VXG_OK;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    request_nothing(job, 1);
    return vxg_job_request_around(job, 0, NULL);
}

static vxg_status graft_input(vxg_job *job)
{
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

const vxg_filter_type change_information_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "change_information",
    .help =
        "Sets the kind of components, and the geometry, which may come from a reference at in1.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(OUTPUT_GEOMETRY,
                             {"center_image", VXG_BOOLEAN, 0, "0",
                              .help = "Moves the origin so that the image's centre lies at 0."},
                             COMPONENT_KIND),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = graft_input,
    .gpu_generate_data = graft_input,
    .example = "output_spacing=0.5,0.5,2 center_image=1",
};
