#include "labels/medians.h"

#include "measurement/bins.h"

#include <voxgraft/body.h>

#include "kernels/labels/medians.cu.h"
#include "kernels/labels/medians.h"

#include <stdlib.h>

/* ITK rounds a bin's width and its multiples to f32. So do we, unless that loses the width. */
VXG_SHARED_SOURCE(
    edges, VXG_INLINE double edge_of(double bin, double lower, double width, bool is_single) {
        return lower + (is_single ? (double)((float)bin * (float)width) : bin * width);
    });

typedef struct bin_scale {
    double lower, upper, width;
    bool is_single;
} bin_scale;

static bin_scale scale_of(vxg_job *job)
{
    double lower = vxg_job_real(job, "lower"), upper = vxg_job_real(job, "upper");
    double bins = vxg_job_real(job, "bins"), width = upper / bins - lower / bins;
    if (!(lower <= upper))
        return (bin_scale){NAN, NAN, NAN, false};
    float rounded = ((float)upper - (float)lower) / (float)bins;
    bool is_single = fabs(rounded / width - 1) < 1e-3;
    return (bin_scale){lower, upper, is_single ? rounded : width, is_single};
}

VXG_BODY(find_bin, (double bins, double lower, double width, double scale, bool is_single), {
    const double value = IN(0), guess = floor((value - lower) * scale);
    const double bin = guess - (value < edge_of(guess, lower, width, is_single)) +
                       (value >= edge_of(guess + 1, lower, width, is_single));
    OUT(0, bin < bins ? (bin > 0 ? bin : 0) : bins - 1);
});

static vxg_status measure_bins(vxg_job *job)
{
    bin_scale by = scale_of(job);
    vxg_job_set_value(job, "width", by.width);
    vxg_job_set_value(job, "scale", 1 / by.width);
    return vxg_job_set_value(job, "is_single", by.is_single);
}

static const vxg_filter_type bin_numbers = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bin_numbers",
    .help = "Gives each value's bin. The outer bins take all beyond them, and the last takes NaN.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U16,
    .parameters = PARAMETERS(BIN_PARAMETERS),
    .generate_output_information = measure_bins,
    .traversal = VXG_TRAVERSAL(&find_bin, .source = edges, .components = VXG_EACH_COMPONENT),
};

void connect_bins(vxg_job *job, vxg_filter *step, int64_t bins)
{
    vxg_type type = vxg_job_input_info(job, 1)->type;
    double lowest = vxg_type_lowest(type), highest = vxg_type_highest(type);
    vxg_filter *values = vxg_job_source(job, 1);
    vxg_filter *range =
        highest - lowest + 1 == (double)bins ? NULL : add_finite_totals(job, values);
    vxg_filter *both[] = {vxg_add_type(vxg_job_pipeline(job), &bin_numbers, values), step};
    for (int i = 0; i < 2; i++) {
        vxg_set_integer(both[i], "bins", bins);
        vxg_set_real(both[i], "lower", lowest - 0.5);
        vxg_set_real(both[i], "upper", highest + 0.5);
        if (range) {
            vxg_set_measured(both[i], "lower", range, "least");
            vxg_set_measured(both[i], "upper", range, "most");
        }
    }
    vxg_connect(step, 2, both[0], 0);
}

vxg_status add_median(vxg_job *job, const label_map *map, bool takes_upper)
{
    int64_t bins = vxg_job_integer(job, "bins");
    double *centres = malloc((size_t)bins * sizeof *centres);
    if (!centres)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the bins");
    bin_scale by = scale_of(job);
    for (int64_t bin = 0; bin < bins; bin++) {
        double low = edge_of((double)bin, by.lower, by.width, by.is_single);
        double high = edge_of((double)bin + 1, by.lower, by.width, by.is_single);
        centres[bin] = low / 2 + (bin + 1 < bins ? high : by.upper) / 2;
    }
    medians self = {*map, memory_in(vxg_job_input(job, 2, VXG_U16)), .takes_upper = takes_upper};
    self.centres = lend_words(job, bins, centres);
    free(centres);
    self.counts = borrow(job, map->pieces * 2 * DIGIT_VALUES, sizeof(uint64_t));
    self.selections = borrow(job, 2 * map->rows, sizeof(selection));
    self.median = add_column(job, map, "median", VXG_F64);
    while ((bins - 1) >> self.shift >= DIGIT_VALUES)
        self.shift += DIGIT_BITS;
    for (self.is_first = true; self.shift >= 0; self.shift -= DIGIT_BITS, self.is_first = false) {
        RUN_STEP(job, medians, count_digits, &self, map->pieces);
        merge_tallies(job, map, self.counts, (tally_layout){.sums = 2 * DIGIT_VALUES});
        RUN_STEP(job, medians, choose_digits, &self, map->rows);
    }
    return vxg_job_status(job);
}
