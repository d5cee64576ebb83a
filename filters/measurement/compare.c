/* How far in0 is from the reference in1, over all samples. Sums are in f64. A NaN in either image
 * makes every measurement NaN. */
#include "measurement/reduction.h"

#include "kernels/measurement/compare.cu.h"

#include <math.h>

#include "kernels/measurement/compare.h"
#include "measurement/summaries.h"

/* Holds the values of both images, where one type can. */
static vxg_type exact_type(vxg_type a, vxg_type b)
{
    if (!vxg_type_is_integer(a) || !vxg_type_is_integer(b) ||
        vxg_type_size(a) + vxg_type_size(b) <= 8)
        return VXG_F64;
    if (a != VXG_U64 && b != VXG_U64)
        return VXG_I64;
    return vxg_type_lowest(a) == 0 && vxg_type_lowest(b) == 0 ? VXG_U64 : VXG_F64;
}

static void load_distances(const reduction *self, int64_t first, int64_t count, double *distances,
                           double *reference)
{
    vxg_load(self->inputs[1], first, count, VXG_F64, reference);
    if (self->exact == VXG_F64) {
        vxg_load(self->inputs[0], first, count, VXG_F64, distances);
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            distances[i] = fabs(distances[i] - reference[i]);
        return;
    }
    uint64_t a[CHUNK], b[CHUNK], sign = self->exact == VXG_I64 ? UINT64_C(1) << 63 : 0;
    vxg_load(self->inputs[0], first, count, self->exact, a);
    vxg_load(self->inputs[1], first, count, self->exact, b);
    for (int64_t i = 0; i < count; i++)
        distances[i] = (double)((a[i] ^ sign) > (b[i] ^ sign) ? a[i] - b[i] : b[i] - a[i]);
}

VXG_VECTORIZED static void summarise(const reduction *self, int64_t first, int64_t end,
                                     void *result)
{
    double squares[LANES] = {0}, absolutes[LANES] = {0}, largest[LANES] = {0};
    double lowest[LANES], highest[LANES], distances[CHUNK], reference[CHUNK];
    for (int lane = 0; lane < LANES; lane++)
        highest[lane] = -(lowest[lane] = INFINITY);
    for (; first < end; first += CHUNK) {
        int64_t count = smaller(CHUNK, end - first);
        load_distances(self, first, count, distances, reference);
        for (; count % LANES != 0; count++) {
            distances[count] = 0;
            reference[count] = reference[0];
        }
        for (int64_t row = 0; row < count; row += LANES) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++) {
                double distance = distances[row + lane], value = reference[row + lane];
                squares[lane] += distance * distance;
                absolutes[lane] += distance;
                largest[lane] = distance > largest[lane] ? distance : largest[lane];
                lowest[lane] = value < lowest[lane] ? value : lowest[lane];
                highest[lane] = value > highest[lane] ? value : highest[lane];
            }
        }
    }
    summary all = no_summary();
    for (int lane = 0; lane < LANES; lane++)
        all = merge_summaries(all, (summary){squares[lane], absolutes[lane], largest[lane],
                                             lowest[lane], highest[lane]});
    *(summary *)result = all;
}

static reduction reduction_of(vxg_job *job)
{
    reduction made = {.summarise = summarise, .source = compare_cu};
    made.exact = exact_type(vxg_job_input_info(job, 0)->type, vxg_job_input_info(job, 1)->type);
    for (int input = 0; input < 2; input++)
        made.inputs[input] = vxg_job_input(job, input, VXG_ANY_TYPE);
    return made;
}

static vxg_status sum_up(vxg_job *job)
{
    reduction sums = reduction_of(job);
    return summarise_stretches(job, &sums);
}

static const vxg_filter_type partial_sums = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compare_sums",
    .help = "Sums over each stretch of samples.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_FUSES | VXG_REPEATABLE,
    .generate_output_information = describe,
    .generate_input_requested_region = request_summarised,
    .generate_data = sum_up,
    .gpu_generate_data = sum_up,
};

static vxg_status merge(vxg_job *job)
{
    return report_totals(job, sizeof(summary), report, compare_cu, vxg_job_measurements(job));
}

static const char *const MEASUREMENTS[] = {"rmse", "mean_absolute", "maximum_absolute", "psnr",
                                           NULL};

static const vxg_filter_type totals = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compare_totals",
    .help = "Merges the sums of the stretches.",
    .inputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters = REPORT_PARAMETERS,
    .measurements = MEASUREMENTS,
    .generate_data = merge,
    .gpu_generate_data = merge,
};

static vxg_status generate_output_information(vxg_job *job)
{
    long long first = vxg_job_input_info(job, 0)->components,
              second = vxg_job_input_info(job, 1)->components;
    if (first != second)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %lld components and in1 has %lld", first,
                        second);
    return VXG_OK;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *merger = add_reduction(job, &partial_sums, &totals);
    vxg_type reference = vxg_job_input_info(job, 1)->type;
    if (vxg_type_is_integer(reference))
        vxg_set_real(merger, "setting", vxg_type_highest(reference) - vxg_type_lowest(reference));
    return vxg_job_forward(job, "peak", merger, "setting");
}

const vxg_filter_type compare_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compare",
    .help = "Measures how far in0 is from the reference in1.",
    .inputs = 2,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS({"peak", VXG_REAL, VXG_OPTIONAL, .range = "(0, inf)",
                              .help = "The signal's range, for psnr. By default the range of in1's "
                                      "integer type, or of its values if they are floats."}),
    .measurements = MEASUREMENTS,
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .tolerance = 1e-12, /* the sums are added in another order */
};
