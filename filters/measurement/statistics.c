/* Statistics over all samples, summed in f64. The extremes skip NaNs; the rest become NaN. */
#include "measurement/reduction.h"

#include "kernels/measurement/statistics.cu.h"

#include <math.h>

#include "kernels/measurement/statistics.h"
#include "measurement/summaries.h"

VXG_VECTORIZED static void summarise(const reduction *self, int64_t first, int64_t end,
                                     void *result)
{
    double sum[LANES] = {0}, deviations[LANES] = {0}, squares[LANES] = {0};
    double lowest[LANES], highest[LANES], values[CHUNK], pivot = 0;
    for (int lane = 0; lane < LANES; lane++)
        highest[lane] = -(lowest[lane] = INFINITY);
    vxg_load(self->inputs[0], first, 1, VXG_F64, &pivot);

    int64_t rows = (end - first) / LANES, rest = first + rows * LANES;
    for (; first < rest; first += CHUNK) {
        int64_t count = smaller(CHUNK, rest - first);
        vxg_load(self->inputs[0], first, count, VXG_F64, values);
        for (int64_t row = 0; row < count; row += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) {
                double value = values[row + lane], deviation = value - pivot;
                sum[lane] += value;
                deviations[lane] += deviation;
                squares[lane] += deviation * deviation;
                lowest[lane] = value < lowest[lane] ? value : lowest[lane];
                highest[lane] = value > highest[lane] ? value : highest[lane];
            }
        }
    }
    summary all = no_summary();
    for (int lane = 0; lane < LANES; lane++)
        all = merge_summaries(all, (summary){(double)rows, sum[lane], pivot, deviations[lane],
                                             squares[lane], lowest[lane], highest[lane]});
    vxg_load(self->inputs[0], rest, end - rest, VXG_F64, values);
    for (int64_t i = 0; i < end - rest; i++) {
        double value = values[i], deviation = value - pivot;
        all = merge_summaries(all, (summary){1, value, pivot, deviation, deviation * deviation,
                                             fmin(value, INFINITY), fmax(value, -INFINITY)});
    }
    *(summary *)result = all;
}

static reduction reduction_of(vxg_job *job)
{
    return (reduction){{vxg_job_input(job, 0, VXG_ANY_TYPE)}, VXG_F64, summarise, statistics_cu};
}

static vxg_status sum_up(vxg_job *job)
{
    reduction sums = reduction_of(job);
    return summarise_stretches(job, &sums);
}

static const vxg_filter_type partial_sums = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics_sums",
    .help = "Sums over each stretch of samples.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,
    .generate_output_information = describe,
    .generate_input_requested_region = request_summarised,
    .generate_data = sum_up,
    .gpu_generate_data = sum_up,
};

static vxg_status merge(vxg_job *job)
{
    return report_totals(job, sizeof(summary), report, statistics_cu, vxg_job_measurements(job));
}

static const char *const MEASUREMENTS[] = {"minimum",  "maximum", "mean", "sigma",
                                           "variance", "sum",     NULL};

static const vxg_filter_type totals = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics_totals",
    .help = "Merges the sums of the stretches.",
    .inputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters = REPORT_PARAMETERS,
    .measurements = MEASUREMENTS,
    .generate_data = merge,
    .gpu_generate_data = merge,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    add_reduction(job, &partial_sums, &totals);
    return vxg_job_status(job);
}

const vxg_filter_type statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics",
    .help = "Measures the extremes, mean, sample variance and sum of all values.",
    .inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .measurements = MEASUREMENTS,
    .generate_pipeline = generate_pipeline,
    .tolerance = 1e-12,
};
