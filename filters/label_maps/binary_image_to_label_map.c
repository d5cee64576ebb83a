/* As in ITK, the labels count from 0 in the order of memory, and skip the background's value. */
#include "labels/capacity.h"
#include "labels/connectivity.h"
#include "pixel_values.h"

static const vxg_filter_type skip_background = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "skip_background",
    .help = "Gives 0 another value, and moves the labels up to that one down.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"value", VXG_INTEGER, .initial = "0"}),
    .expression = "a == 0 ? pixel(value) : a <= value ? pixel(a - 1) : a",
};

static vxg_status generate_pipeline(vxg_job *job)
{
    if (check_label(job, "input_foreground_value") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *mask = vxg_add(inner, "equal", vxg_job_source(job, 0));
    vxg_job_forward(job, "input_foreground_value", mask, "constant");
    vxg_filter *labels = vxg_add_type(inner, &numbered_objects, mask);
    vxg_job_forward(job, "fully_connected", labels, "fully_connected");
    if (vxg_job_integer(job, "output_background_value") == 0)
        return graft_labels(job, labels, "number_of_objects",
                            (double)parts(vxg_info_samples(vxg_job_input_info(job, 0)), 2));
    vxg_filter *moved = vxg_add_type(inner, &skip_background, labels);
    vxg_job_forward(job, "output_background_value", moved, "value");
    return vxg_graft(job, 0, moved, 0);
}

const vxg_filter_type binary_image_to_label_map_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_image_to_label_map",
    .help = "Numbers the connected groups of the voxels that have one value.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_INTEGER_TYPES,
    .output_type = VXG_U32,
    .parameters = PARAMETERS(
        FULLY_CONNECTED,
        {"input_foreground_value", VXG_REAL, .initial = "1",
         .help = "The objects' value. ITK's C++ default is the type's highest."},
        {"output_background_value", VXG_INTEGER, 0, "0", "[0, 4294967295]",
         .help = "What the other voxels become. The labels count from 0, and skip this."}),
    .measurements = (const char *const[]){"number_of_objects", NULL},
    .generate_pipeline = generate_pipeline,
    .example = "input_foreground_value=50",
};
