/* An image of one value, with the parameters of RTK's ConstantImageSource. */
#include "pixel_values.h"
#include "sources/source_grid.h"

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *info = set_source_grid(job);
    int dimension = info->dimension, given = vxg_job_count(job, "direction");
    info->components = vxg_job_integer(job, "components");
    vxg_job_reals(job, "origin", dimension, info->origin);
    if (check_fill_value(job, "constant", info->type) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    if (given == 0)
        return VXG_OK;
    if (given != dimension * dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "direction has %d value%s, and must have %d", given,
                        plural(given), dimension * dimension);
    double rows[VXG_AXES * VXG_AXES];
    vxg_job_reals(job, "direction", given, rows);
    bool is_zero = true;
    for (int i = 0; i < given; i++) {
        info->direction[i / dimension][i % dimension] = rows[i];
        is_zero &= rows[i] == 0;
    }
    return is_zero ? vxg_fail(VXG_ERROR_ARGUMENT, "direction is all 0") : VXG_OK;
}

const vxg_filter_type constant_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "constant",
    .help = "Makes an image in which every voxel has one value.",
    .outputs = 1,
    .parameters = PARAMETERS(
        {"constant", VXG_REAL, .initial = "0", .help = "The value, within the pixel type's range."},
        SOURCE_SIZE("64"), SOURCE_SPACING,
        {"origin", VXG_REAL, VXG_PER_AXIS, "0", "(-inf, inf)", .help = "The first voxel's centre."},
        {"direction", VXG_REAL, VXG_LIST | VXG_OPTIONAL, .range = "(-inf, inf)",
         .help = "The direction matrix, row by row; by default the identity."},
        SOURCE_DIMENSION,
        {"components", VXG_INTEGER, 0, "1", "[1, inf)", .help = "Values in each voxel."},
        SOURCE_PIXEL_TYPE),
    .generate_output_information = generate_output_information,
    .expression = "constant",
    .example = "constant=7 size=9,10,11",
};
