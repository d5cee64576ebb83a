/* An image of one value, with the parameters of RTK's ConstantImageSource. */
#include "pixel_values.h"
#include "sources/source_grid.h"

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *info = vxg_job_output_info(job, 0);
    info->components = vxg_job_integer(job, "components");
    vxg_status status = place_source(job);
    return status == VXG_OK ? check_fill_value(job, "constant", info->type) : status;
}

const vxg_filter_type constant_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "constant",
    .help = "Makes an image in which every voxel has one value.",
    .outputs = 1,
    .parameters = PARAMETERS(
        {"constant", VXG_REAL, .initial = "0", .help = "The value, within the pixel type's range."},
        SOURCE_SIZE("64"), SOURCE_SPACING, SOURCE_PLACE, SOURCE_DIMENSION,
        {"components", VXG_INTEGER, 0, "1", "[1, inf)", .help = "Values in each voxel."},
        SOURCE_PIXEL_TYPE),
    .generate_output_information = generate_output_information,
    .expression = "constant",
    .example = "constant=7 size=9,10,11",
};
