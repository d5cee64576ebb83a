/* Paints an element around each voxel of an object that touches another value, at a face, an edge
 * or a corner. The border of the image does not count as another value. */
#include "dilation.h"
#include "pixel_values.h"

#define OBJECT_VALUE                                                                               \
    {                                                                                              \
        "object_value", VXG_REAL, 0, "1", ANY_NUMBER, .help = "The value of the object."           \
    }
#define BACKGROUND_VALUE                                                                           \
    {                                                                                              \
        "background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "What is painted."               \
    }

static const vxg_filter_type find_object = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "find_object",
    .help = "Marks the voxels that have the object's value.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(OBJECT_VALUE),
    .expression = "a == pixel(object_value)",
};

static const vxg_filter_type paint_over = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "paint_over",
    .help = "Replaces the voxels under a mask by one value.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(BACKGROUND_VALUE),
    .expression = "b != 0 ? pixel(background_value) : a",
};

static vxg_status paint_around(vxg_job *job, const char *paint, bool needs_contour)
{
    if (check_label(job, "object_value") != VXG_OK || check_label(job, paint) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *centres = vxg_add_type(inner, &find_object, vxg_job_source(job, 0));
    vxg_job_forward(job, "object_value", centres, "object_value");
    if (needs_contour) {
        centres = vxg_add(inner, "binary_contour", centres);
        vxg_set_integer(centres, "fully_connected", true);
    }
    vxg_filter *reached = vxg_add(inner, "binary_dilate", centres);
    vxg_job_forward(job, "kernel_radius", reached, "kernel_radius");
    vxg_job_forward(job, "kernel_type", reached, "kernel_type");
    vxg_filter *painter = vxg_add_type(inner, &paint_over, vxg_job_source(job, 0));
    vxg_connect(painter, 1, reached, 0);
    vxg_job_forward(job, paint, painter, "background_value");
    return vxg_graft(job, 0, painter, 0);
}

/* With a ball, a box or a cross, the inner voxels reach nothing that the contour does not. */
static vxg_status dilate_object(vxg_job *job)
{
    bool needs_contour = vxg_job_integer(job, "kernel_type") >= ANNULUS;
    if (needs_contour || !vxg_type_is_integer(vxg_job_input_info(job, 0)->type))
        return paint_around(job, "object_value", needs_contour);
    if (check_label(job, "object_value") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    vxg_filter *grown = vxg_add(vxg_job_pipeline(job), "binary_dilate", vxg_job_source(job, 0));
    vxg_job_forward(job, "object_value", grown, "foreground_value");
    vxg_job_forward(job, "kernel_radius", grown, "kernel_radius");
    vxg_job_forward(job, "kernel_type", grown, "kernel_type");
    return vxg_graft(job, 0, grown, 0);
}

static vxg_status erode_object(vxg_job *job)
{
    return paint_around(job, "background_value", true);
}

const vxg_filter_type dilate_object_morphology_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "dilate_object_morphology",
    .help = "Grows an object by painting a structuring element around its contour.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, OBJECT_VALUE),
    .generate_pipeline = dilate_object,
    .example = "in0=@object , @in0 ! binary_threshold 97 name=object",
};

const vxg_filter_type erode_object_morphology_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "erode_object_morphology",
    .help = "Paints the background around an object's contour, over any value. That takes one more "
            "layer than binary_erode does.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, OBJECT_VALUE, BACKGROUND_VALUE),
    .generate_pipeline = erode_object,
    .example = "in0=@object , @in0 ! binary_threshold 0.5 name=object",
};
