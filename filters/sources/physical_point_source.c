#include "sources/source_grid.h"

#include <voxgraft/body.h>

VXG_BODY(draw, (), {
    FOR_AXES (axis)
        OUT(0, axis, POINT(axis));
});

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_status status = place_source(job);
    vxg_job_output_info(job, 0)->components = vxg_job_output_info(job, 0)->dimension;
    return status;
}

const vxg_filter_type physical_point_source_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "physical_point_source",
    .help = "Makes a vector image of each voxel's place in space.",
    .outputs = 1,
    .parameters = PARAMETERS(SOURCE_GRID),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&draw, .real = VXG_F64),
    .example = "size=13,11,9 spacing=0.5",
};
