/* As in ITK, thresholds are held in the input's pixel type, so an integer one is truncated. */
#include "family.h"

static vxg_status check_interval(vxg_job *job)
{
    double lower = vxg_job_real(job, "lower_threshold"),
           upper = vxg_job_real(job, "upper_threshold");
    if (lower > upper)
        return vxg_fail(VXG_ERROR_ARGUMENT, "lower_threshold=%g is above upper_threshold=%g", lower,
                        upper);
    return VXG_OK;
}

const vxg_filter_type binary_threshold_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_threshold",
    .help = "Marks the voxels between two thresholds, both included.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"lower_threshold", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The lowest value inside."},
        {"upper_threshold", VXG_REAL, 0, "255", ANY_NUMBER, .help = "The highest value inside."},
        {"inside_value", VXG_INTEGER, 0, "1", "[0, 255]", .help = "What voxels inside become."},
        {"outside_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the others become."}),
    .generate_output_information = check_interval,
    /* An interval wholly beyond the type's range would otherwise saturate onto its end. */
    .expression =
        "is_reachable = lower_threshold <= pixel_highest && upper_threshold >= pixel_lowest;"
        "inside = is_reachable ? output(inside_value) : output(outside_value);"
        "a >= pixel(lower_threshold) && a <= pixel(upper_threshold)"
        "    ? inside : output(outside_value)",
};
