#include "labels/medians.h"

#include "measurement/bins.h"

#include <voxgraft/body.h>

#include "kernels/labels/medians.cu.h"
#include "kernels/labels/medians.h"

#include <stdlib.h>

/* ITK rounds a bin's width and its multiples to f32. So do we, unless that loses the width.
 * One of the two widths is 0. */
VXG_SHARED_SOURCE(
    bin_edges, typedef struct bin_scale { double lower, width, single_width; } bin_scale;

    VXG_INLINE bin_scale scale_of(double lower, double upper, double bins) {
        const double width = upper / bins - lower / bins;
        const double rounded = ((float)upper - (float)lower) / (float)bins;
        const bool is_kept = fabs(rounded - width) < 1e-3 * width;
        const bin_scale made = {lower, is_kept ? 0 : width, is_kept ? rounded : 0};
        return made;
    }

    VXG_INLINE double edge_of(bin_scale by, double bin) {
        return by.lower + ((double)((float)bin * (float)by.single_width) + bin * by.width);
    });

/* The outer bins take all that lies beyond them, and the last one NaN. */
VXG_BODY(find_bin, (double bins, double lower, double upper), {
    const bin_scale by = scale_of(lower, upper, bins);
    const double value = IN(0), guess = floor((value - lower) * (1 / (by.width + by.single_width)));
    const double bin = guess - (value < edge_of(by, guess)) + (value >= edge_of(by, guess + 1));
    OUT(0, bin < bins ? (bin > 0 ? bin : 0) : bins - 1);
});

/* With a bin for each value of the type, each lies in the middle of its own. */
static bool find_type_range(vxg_job *job, int64_t bins, double range[2])
{
    vxg_type type = vxg_job_input_info(job, 1)->type;
    range[0] = vxg_type_lowest(type) - 0.5;
    range[1] = vxg_type_highest(type) + 0.5;
    return range[1] - range[0] == (double)bins;
}

/* The range reaches the step as an image. As a parameter, it would split the update in two. */
void connect_bins(vxg_job *job, vxg_filter *step, int64_t bins)
{
    double range[2];
    vxg_filter *values = vxg_job_source(job, 1);
    vxg_filter *totals = find_type_range(job, bins, range) ? NULL : add_finite_totals(job, values);
    vxg_filter *numbers =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&find_bin, .source = bin_edges, .output_type = VXG_U16,
                                       .components = VXG_EACH_COMPONENT),
                         values);
    vxg_set_integer(numbers, "bins", bins);
    vxg_set_integer(step, "bins", bins);
    vxg_connect(step, 2, numbers, 0);
    if (totals) {
        vxg_set_measured(numbers, "lower", totals, "least");
        vxg_set_measured(numbers, "upper", totals, "most");
        vxg_connect(step, 3, list_finite_range(job, totals), 0);
    } else {
        vxg_set_real(numbers, "lower", range[0]);
        vxg_set_real(numbers, "upper", range[1]);
    }
}

vxg_status add_median(vxg_job *job, const label_map *map, bool takes_upper)
{
    int64_t bins = vxg_job_integer(job, "bins");
    double *centres = malloc((size_t)bins * sizeof *centres);
    if (!centres)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the bins");
    double range[2];
    if (!find_type_range(job, bins, range))
        vxg_job_read_back(job, vxg_job_input(job, 3, VXG_F64), 0, 2, range);
    bin_scale by = scale_of(range[0], range[1], (double)bins);
    for (int64_t bin = 0; bin < bins; bin++) {
        double low = edge_of(by, (double)bin);
        double high = edge_of(by, (double)bin + 1);
        centres[bin] = low / 2 + (bin + 1 < bins ? high : range[1]) / 2;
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
