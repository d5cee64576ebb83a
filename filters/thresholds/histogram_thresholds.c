/* Thresholds that split a histogram by some criterion. The bins are ITK's: the whole type for 8-bit
 * pixels, and otherwise the range of the finite values. If no value counts, the threshold is NaN
 * and every voxel is outside. */
#include "measurement/bins.h"

#include "kernels/thresholds/criteria.cu.h"

#include <stdlib.h>

#include "kernels/thresholds/criteria.h"

static vxg_status split(vxg_job *job)
{
    enum { THREADS = 256, MOST_SHARED_BYTES = 40 << 10 };
    histogram counted = histogram_at(job, 0);
    splitting how = {
        (int32_t)vxg_job_integer(job, "criterion"), (int32_t)vxg_job_integer(job, "group"),
        (int32_t)vxg_job_integer(job, "pixels"), (int32_t)vxg_job_integer(job, "at_midpoint")};
    int64_t count = how.criterion == OTSU ? 1 : WORKING_ROWS * (counted.bins + 2);
    size_t bytes = (size_t)count * sizeof(double);
    bool is_shared = vxg_job_on_device(job) && bytes <= MOST_SHARED_BYTES;
    const vxg_view *scratch = is_shared ? NULL : vxg_job_scratch(job, VXG_F64, count);
    const vxg_view *results = vxg_job_measurements(job);
    double *rows = scratch ? scratch->write : NULL;
    if (vxg_job_status(job) != VXG_OK || !counted.edges)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job) && rows) {
        find_threshold(&counted, how, rows, results->write);
        return VXG_OK;
    }
    vxg_kernel *kernel = vxg_job_kernel(job, criteria_cu, "choose_split");
    vxg_define_type(kernel, "edge", VXG_F64);
    vxg_pass_struct(kernel, &counted, sizeof counted);
    vxg_pass_struct(kernel, &how, sizeof how);
    vxg_pass_struct(kernel, (const void *)&rows, sizeof rows);
    vxg_pass_view(kernel, results);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){THREADS}, is_shared ? bytes : 0);
}

static const vxg_filter_type histogram_split = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "histogram_split",
    .help = "Finds the threshold in a histogram.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        {"criterion", VXG_INTEGER, .initial = "0"}, {"group", VXG_INTEGER, .initial = "1"},
        {"at_midpoint", VXG_BOOLEAN, .initial = "0"}, {"pixels", VXG_INTEGER, .initial = "0"}),
    .measurements = (const char *const[]){"threshold", "has_failed", NULL},
    .generate_data = split,
    .gpu_generate_data = split,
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
    if (!vxg_job_is_pending(job, "has_failed") && vxg_job_real(job, "has_failed") != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "no smoothing leaves the histogram with two modes");
    return vxg_job_set_expression(job, vxg_job_inputs(job) > 1 ? SIDE "b != 0 ? side : output(0)"
                                                               : SIDE "side");
}

static const vxg_filter_type threshold_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "known_threshold",
    .help = "Marks the values up to a known threshold, where in1 is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS({"threshold", VXG_REAL, .initial = "0"},
                             {"has_failed", VXG_REAL, .initial = "0"}, INSIDE_VALUE, OUTSIDE_VALUE),
    .generate_output_information = choose_expression,
};

static vxg_status build(vxg_job *job, int criterion)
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
    vxg_filter *found = add_reader(job, &histogram_split, add_histogram(job, &values));
    if (criterion == OTSU)
        vxg_job_forward(job, "return_bin_midpoint", found, "at_midpoint");
    vxg_set_integer(found, "criterion", criterion);
    vxg_set_integer(found, "group", group);
    vxg_set_integer(found, "pixels", pixels_of(type));

    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &threshold_step, vxg_job_source(job, 0));
    if (has_mask && vxg_job_integer(job, "mask_output"))
        vxg_connect(step, 1, vxg_job_source(job, 1), 0);
    vxg_set_measured(step, "threshold", found, "threshold");
    if (criterion == INTERMODES)
        vxg_set_measured(step, "has_failed", found, "has_failed");
    vxg_job_forward(job, "inside_value", step, "inside_value");
    vxg_job_forward(job, "outside_value", step, "outside_value");
    return vxg_graft(job, 0, step, 0);
}

