/* Otsu's method, over ITK's bins: the whole type for 8-bit pixels, and otherwise the range of the
 * finite values. If no value counts, the threshold is NaN and every voxel is outside. */
#include "measurement/bins.h"

static const char *const MEASUREMENTS[] = {"threshold", NULL};

static vxg_status split_on_host(vxg_job *job)
{
    histogram counted = histogram_at(job, 0);
    const vxg_view *threshold = vxg_job_measurements(job);
    if (counted.edges && threshold)
        *(double *)threshold->write = otsu_threshold(
            &counted, (int32_t)vxg_job_integer(job, "group"), vxg_job_integer(job, "at_midpoint"),
            (int32_t)vxg_job_integer(job, "pixels"));
    return vxg_job_status(job);
}

static vxg_status split_on_device(vxg_job *job)
{
    histogram counted = histogram_at(job, 0);
    const vxg_view *threshold = vxg_job_measurements(job);
    vxg_kernel *kernel = bins_kernel(job, "choose_split");
    vxg_pass_struct(kernel, &counted, sizeof counted);
    vxg_pass_integer(kernel, vxg_job_integer(job, "group"));
    vxg_pass_integer(kernel, vxg_job_integer(job, "at_midpoint"));
    vxg_pass_integer(kernel, vxg_job_integer(job, "pixels"));
    vxg_pass_view(kernel, threshold);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){1}, 0);
}

static const vxg_filter_type otsu_split = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "otsu_split",
    .help = "Finds the threshold in a histogram.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS({"group", VXG_INTEGER, .initial = "1"},
                             {"at_midpoint", VXG_BOOLEAN, .initial = "0"},
                             {"pixels", VXG_INTEGER, .initial = "0"}),
    .measurements = MEASUREMENTS,
    .generate_data = split_on_host,
    .gpu_generate_data = split_on_device,
};

#define INSIDE_VALUE                                                                               \
    {                                                                                              \
        "inside_value", VXG_INTEGER, 0, "1", "[0, 255]",                                           \
            .help = "What values up to the threshold become. ITK's C++ default is 255."            \
    }
#define OUTSIDE_VALUE                                                                              \
    {                                                                                              \
        "outside_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the others become."        \
    }

#define SIDE                                                                                       \
    "inside = threshold == threshold ? output(inside_value) : output(outside_value);"              \
    "side = a <= pixel(threshold) ? inside : output(outside_value);"

static vxg_status choose_expression(vxg_job *job)
{
    return vxg_job_set_expression(job, vxg_job_inputs(job) > 1 ? SIDE "b != 0 ? side : output(0)"
                                                               : SIDE "side");
}

static const vxg_filter_type otsu_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "otsu_threshold",
    .help = "Marks the values up to a known threshold, where in1 is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS({"threshold", VXG_REAL, .initial = "0"}, INSIDE_VALUE, OUTSIDE_VALUE),
    .generate_output_information = choose_expression,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    bool has_mask = vxg_job_input_info(job, 1), is_byte = vxg_type_size(type) == 1;
    int64_t bins = vxg_job_integer(job, "number_of_histogram_bins");
    int64_t group = is_byte && 256 % bins == 0 ? 256 / bins : 1;
    binned_input values = {.mask = has_mask ? 1 : -1,
                           .has_mask_value = vxg_job_count(job, "mask_value") > 0,
                           .rule = OTSU_BINS,
                           .bins = bins * group,
                           .minimum = is_byte ? vxg_type_lowest(type) - 0.5 : NAN,
                           .maximum = is_byte ? vxg_type_highest(type) + 0.5 : NAN};
    vxg_filter *split = add_reader(job, &otsu_split, add_histogram(job, &values));
    vxg_job_forward(job, "return_bin_midpoint", split, "at_midpoint");
    vxg_set_integer(split, "group", group);
    vxg_set_integer(split, "pixels", pixels_of(type));

    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &otsu_step, vxg_job_source(job, 0));
    if (has_mask && vxg_job_integer(job, "mask_output"))
        vxg_connect(step, 1, vxg_job_source(job, 1), 0);
    vxg_set_measured(step, "threshold", split, "threshold");
    vxg_job_forward(job, "inside_value", step, "inside_value");
    vxg_job_forward(job, "outside_value", step, "outside_value");
    return vxg_graft(job, 0, step, 0);
}

const vxg_filter_type otsu_threshold_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "otsu_threshold",
    .help = "Marks the dark side of the threshold that best splits the histogram. in1 is a mask.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        INSIDE_VALUE, OUTSIDE_VALUE,
        {"number_of_histogram_bins", VXG_INTEGER, 0, "128", "[2, " MOST_BINS "]",
         .help = "The number of bins. ITK's C++ default is 256."},
        {"mask_output", VXG_BOOLEAN, .initial = "1", .help = "Gives 0 where the mask is 0."},
        {"mask_value", VXG_INTEGER, VXG_OPTIONAL,
         .help = "Only voxels where the mask has this value enter the histogram; by default any "
                 "but 0. ITK's default is 255."},
        {"return_bin_midpoint", VXG_BOOLEAN, .initial = "0",
         .help = "Puts the threshold in the middle of its bin rather than at the upper edge."}),
    .measurements = MEASUREMENTS,
    .generate_pipeline = generate_pipeline,
};
