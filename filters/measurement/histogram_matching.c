/* Maps values piecewise linearly, so that landmarks of in0's histogram meet those of the reference
 * in1 (Nyul, Udupa and Zhang, 2000). Only finite values count. A NaN stays, and an integer result
 * is rounded to nearest. */
#include "hooks.h"
#include "measurement/bins.h"
#include "smoothing/weighted_sum.h"

enum {
    FIELDS = sizeof(segment) / sizeof(double),
    LOADED_AT_ONCE = 512,
    SAMPLES_IN_A_TASK = 1 << 16
};

/* ---- The segments between the landmarks ---- */

static vxg_status describe_segments(vxg_job *job)
{
    return describe_list(job, VXG_F64, FIELDS * (vxg_job_integer(job, "points") + 3));
}

static histogram matched_histogram(vxg_job *job, int which)
{
    int64_t pixels[2];
    vxg_job_integers(job, "pixels", 2, pixels);
    histogram made = histogram_at(job, 2 * which);
    made.is_whole = pixels[which] == INTEGER_PIXELS;
    return made;
}

static vxg_status join_on_host(vxg_job *job)
{
    histogram source = matched_histogram(job, 0), reference = matched_histogram(job, 1);
    const vxg_view *out = vxg_job_output(job, 0, VXG_F64);
    int64_t points = vxg_job_integer(job, "points");
    for (int64_t which = 0; source.edges && reference.edges && out && which < points + 3; which++)
        ((segment *)out->write)[which] = segment_at(&source, &reference, points, which);
    return vxg_job_status(job);
}

static vxg_status join_on_device(vxg_job *job)
{
    histogram source = matched_histogram(job, 0), reference = matched_histogram(job, 1);
    const vxg_view *out = vxg_job_output(job, 0, VXG_F64);
    int64_t points = vxg_job_integer(job, "points");
    vxg_kernel *kernel = bins_kernel(job, "join_landmarks");
    vxg_pass_struct(kernel, &source, sizeof source);
    vxg_pass_struct(kernel, &reference, sizeof reference);
    vxg_pass_integer(kernel, points);
    vxg_pass_view(kernel, out);
    return vxg_launch_over(kernel, points + 3);
}

static const vxg_filter_type matching_segments = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "matching_segments",
    .help = "Joins the landmarks of two histograms.",
    .inputs = 4,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS({"points", VXG_INTEGER, .initial = "1"},
                             {"pixels", VXG_INTEGER, VXG_LIST, .initial = "0"}),
    .generate_output_information = describe_segments,
    .generate_data = join_on_host,
    .gpu_generate_data = join_on_device,
};

/* ---- The mapping ---- */

typedef struct mapping {
    const vxg_view *in, *segments, *out;
} mapping;

static bool prepare(vxg_job *job, mapping *self)
{
    self->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self->segments = vxg_job_input(job, 1, VXG_F64);
    self->out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    return vxg_job_status(job) == VXG_OK;
}

VXG_VECTORIZED static void match(const segment *segments, int32_t segment_count, double *values,
                                 int64_t count)
{
    int32_t found[LOADED_AT_ONCE];
    for (int64_t i = 0; i < count; i++)
        found[i] = 1;
    for (int32_t left = segment_count - 1; left > 1; left -= left / 2) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            found[i] = narrowed(segments, found[i], left, values[i]);
    }
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        values[i] = on_segment(segments, found[i], values[i]);
}

static void map_samples(void *data, int64_t task, void *segments)
{
    const mapping *self = data;
    int32_t segment_count = (int32_t)(self->segments->samples / FIELDS);
    int64_t end = smaller((task + 1) * SAMPLES_IN_A_TASK, self->in->samples);
    double values[LOADED_AT_ONCE];
    vxg_load(self->segments, 0, self->segments->samples, VXG_F64, segments);
    for (int64_t first = task * SAMPLES_IN_A_TASK; first < end; first += LOADED_AT_ONCE) {
        int64_t count = smaller(LOADED_AT_ONCE, end - first);
        vxg_load(self->in, first, count, VXG_F64, values);
        match(segments, segment_count, values, count);
        finish_sums(VXG_F64, values, count, vxg_type_is_integer(self->out->type) ? ROUND : KEEP, 1);
        vxg_store(self->out, first, count, VXG_F64, values);
    }
}

