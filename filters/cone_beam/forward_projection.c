/* Line integrals by Joseph's method: a bilinear sample in each plane of voxels across a ray's main
 * axis. The volume ends at its outer voxels' centres, and a ray at the source and the pixel. */
#include "cone_beam/joseph.h"
#include "cone_beam/rays.h"

static vxg_status generate_output_information(vxg_job *job)
{
    return choose_stack_grid(job, 1);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_input_info(job, 1) ? vxg_job_request_around(job, 1, NULL) : VXG_OK;
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *volume = vxg_job_input(job, 0, VXG_ANY_TYPE);
    return joseph_project_on_host(job, output_or_addend(job, 1), volume,
                                  vxg_job_input_info(job, 1));
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_view *volume = vxg_job_input(job, 0, VXG_ANY_TYPE);
    return joseph_project_on_device(job, output_or_addend(job, 1), volume,
                                    vxg_job_input_info(job, 1));
}

const vxg_filter_type forward_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "forward_projection",
    .help = "Projects a volume by Joseph's method, adding to the stack in1 if that is connected.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .dimensions = VXG_BIT(3),
    .parameters = PARAMETERS(GEOMETRY, OUTPUT_GRID),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .example = "geometry=orbit:views=7,sid=100,sdd=150 size=19,35 spacing=1.1\n"
               "geometry=orbit:views=9,sdd=0,out_angle=50",
    .tolerance = 1e-4,
};
