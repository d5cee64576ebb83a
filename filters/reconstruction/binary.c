/* A binary reconstruction keeps the connected components of a mask that hold a marker. One by
 * erosion does that to the background. Values other than the foreground's count as background, and
 * stay where they are. */
#include "labels/connectivity.h"
#include "morphology/dilation.h"
#include "morphology/foreground.h"
#include "pointwise/interval.h"
#include "reconstruction/relief.h"

#define BACKGROUND_VALUE                                                                           \
    {                                                                                              \
        "background_value", VXG_REAL, 0, "0", ANY_NUMBER,                                          \
            .help = "What voxels become that the object loses."                                    \
    }
#define OF_BACKGROUND                                                                              \
    {                                                                                              \
        "of_background", VXG_BOOLEAN, .initial = "0"                                               \
    }

static const vxg_filter_type side_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "side_mask",
    .help = "Marks the foreground or the background.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(FOREGROUND_VALUE, OF_BACKGROUND),
    .expression = "(a == pixel(foreground_value)) != of_background",
};

static const vxg_filter_type turn_unreached = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "turn_unreached",
    .help = "Gives the other side's value to the voxels of one side that a mask lacks.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(FOREGROUND_VALUE, BACKGROUND_VALUE, OF_BACKGROUND),
    .expression = "b != 0 ? a : of_background ? pixel(foreground_value)"
                  "       : a == pixel(foreground_value) ? pixel(background_value) : a",
};

static vxg_filter *add_on_side(vxg_job *job, const vxg_filter_type *type, vxg_filter *input,
                               bool of_background)
{
    vxg_filter *added = vxg_add_type(vxg_job_pipeline(job), type, input);
    vxg_job_forward(job, "foreground_value", added, "foreground_value");
    vxg_set_integer(added, "of_background", of_background);
    return added;
}

/* Without markers, the border takes their place. */
static vxg_filter *add_reached(vxg_job *job, vxg_filter *mask, vxg_filter *markers)
{
    vxg_filter *reached = vxg_add_type(vxg_job_pipeline(job), &reached_components, mask);
    vxg_job_forward(job, "fully_connected", reached, "fully_connected");
    if (markers)
        vxg_connect(reached, 1, markers, 0);
    else
        vxg_set_integer(reached, "from_border", 1);
    return reached;
}

static vxg_status reconstruct(vxg_job *job, vxg_filter *marker, vxg_filter *mask, bool erodes)
{
    ENSURE(check_label(job, "foreground_value"));
    ENSURE(erodes ? VXG_OK : check_label(job, "background_value"));
    vxg_filter *side = add_on_side(job, &side_mask, mask, erodes);
    vxg_filter *reached =
        add_reached(job, side, marker ? add_on_side(job, &side_mask, marker, erodes) : NULL);
    vxg_filter *result = add_on_side(job, &turn_unreached, mask, erodes);
    vxg_connect(result, 1, reached, 0);
    if (!erodes)
        vxg_job_forward(job, "background_value", result, "background_value");
    return vxg_graft(job, 0, result, 0);
}

static vxg_status binary_reconstruction_by_dilation(vxg_job *job)
{
    vxg_filter *marker = vxg_job_source(job, 0);
    return reconstruct(job, marker, vxg_job_source(job, 1), false);
}

static vxg_status binary_reconstruction_by_erosion(vxg_job *job)
{
    vxg_filter *marker = vxg_job_source(job, 0);
    return reconstruct(job, marker, vxg_job_source(job, 1), true);
}

static vxg_status binary_grind_peak(vxg_job *job)
{
    return reconstruct(job, NULL, vxg_job_source(job, 0), false);
}

static vxg_status from_element(vxg_job *job, bool closes)
{
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *marker =
        vxg_add(vxg_job_pipeline(job), closes ? "binary_dilate" : "binary_erode", input);
    vxg_job_forward(job, "kernel_radius", marker, "kernel_radius");
    vxg_job_forward(job, "kernel_type", marker, "kernel_type");
    vxg_job_forward(job, "foreground_value", marker, "foreground_value");
    vxg_set_integer(marker, "background_value", vxg_job_real(job, "foreground_value") == 0);
    return reconstruct(job, marker, input, closes);
}

static vxg_status binary_opening_by_reconstruction(vxg_job *job)
{
    return from_element(job, false);
}

static vxg_status binary_closing_by_reconstruction(vxg_job *job)
{
    return from_element(job, true);
}

#define BINARY(hook, count)                                                                        \
    .struct_size = sizeof(vxg_filter_type), .name = #hook, .inputs = (count), .outputs = 1,        \
    .types = VXG_INTEGER_TYPES, .generate_pipeline = (hook)
