/* The bins span the finite values, for 8-bit pixels too. NaN gets the lowest label. */
#include "thresholds/classes.h"

#define SEARCH_PARAMETERS                                                                          \
    PARAMETERS(                                                                                    \
        {"number_of_thresholds", VXG_INTEGER, 0, "1", "[1, 255]",                                  \
         .help = "One less than the classes."},                                                    \
        {"label_offset", VXG_INTEGER, 0, "0", "[0, 254]",                                          \
         .help = "The label of the darkest class."},                                               \
        {"number_of_histogram_bins", VXG_INTEGER, 0, "128", "[2, 65536]",                          \
         .help = "The number of bins."},                                                           \
        {"valley_emphasis", VXG_BOOLEAN, .initial = "0",                                           \
         .help = "Favours thresholds in bins with few voxels."},                                   \
        {"return_bin_midpoint", VXG_BOOLEAN, .initial = "0",                                       \
         .help = "Puts each threshold in the middle of its bin rather than at the upper edge."})

static vxg_status describe_search(vxg_job *job)
{
    return describe_boundaries(job, vxg_job_integer(job, "number_of_thresholds"));
}

static vxg_status search(vxg_job *job)
{
    otsu_search self = {histogram_at(job, 0),
                        (int32_t)vxg_job_integer(job, "number_of_thresholds"),
                        (int32_t)vxg_job_integer(job, "label_offset"),
                        (int32_t)vxg_job_integer(job, "return_bin_midpoint"),
                        (int32_t)vxg_job_integer(job, "valley_emphasis"),
                        NULL};
    const vxg_view *rows =
        vxg_job_scratch(job, VXG_F64, (self.thresholds + 3) * (self.of.bins + 2));
    const vxg_view *out = vxg_job_output(job, 0, VXG_F64);
    const vxg_view *listed = vxg_job_column(job, "thresholds", VXG_F64, self.thresholds);
    if (!self.of.edges || !rows || !out || !listed)
        return vxg_job_status(job);
    self.rows = rows->write;
    if (!vxg_job_on_device(job)) {
        find_otsu_boundaries(&self, out->write, listed->write);
        return VXG_OK;
    }
    return launch_search(classes_kernel(job, "search_otsu", VXG_F64), 128, &self, sizeof self, out,
                         listed);
}

static const vxg_filter_type otsu_boundaries = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "otsu_boundaries",
    .help = "Finds the thresholds in a histogram.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_MAKES_TABLE,
    .parameters = SEARCH_PARAMETERS,
    .generate_output_information = describe_search,
    .generate_data = search,
    .gpu_generate_data = search,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    int count = (int)vxg_job_integer(job, "number_of_thresholds"),
        offset = (int)vxg_job_integer(job, "label_offset");
    int bins = (int)vxg_job_integer(job, "number_of_histogram_bins");
    if (count >= bins)
        return vxg_fail(VXG_ERROR_ARGUMENT, "number_of_thresholds=%d needs more than %d bins",
                        count, bins);
    if (offset + count > UINT8_MAX)
        return vxg_fail(VXG_ERROR_ARGUMENT, "label_offset=%d puts the last label beyond 255",
                        offset);
    double choices = 1;
    for (int i = 1; i <= count; i++)
        choices *= (double)(bins - i) / i;
    if (vxg_job_integer(job, "valley_emphasis") && choices > 1e10)
        return vxg_fail(
            VXG_ERROR_UNSUPPORTED,
            "valley_emphasis may have to try %.1g choices: take fewer bins or thresholds", choices);

    binned_input values = {
        .mask = -1, .rule = OTSU_BINS, .bins = bins, .minimum = NAN, .maximum = NAN};
    vxg_filter *found = add_reader(job, &otsu_boundaries, add_histogram(job, &values));
    for (const vxg_parameter *each = otsu_boundaries.parameters; each->name; each++)
        vxg_job_forward(job, each->name, found, each->name);
    return graft_classes(job, found, count);
}

const vxg_filter_type otsu_multiple_thresholds_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "otsu_multiple_thresholds",
    .help =
        "Labels the classes between the thresholds that best split the histogram, and lists those.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_MAKES_TABLE,
    .output_type = VXG_U8,
    .parameters = SEARCH_PARAMETERS,
    .generate_pipeline = generate_pipeline,
    .example = "number_of_thresholds=3",
};
