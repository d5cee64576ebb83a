/* How far in0 is from the reference in1, over all samples. Sums are in f64, in an order that
 * depends on the image's size alone. A NaN in either image makes every measurement NaN. */
#include "family.h"

#include "kernels/compare.cu.h"

#include <math.h>

#define VXG_INLINE static inline
#include "kernels/compare.h"

enum { CHUNK = 512, LANES = 16, SHORTEST_STRETCH = 1 << 14, MOST_STRETCHES = 4096 };
enum { SUMS_IN_A_STRETCH = sizeof(differences) / sizeof(double) };

typedef struct comparison {
    const vxg_view *a, *b, *sums;
    vxg_type exact; /* holds the values of both images, where one type can */
    int64_t stretch, stretches;
    double peak;
} comparison;

static vxg_type exact_type(vxg_type a, vxg_type b)
{
    if (!vxg_type_is_integer(a) || !vxg_type_is_integer(b) ||
        vxg_type_size(a) + vxg_type_size(b) <= 8)
        return VXG_F64;
    if (a != VXG_U64 && b != VXG_U64)
        return VXG_I64;
    return vxg_type_lowest(a) == 0 && vxg_type_lowest(b) == 0 ? VXG_U64 : VXG_F64;
}

static bool prepare(vxg_job *job, comparison *self)
{
    self->a = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self->b = vxg_job_input(job, 1, VXG_ANY_TYPE);
    if (!self->a || !self->b)
        return false;
    vxg_type reference = self->b->type;
    self->exact = exact_type(self->a->type, reference);
    self->stretch =
        parts(parts(self->a->samples, MOST_STRETCHES), SHORTEST_STRETCH) * SHORTEST_STRETCH;
    self->stretches = parts(self->a->samples, self->stretch);
    self->sums = vxg_job_scratch(job, VXG_F64, self->stretches * SUMS_IN_A_STRETCH);
    self->peak = vxg_type_is_integer(reference)
                     ? vxg_type_highest(reference) - vxg_type_lowest(reference)
                     : 0;
    if (vxg_job_count(job, "peak"))
        self->peak = vxg_job_real(job, "peak");
    return self->sums != NULL;
}

static void load_distances(const comparison *self, int64_t first, int64_t count, double *distances,
                           double *reference)
{
    vxg_load(self->b, first, count, VXG_F64, reference);
    if (self->exact == VXG_F64) {
        vxg_load(self->a, first, count, VXG_F64, distances);
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            distances[i] = fabs(distances[i] - reference[i]);
        return;
    }
    uint64_t a[CHUNK], b[CHUNK], sign = self->exact == VXG_I64 ? UINT64_C(1) << 63 : 0;
    vxg_load(self->a, first, count, self->exact, a);
    vxg_load(self->b, first, count, self->exact, b);
    for (int64_t i = 0; i < count; i++)
        distances[i] = (double)((a[i] ^ sign) > (b[i] ^ sign) ? a[i] - b[i] : b[i] - a[i]);
}

/* Sums in a fixed number of lanes vectorise, and give the same bits on every processor. */
VXG_VECTORIZED static void sum_stretch(void *data, int64_t stretch, void *scratch)
{
    (void)scratch;
    const comparison *self = data;
    double squares[LANES] = {0}, absolutes[LANES] = {0}, largest[LANES] = {0};
    double lowest[LANES], highest[LANES], distances[CHUNK], reference[CHUNK];
    for (int lane = 0; lane < LANES; lane++)
        highest[lane] = -(lowest[lane] = INFINITY);
    int64_t end = smaller((stretch + 1) * self->stretch, self->a->samples);
    for (int64_t first = stretch * self->stretch; first < end; first += CHUNK) {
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
    differences all = no_differences();
    for (int lane = 0; lane < LANES; lane++)
        all = merge_differences(all, (differences){squares[lane], absolutes[lane], largest[lane],
                                                   lowest[lane], highest[lane]});
    ((differences *)self->sums->write)[stretch] = all;
}

static vxg_status generate_output_information(vxg_job *job)
{
    long long first = vxg_job_input_info(job, 0)->components,
              second = vxg_job_input_info(job, 1)->components;
    if (first != second)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %lld components and in1 has %lld", first,
                        second);
    return VXG_OK;
}

static vxg_status generate_data(vxg_job *job)
{
    comparison self;
    const vxg_view *measurements = vxg_job_measurements(job);
    if (!measurements || !prepare(job, &self) ||
        vxg_job_parallel(job, self.stretches, 0, sum_stretch, &self) != VXG_OK)
        return vxg_job_status(job);
    differences all = no_differences();
    for (int64_t stretch = 0; stretch < self.stretches; stretch++)
        all = merge_differences(all, ((const differences *)self.sums->read)[stretch]);
    report_differences(all, (double)self.a->samples, self.peak, measurements->write);
    return VXG_OK;
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    comparison self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    vxg_kernel *kernel = vxg_job_kernel(job, compare_cu, "sum_differences");
    vxg_define_type(kernel, "exact", self.exact);
    vxg_pass_input(kernel, self.a);
    vxg_pass_input(kernel, self.b);
    vxg_pass_integer(kernel, self.a->samples);
    vxg_pass_integer(kernel, self.stretch);
    vxg_pass_view(kernel, self.sums);
    vxg_launch(kernel, (int64_t[3]){self.stretches}, (int[3]){256}, 0);

    kernel = vxg_job_kernel(job, compare_cu, "report");
    vxg_define_type(kernel, "exact", VXG_F64);
    vxg_pass_view(kernel, self.sums);
    vxg_pass_integer(kernel, self.stretches);
    vxg_pass_real(kernel, (double)self.a->samples);
    vxg_pass_real(kernel, self.peak);
    vxg_pass_view(kernel, vxg_job_measurements(job));
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){1024}, 0);
}

const vxg_filter_type compare_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compare",
    .help = "Measures how far in0 is from the reference in1.",
    .inputs = 2,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_FUSES,
    .parameters = PARAMETERS({"peak", VXG_REAL, VXG_OPTIONAL, .range = "(0, inf)",
                              .help = "The signal's range, for psnr. By default the range of in1's "
                                      "integer type, or of its values if they are floats."}),
    .measurements =
        (const char *const[]){"rmse", "mean_absolute", "maximum_absolute", "psnr", NULL},
    .generate_output_information = generate_output_information,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .tolerance = 1e-12, /* the sums are added in another order */
};
