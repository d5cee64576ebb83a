#include "measurement/bins.h"
#include "measurement/reduction.h"

#include "kernels/measurement/finite_range.cu.h"

#include "kernels/measurement/finite_range.h"
#include "measurement/summaries.h"

VXG_VECTORIZED static void summarise(const reduction *self, int64_t first, int64_t end,
                                     void *result)
{
    double counts[LANES] = {0}, sums[LANES] = {0}, lowest[LANES], highest[LANES];
    double values[CHUNK], kept[CHUNK];
    for (int lane = 0; lane < LANES; lane++)
        highest[lane] = -(lowest[lane] = INFINITY);
    for (; first < end; first += CHUNK) {
        int64_t count = smaller(CHUNK, end - first);
        vxg_load(self->inputs[0], first, count, VXG_F64, values);
        for (; count % LANES != 0; count++)
            values[count] = NAN;
            /* An infinity becomes NaN, which fails every comparison. The compiler vectorises the
             * two loops only if they are apart. */
#pragma omp simd
        for (int64_t i = 0; i < count; i++) {
            values[i] += values[i] * 0;
            kept[i] = isnan(values[i]) ? 0 : values[i];
        }
        for (int64_t row = 0; row < count; row += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) {
                double value = values[row + lane];
                counts[lane] += value == kept[row + lane] ? 1 : 0;
                sums[lane] += kept[row + lane];
                lowest[lane] = value < lowest[lane] ? value : lowest[lane];
                highest[lane] = value > highest[lane] ? value : highest[lane];
            }
        }
    }
    summary all = no_summary();
    for (int lane = 0; lane < LANES; lane++)
        all =
            merge_summaries(all, (summary){counts[lane], sums[lane], lowest[lane], highest[lane]});
    *(summary *)result = all;
}

static reduction reduction_of(vxg_job *job)
{
    return (reduction){{vxg_job_input(job, 0, VXG_ANY_TYPE)}, VXG_F64, summarise, finite_range_cu};
}

static vxg_status sum_up(vxg_job *job)
{
    reduction ranges = reduction_of(job);
    return summarise_stretches(job, &ranges);
}

static const vxg_filter_type partial_ranges = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "finite_ranges",
    .help = "Finds the range of the finite values in each stretch of samples.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_FUSES,
    .generate_output_information = describe,
    .generate_input_requested_region = request_summarised,
    .generate_data = sum_up,
    .gpu_generate_data = sum_up,
};

static vxg_status describe_range(vxg_job *job)
{
    return describe_list(job, VXG_F64, 3);
}

static vxg_status merge(vxg_job *job)
{
    return report_totals(job, sizeof(summary), report, finite_range_cu,
                         vxg_job_output(job, 0, VXG_F64));
}

static const vxg_filter_type whole_range = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "finite_range",
    .help = "Merges the ranges of the stretches.",
    .inputs = 1,
    .outputs = 1,
    .parameters = REPORT_PARAMETERS,
    .generate_output_information = describe_range,
    .generate_data = merge,
    .gpu_generate_data = merge,
};

vxg_filter *add_finite_range(vxg_job *job, vxg_filter *values)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    return vxg_add_type(inner, &whole_range, vxg_add_type(inner, &partial_ranges, values));
}
