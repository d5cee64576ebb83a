/* Filters that choose between two values for each voxel. */
#include "pixel_values.h"

#include <inttypes.h>

static vxg_status choose_masking(vxg_job *job)
{
    int64_t components = vxg_job_input_info(job, 1)->components;
    if (components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the mask in1 has %" PRId64 " components, and must have one", components);
    if (check_fill_value(job, "outside_value", vxg_job_input_info(job, 0)->type) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    /* The value is rounded as the voxels of a mask of f32 were. */
    bool is_single = vxg_job_input_info(job, 1)->type == VXG_F32;
    return vxg_job_set_expression(job, is_single
                                           ? "b != f32(masking_value) ? a : pixel(outside_value)"
                                           : "b != masking_value ? a : pixel(outside_value)");
}

const vxg_filter_type mask_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "mask",
    .help = "Keeps in0 where the mask in1, of any pixel type, differs from a value.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(
        {"outside_value", VXG_REAL, .initial = "0", .help = "What the other voxels become."},
        {"masking_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "Marks the voxels to replace."}),
    .generate_output_information = choose_masking,
    .example = "outside_value=7 masking_value=50",
};

static vxg_status check_components(vxg_job *job)
{
    const vxg_info *first = vxg_job_input_info(job, 0), *second = vxg_job_input_info(job, 1);
    if (first->components != second->components)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components and in1 has %" PRId64,
                        first->components, second->components);
    return VXG_OK;
}

const vxg_filter_type checker_board_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "checker_board",
    .help = "Takes in0 and in1 in turns, like the squares of a checker board.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"checker_pattern", VXG_INTEGER, VXG_PER_AXIS, "4", "[1, inf)",
                              .help = "Squares along each axis. Voxels left over make more."}),
    .generate_output_information = check_components,
    /* Half a voxel keeps the product away from whole numbers, and so spares each a division. */
    .expression = "width = max(quotient(size, checker_pattern), 1);"
                  "pairs = sum(floor((f64(index) + 0.5) * (1 / width))) * 0.5;"
                  "pairs == floor(pairs) ? a : b",
};