#define ON_A_MASK "in0=@mask , @in0 ! binary_threshold 45 name=mask"

const vxg_filter_type binary_reconstruction_by_dilation_filter = {
    BINARY(binary_reconstruction_by_dilation, 2),
    .help = "Keeps the objects of the mask in1 that meet an object of the marker in0.",
    .parameters = PARAMETERS(FULLY_CONNECTED, FOREGROUND_VALUE, BACKGROUND_VALUE),
    .example = "in0=@marker in1=@mask , @in0 ! binary_threshold 90 name=marker , "
               "@in0 ! binary_threshold 70 name=mask",
};

const vxg_filter_type binary_reconstruction_by_erosion_filter = {
    BINARY(binary_reconstruction_by_erosion, 2),
    .help = "Fills the gaps of the mask in1 that meet no gap of the marker in0.",
    .parameters = PARAMETERS(FULLY_CONNECTED, FOREGROUND_VALUE, BACKGROUND_VALUE),
    .example = "in0=@marker in1=@mask , @in0 ! binary_threshold 10 name=marker , "
               "@in0 ! binary_threshold 30 name=mask",
};

const vxg_filter_type binary_grind_peak_filter = {
    BINARY(binary_grind_peak, 1),
    .help = "Removes the objects that are not connected to the image's border.",
    .parameters = PARAMETERS(FULLY_CONNECTED, FOREGROUND_VALUE, BACKGROUND_VALUE),
    .example = ON_A_MASK,
};

const vxg_filter_type binary_opening_by_reconstruction_filter = {
    BINARY(binary_opening_by_reconstruction, 1),
    .help = "Removes the objects in which a structuring element fits nowhere.",
    .parameters =
        PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FULLY_CONNECTED, FOREGROUND_VALUE, BACKGROUND_VALUE),
    .example = "kernel_type=cross " ON_A_MASK,
};

const vxg_filter_type binary_closing_by_reconstruction_filter = {
    BINARY(binary_closing_by_reconstruction, 1),
    .help = "Fills the gaps in which a structuring element fits nowhere.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FULLY_CONNECTED, FOREGROUND_VALUE),
    .example = "kernel_type=cross " ON_A_MASK,
};

/* ---- Hysteresis ---- */

#define OUTPUT_VALUES                                                                              \
    {"inside_value", VXG_INTEGER, 0, "1", "[0, 255]", .help = "What those voxels become."},        \
    {                                                                                              \
        "outside_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the others become."        \
    }

static const vxg_filter_type paint_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "paint_mask",
    .help = "Gives a mask its two values.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(OUTPUT_VALUES),
    .expression = "a != 0 ? output(inside_value) : output(outside_value)",
};

static vxg_status check_thresholds(vxg_job *job)
{
    ENSURE(check_interval(job, "threshold2", "threshold3"));
    return check_interval(job, "threshold1", "threshold4");
}

static vxg_filter *add_interval(vxg_job *job, vxg_filter *input, const char *lower,
                                const char *upper)
{
    vxg_filter *mask = vxg_add(vxg_job_pipeline(job), "binary_threshold", input);
    vxg_job_forward(job, lower, mask, "lower_threshold");
    vxg_job_forward(job, upper, mask, "upper_threshold");
    return mask;
}

static vxg_status double_threshold(vxg_job *job)
{
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *wide = add_interval(job, input, "threshold1", "threshold4");
    vxg_filter *reached =
        add_reached(job, wide, add_interval(job, input, "threshold2", "threshold3"));
    vxg_filter *painted = vxg_add_type(vxg_job_pipeline(job), &paint_mask, reached);
    vxg_job_forward(job, "inside_value", painted, "inside_value");
    vxg_job_forward(job, "outside_value", painted, "outside_value");
    return vxg_graft(job, 0, painted, 0);
}

const vxg_filter_type double_threshold_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "double_threshold",
    .help = "Marks the voxels in a wide interval that are connected to one in a narrow interval.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"threshold1", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The wide interval's lowest value."},
        {"threshold2", VXG_REAL, 0, "1", ANY_NUMBER, .help = "The narrow one's lowest."},
        {"threshold3", VXG_REAL, 0, "254", ANY_NUMBER, .help = "The narrow one's highest."},
        {"threshold4", VXG_REAL, 0, "255", ANY_NUMBER, .help = "The wide one's highest."},
        OUTPUT_VALUES, FULLY_CONNECTED),
    .generate_output_information = check_thresholds,
    .generate_pipeline = double_threshold,
    .example = "threshold1=70 threshold2=90",
};