#define WITH_BINS(usual, most, note)                                                               \
    INSIDE_VALUE, OUTSIDE_VALUE,                                                                   \
        {"number_of_histogram_bins",        VXG_INTEGER, 0, usual, "[2, " most "]",                \
         .help = "The number of bins." note},                                                      \
        {"mask_output", VXG_BOOLEAN, .initial = "1", .help = "Gives 0 where the mask is 0."},      \
    {                                                                                              \
        "mask_value", VXG_INTEGER, VXG_OPTIONAL,                                                   \
            .help =                                                                                \
                "Only voxels where the mask has this value enter the histogram; by default any "   \
                "but 0. ITK's default is 255."                                                     \
    }
#define FINER_IN_ITK " ITK's C++ default is 256."
/* Some criteria take time in proportion to the square of that. */
#define USUAL_PARAMETERS PARAMETERS(WITH_BINS("256", "65536", ""))

#define THRESHOLD(NAME, criterion, words, ...)                                                     \
    static vxg_status build_##NAME(vxg_job *job)                                                   \
    {                                                                                              \
        return build(job, criterion);                                                              \
    }                                                                                              \
    const vxg_filter_type NAME##_threshold_filter = {                                              \
        .struct_size = sizeof(vxg_filter_type),                                                    \
        .name = #NAME "_threshold",                                                                \
        .help = "Marks the dark side of the threshold " words ". in1 is a mask.",                  \
        .inputs = 1,                                                                               \
        .optional_inputs = 1,                                                                      \
        .outputs = 1,                                                                              \
        .flags = VXG_MIXED_TYPES,                                                                  \
        .output_type = VXG_U8,                                                                     \
        .measurements = (const char *const[]){"threshold", NULL},                                  \
        .generate_pipeline = build_##NAME,                                                         \
        .parameters = __VA_ARGS__}

THRESHOLD(
    otsu, OTSU, "that best splits the histogram",
    PARAMETERS(
        WITH_BINS("128", MOST_BINS, FINER_IN_ITK),
        {"return_bin_midpoint", VXG_BOOLEAN, .initial = "0",
         .help = "Puts the threshold in the middle of its bin rather than at the upper edge."}));
THRESHOLD(huang, HUANG, "that leaves the least fuzziness",
          PARAMETERS(WITH_BINS("128", "65536", FINER_IN_ITK)));
THRESHOLD(intermodes, INTERMODES, "halfway between the histogram's two modes", USUAL_PARAMETERS);
THRESHOLD(iso_data, ISO_DATA, "halfway between the two classes' means", USUAL_PARAMETERS);
THRESHOLD(kittler_illingworth, KITTLER_ILLINGWORTH,
          "where Gaussians fitted to the two classes cross", USUAL_PARAMETERS);
THRESHOLD(li, LI, "of least cross entropy", USUAL_PARAMETERS);
THRESHOLD(maximum_entropy, MAXIMUM_ENTROPY, "that gives the two classes the most entropy",
          USUAL_PARAMETERS);
THRESHOLD(moments, MOMENTS, "that keeps the histogram's first three moments", USUAL_PARAMETERS);
THRESHOLD(renyi_entropy, RENYI_ENTROPY, "that three orders of entropy agree on", USUAL_PARAMETERS);
THRESHOLD(shanbhag, SHANBHAG, "that balances the two classes' fuzzy information", USUAL_PARAMETERS);
THRESHOLD(triangle, TRIANGLE, "at the foot of the histogram's peak", USUAL_PARAMETERS);
THRESHOLD(yen, YEN, "that gives the two classes the most entropic correlation", USUAL_PARAMETERS);
