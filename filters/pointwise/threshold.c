/* An interval wholly beyond the type's range holds nothing, rather than the end of that range. */
#include "pixel_values.h"
#include "pointwise/interval.h"

static vxg_status check_thresholds(vxg_job *job)
{
    return check_interval(job, "lower_threshold", "upper_threshold");
}

const vxg_filter_type binary_threshold_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_threshold",
    .help = "Marks the voxels between two thresholds, both included.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"lower_threshold", VXG_REAL, 0, "0", ANY_NUMBER,
         .help = "The lowest value inside. ITK's C++ default is the type's lowest."},
        {"upper_threshold", VXG_REAL, 0, "255", ANY_NUMBER,
         .help = "The highest value inside. ITK's C++ default is the type's highest."},
        {"inside_value", VXG_INTEGER, 0, "1", "[0, 255]",
         .help = "What voxels inside become. ITK's C++ default is 255."},
        {"outside_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the others become."}),
    .generate_output_information = check_thresholds,
    .expression = PIXEL_INTERVAL(
        "lower_threshold",
        "upper_threshold") "inside = is_reachable ? output(inside_value) : output(outside_value);"
                           "a >= low && a <= high ? inside : output(outside_value)",
    .example = "lower_threshold=20 upper_threshold=70",
};

static vxg_status check_outside_value(vxg_job *job)
{
    return check_fill_value(job, "outside_value", vxg_job_input_info(job, 0)->type);
}

const vxg_filter_type threshold_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "threshold",
    .help = "Keeps the values between two thresholds, both included, and replaces the others.",
    .inputs = 1,
    .outputs = 1,
    .parameters =
        PARAMETERS({"lower", VXG_REAL, 0, "0", ANY_NUMBER,
                    .help = "The lowest value kept. ITK's C++ default is the type's lowest."},
                   {"upper", VXG_REAL, 0, "1", ANY_NUMBER,
                    .help = "The highest value kept. ITK's C++ default is the type's highest."},
                   {"outside_value", VXG_REAL, .initial = "0", .help = "What the others become."}),
    .generate_output_information = check_outside_value,
    .expression = PIXEL_INTERVAL(
        "lower", "upper") "is_reachable && a >= low && a <= high ? a : pixel(outside_value)",
    .example = "lower=20 upper=70 outside_value=5",
};
