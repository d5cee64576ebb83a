/* As in ITK, nothing is cropped if the background is among what is kept. */
#include "pixel_values.h"

static vxg_status check_values(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "the labels in in0 must have one component");
    return check_fill_value(job, "background_value", vxg_job_input_info(job, 1)->type);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    bool is_negated = vxg_job_integer(job, "negated");
    vxg_filter *kept = vxg_add(inner, is_negated ? "not_equal" : "equal", vxg_job_source(job, 0));
    vxg_job_forward(job, "label", kept, "constant");
    vxg_filter *masked = vxg_add(inner, "mask", vxg_job_source(job, 1));
    vxg_connect(masked, 1, kept, 0);
    vxg_job_forward(job, "background_value", masked, "outside_value");
    if (!vxg_job_integer(job, "crop") || is_negated != (vxg_job_real(job, "label") == 0))
        return vxg_graft(job, 0, masked, 0);
    vxg_filter *cropped = vxg_add(inner, "crop_to_mask", masked);
    vxg_connect(cropped, 1, kept, 0);
    vxg_job_forward(job, "crop_border", cropped, "margin");
    return vxg_graft(job, 0, cropped, 0);
}

const vxg_filter_type label_map_mask_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_map_mask",
    .help = "Keeps the image in1 where in0 has one label.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS(
        {"label", VXG_REAL, 0, "1", ANY_NUMBER, .help = "The label to keep."},
        {"background_value", VXG_REAL, .initial = "0", .help = "What the other voxels become."},
        {"negated", VXG_BOOLEAN, .initial = "0", .help = "Keeps all but that label."},
        {"crop", VXG_BOOLEAN, .initial = "0",
         .help = "Crops to the box around what is kept, unless label 0 is."},
        {"crop_border", VXG_INTEGER, VXG_PER_AXIS, "0", "[0, 1e17]",
         .help = "Widens that box on each side, as far as the image reaches."}),
    .generate_output_information = check_values,
    .generate_pipeline = generate_pipeline,
    .example = "in1=@in0 label=0 negated=1 background_value=7",
};
