/* Statistics over all samples, summed in f64. The extremes skip NaNs; the rest become NaN. */
#include "measurement/reduction.h"

#include "kernels/statistics.cu.h"

#include <math.h>

#include "kernels/statistics.h"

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

static void report(const reduction *self, const void *summaries, int64_t count,
                   double *measurements)
{
    summary all = no_summary();
    for (int64_t stretch = 0; stretch < count; stretch++)
        all = merge_summaries(all, ((const summary *)summaries)[stretch]);
    report_summary(all, all.count, self->setting, measurements);
}

static reduction statistics_of(vxg_job *job)
{
    return (reduction){.inputs = {vxg_job_input(job, 0, VXG_ANY_TYPE)},
                       .exact = VXG_F64,
                       .summary_size = sizeof(summary),
                       .summarise = summarise,
                       .report = report,
                       .source = statistics_cu};
}

static vxg_status generate_data(vxg_job *job)
{
    reduction statistics = statistics_of(job);
    return reduce_on_host(job, &statistics);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    reduction statistics = statistics_of(job);
    return reduce_on_device(job, &statistics);
}

const vxg_filter_type statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics",
    .help = "Measures the extremes, mean, sample variance and sum of all values.",
    .inputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES,
    .measurements =
        (const char *const[]){"minimum", "maximum", "mean", "sigma", "variance", "sum", NULL},
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .tolerance = 1e-12,
};

/* Reading the image is the cost, so the other sums come free. */
static vxg_status use_statistics(vxg_job *job)
{
    vxg_add(vxg_job_pipeline(job), "statistics", vxg_job_source(job, 0));
    return vxg_job_status(job);
}

const vxg_filter_type minimum_maximum_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "minimum_maximum",
    .help = "Measures the lowest and the highest value.",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .measurements = (const char *const[]){"minimum", "maximum", NULL},
    .generate_pipeline = use_statistics,
};
