/* Filters that change the pixel type, and those that keep values within its range. */
#include "pointwise/constants.h"
#include "pointwise/interval.h"

const vxg_filter_type cast_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "cast",
    .help = "Converts to another pixel type. Integers wrap; floats are truncated and saturate.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"output_pixel_type", VXG_PIXEL_TYPE, .initial = "f32",
                              .help = "The output's pixel type."}),
    .expression = "a",
};

static vxg_status choose_shift_scale(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->kind == VXG_KIND_COMPLEX)
        return vxg_job_set_expression(
            job, "z = (f64(a) + shift) * scale; x = clamp([z], output_lowest, output_highest);"
                 "complex(x[0], x[1])");
    bool is_single =
        vxg_job_input_info(job, 0)->type == VXG_F32 && vxg_job_output_info(job, 0)->type == VXG_F32;
    if (!is_single || (is_settled(job, "scale") && suits_f32(vxg_job_real(job, "scale"))))
        return vxg_job_set_expression(job,
                                      "clamp((a + shift) * scale, output_lowest, output_highest)");
    return vxg_job_set_expression(
        job, "x = " SUITS_F32("scale") "? (a + shift) * scale : output((f64(a) + shift) * scale);"
                                       "clamp(x, output_lowest, output_highest)");
}

const vxg_filter_type shift_scale_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "shift_scale",
    .help = "Computes (value + shift) * scale, saturated to the output's type and truncated.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .parameters = PARAMETERS({"shift", VXG_REAL, .initial = "0", .help = "Added first."},
                             {"scale", VXG_REAL, .initial = "1", .help = "Multiplies the sum."},
                             OUTPUT_PIXEL_TYPE),
    .generate_output_information = choose_shift_scale,
    .state_size = sizeof(bool),
    .example = "shift=-20 scale=1.5",
};

static vxg_status check_bounds(vxg_job *job)
{
    return check_interval(job, "lower_bound", "upper_bound");
}

const vxg_filter_type clamp_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "clamp",
    .help = "Limits values to two bounds and to the range of the output's type.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS({"lower_bound", VXG_REAL, 0, "-1.7976931348623157e308", ANY_NUMBER,
                              .help = "What lower values become."},
                             {"upper_bound", VXG_REAL, 0, "1.7976931348623157e308", ANY_NUMBER,
                              .help = "What higher values become."},
                             OUTPUT_PIXEL_TYPE),
    .generate_output_information = check_bounds,
    /* A float that equals the rounded upper bound of i64 or u64 lies just beyond it. */
    .expression = "lowest = clamp(output(lower_bound), output_lowest, output_highest);"
                  "highest = clamp(output(upper_bound), output_lowest, output_highest);"
                  "a < lowest ? lowest : a >= highest ? highest : output(a)",
    .example = "lower_bound=20 upper_bound=70",
};
