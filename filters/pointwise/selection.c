/* Filters that choose between two values for each voxel. */
#include "grid/geometry.h"
#include "pixel_values.h"

#include <inttypes.h>
#include <stdio.h>

static vxg_status check_mask(vxg_job *job, const char *fill_value)
{
    int64_t components = vxg_job_input_info(job, 1)->components;
    if (components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the mask in1 has %" PRId64 " components, and must have one", components);
    return check_fill_value(job, fill_value, vxg_job_input_info(job, 0)->type);
}

/* `keeps` compares the mask with its value, which is rounded as the voxels of a mask of f32 were.
 */
static vxg_status mask_where(vxg_job *job, const char *keeps)
{
    char text[64];
    snprintf(text, sizeof text, "b %s %s(masking_value) ? a : pixel(outside_value)", keeps,
             vxg_job_input_info(job, 1)->type == VXG_F32 ? "f32" : "");
    vxg_status status = check_mask(job, "outside_value");
    return status == VXG_OK ? vxg_job_set_expression(job, text) : status;
}

static vxg_status choose_masking(vxg_job *job)
{
    return mask_where(job, "!=");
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

static vxg_status choose_negated_masking(vxg_job *job)
{
    return mask_where(job, "==");
}

const vxg_filter_type mask_negated_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "mask_negated",
    .help = "Keeps in0 where the mask in1, of any pixel type, has a value.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(
        {"outside_value", VXG_REAL, .initial = "0", .help = "What the other voxels become."},
        {"masking_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "Marks the voxels to keep."}),
    .generate_output_information = choose_negated_masking,
    .example = "outside_value=7 in1=@mask , @in0 ! binary_threshold 50 name=mask",
};

static vxg_status choose_assignment(vxg_job *job)
{
    const vxg_info *first = vxg_job_input_info(job, 0), *assigned = vxg_job_input_info(job, 2);
    if (assigned && assigned->type != first->type)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has the pixel type %s and in2 has %s: cast one",
                        vxg_type_name(first->type), vxg_type_name(assigned->type));
    if (check_mask(job, "assign_constant") != VXG_OK || require_same_components(job, 2) != VXG_OK)
        return vxg_last_status();
    return vxg_job_set_expression(job, assigned ? "b != 0 ? c : a"
                                                : "b != 0 ? pixel(assign_constant) : a");
}

const vxg_filter_type masked_assign_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "masked_assign",
    .help = "Replaces in0 by in2, or by a constant, where the mask in1 is not 0.",
    .inputs = 2,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters =
        PARAMETERS({"assign_constant", VXG_REAL, .initial = "0", .help = "Stands in for in2."}),
    .generate_output_information = choose_assignment,
    .example = "assign_constant=7 in1=@mask , @in0 ! binary_threshold 50 name=mask",
};

static vxg_status check_two_values(vxg_job *job)
{
    vxg_status status = check_label(job, "foreground_value");
    return status == VXG_OK ? check_label(job, "background_value") : status;
}

const vxg_filter_type binary_not_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_not",
    .help = "Turns the foreground into background, and all else into foreground.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_INTEGER_TYPES,
    .parameters =
        PARAMETERS({"foreground_value", VXG_REAL, .initial = "1",
                    .help = "The object's value. ITK's C++ default is the type's highest."},
                   {"background_value", VXG_REAL, .initial = "0",
                    .help = "What the object becomes. ITK's C++ default is the type's lowest."}),
    .generate_output_information = check_two_values,
    .expression = "object = pixel(foreground_value);"
                  "a == object ? pixel(background_value) : object",
    .example = "foreground_value=50 background_value=3",
};

static vxg_status check_components(vxg_job *job)
{
    return require_same_components(job, 1);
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