static vxg_status map_on_host(vxg_job *job)
{
    mapping work;
    if (!prepare(job, &work))
        return vxg_job_status(job);
    return vxg_job_parallel(job, parts(work.in->samples, SAMPLES_IN_A_TASK),
                            vxg_info_bytes(work.segments->info), map_samples, &work);
}

static vxg_status map_on_device(vxg_job *job)
{
    enum { THREADS = 256, WIDTH = 8, ROUNDS = 4 };
    mapping work;
    if (!prepare(job, &work))
        return vxg_job_status(job);
    vxg_kernel *kernel = bins_kernel(job, "match");
    vxg_pass_input(kernel, work.in);
    vxg_pass_integer(kernel, work.in->samples);
    vxg_pass_input(kernel, work.segments);
    vxg_pass_integer(kernel, work.segments->samples / FIELDS);
    vxg_pass_integer(kernel, ROUNDS);
    vxg_pass_output(kernel, work.out);
    return vxg_launch(kernel,
                      (int64_t[3]){parts(work.in->samples, (int64_t)THREADS * WIDTH * ROUNDS)},
                      (int[3]){THREADS}, vxg_info_bytes(work.segments->info));
}

static const vxg_filter_type matching_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "histogram_matching",
    .help = "Maps values by the segments in in1.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES,
    .generate_input_requested_region = request_the_piece,
    .generate_data = map_on_host,
    .gpu_generate_data = map_on_device,
};

static histogram_steps histogram_of_input(vxg_job *job, int input)
{
    bool from_mean = vxg_job_integer(job, "threshold_at_mean_intensity");
    return add_histogram(
        job, &(binned_input){.input = input,
                             .mask = -1,
                             .rule = from_mean ? MATCHING_BINS_FROM_MEAN : MATCHING_BINS,
                             .bins = vxg_job_integer(job, "number_of_histogram_levels"),
                             .minimum = NAN,
                             .maximum = NAN});
}

static vxg_status generate_pipeline(vxg_job *job)
{
    histogram_steps source = histogram_of_input(job, 0), reference = histogram_of_input(job, 1);
    vxg_filter *segments = add_reader(job, &matching_segments, source);
    vxg_connect(segments, 2, reference.edges, 0);
    vxg_connect(segments, 3, reference.counts, 0);
    vxg_job_forward(job, "number_of_match_points", segments, "points");
    vxg_set_integers(segments, "pixels", 2,
                     (int64_t[]){pixels_of(vxg_job_input_info(job, 0)->type),
                                 pixels_of(vxg_job_input_info(job, 1)->type)});
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &matching_step, vxg_job_source(job, 0));
    vxg_connect(step, 1, segments, 0);
    return vxg_graft(job, 0, step, 0);
}

const vxg_filter_type histogram_matching_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "histogram_matching",
    .help = "Maps values so that their histogram resembles that of the reference in1.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        {"number_of_histogram_levels", VXG_INTEGER, 0, "256", "[1, " MOST_BINS "]",
         .help = "The number of bins."},
        {"number_of_match_points", VXG_INTEGER, 0, "1", "[0, 2000]",
         .help = "How many quantiles are made to meet."},
        {"threshold_at_mean_intensity", VXG_BOOLEAN, .initial = "1",
         .help =
             "Leaves values below the mean, such as a dark background, out of the histograms."}),
    .generate_pipeline = generate_pipeline,
    .tolerance = 1e-9, /* the mean is summed in another order */
};
