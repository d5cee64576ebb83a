/* Counts the finite values in equal bins, as NumPy does. A bin includes its lower edge, and the
 * last one its upper edge too. */
#include "measurement/bins.h"

#include <string.h>

static vxg_status list_bins(vxg_job *job)
{
    histogram counted = histogram_at(job, 0);
    const vxg_view *lower = vxg_job_column(job, "lower", VXG_F64, counted.bins);
    const vxg_view *upper = vxg_job_column(job, "upper", VXG_F64, counted.bins);
    const vxg_view *count = vxg_job_column(job, "count", VXG_I64, counted.bins);
    if (!counted.edges || !lower || !upper || !count)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        memcpy(lower->write, counted.edges, vxg_info_bytes(lower->info));
        memcpy(upper->write, counted.edges + 1, vxg_info_bytes(upper->info));
        memcpy(count->write, counted.counts, vxg_info_bytes(count->info));
        return VXG_OK;
    }
    vxg_kernel *kernel = bins_kernel(job, "list_bins");
    vxg_pass_struct(kernel, &counted, sizeof counted);
    vxg_pass_view(kernel, lower);
    vxg_pass_view(kernel, upper);
    vxg_pass_view(kernel, count);
    return vxg_launch_over(kernel, counted.bins);
}

static const vxg_filter_type bin_table = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bin_table",
    .help = "Makes a table of edges and counts.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_MAKES_TABLE,
    .generate_data = list_bins,
    .gpu_generate_data = list_bins,
};

static double end_of_range(vxg_job *job, const char *name)
{
    return vxg_job_count(job, name) ? vxg_job_real(job, name) : NAN;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info *mask = vxg_job_input_info(job, 1);
    binned_input values = {.mask = mask ? 1 : -1,
                           .rule = EVEN_BINS,
                           .bins = vxg_job_integer(job, "bins"),
                           .minimum = end_of_range(job, "minimum"),
                           .maximum = end_of_range(job, "maximum")};
    if (values.minimum >= values.maximum)
        return vxg_fail(VXG_ERROR_ARGUMENT, "minimum=%.15g is not below maximum=%.15g",
                        values.minimum, values.maximum);
    add_reader(job, &bin_table, add_histogram(job, &values));
    return vxg_job_status(job);
}

const vxg_filter_type histogram_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "histogram",
    .help = "Counts the values in equal bins, where the mask in1, if there is one, is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_MIXED_TYPES | VXG_MAKES_TABLE,
    .parameters = PARAMETERS(
        {"bins", VXG_INTEGER, 0, "256", "[1, " MOST_BINS "]", .help = "The number of bins."},
        {"minimum", VXG_REAL, VXG_OPTIONAL, .range = "(-inf, inf)",
         .help = "The lower edge of the first bin; by default the lowest finite value."},
        {"maximum", VXG_REAL, VXG_OPTIONAL, .range = "(-inf, inf)",
         .help = "The upper edge of the last bin; by default the highest finite value."}),
    .generate_output_information = check_scalar_mask,
    .generate_pipeline = generate_pipeline,
};
