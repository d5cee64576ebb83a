/* A hole is a component of the other values that does not reach the image's border. An axis of one
 * voxel has no border, so a volume of one slice is filled as a picture is. */
#include "labels/connectivity.h"

#include "morphology/foreground.h"

static const vxg_filter_type background_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "background_mask",
    .help = "Marks the voxels that lack the foreground value.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(FOREGROUND_VALUE),
    .expression = "a != pixel(foreground_value)",
};

static const vxg_filter_type fill_inside = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fill_inside",
    .help = "Keeps the voxels under a mask of the outside, and makes the others foreground.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(FOREGROUND_VALUE),
    .expression = "b != 0 ? a : pixel(foreground_value)",
};

static vxg_status check_foreground(vxg_job *job)
{
    return check_label(job, "foreground_value");
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *background = vxg_add_type(inner, &background_mask, input);
    vxg_job_forward(job, "foreground_value", background, "foreground_value");
    vxg_filter *outside = vxg_add_type(inner, &reached_components, background);
    vxg_job_forward(job, "fully_connected", outside, "fully_connected");
    vxg_set_integer(outside, "from_border", 1);
    vxg_filter *filled = vxg_add_type(inner, &fill_inside, input);
    vxg_job_forward(job, "foreground_value", filled, "foreground_value");
    vxg_connect(filled, 1, outside, 0);
    return vxg_graft(job, 0, filled, 0);
}

const vxg_filter_type binary_fillhole_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_fillhole",
    .help = "Fills the background that is not connected to the image's border.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(FULLY_CONNECTED, FOREGROUND_VALUE),
    .generate_output_information = check_foreground,
    .generate_pipeline = generate_pipeline,
    .example = "in0=@mask , @in0 ! binary_threshold 30 name=mask",
};
