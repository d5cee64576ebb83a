#include "measurement/bins.h"

#include "measurement/runs.h"

#include "kernels/measurement/bin_counts.cu.h"
#include "kernels/measurement/bins.cu.h"

#include <inttypes.h>
#include <string.h>

enum { LOADED_AT_ONCE = 512, NARROW_WINDOW = 256, WIDE_WINDOW = 2048 };

vxg_kernel *bins_kernel(vxg_job *job, const char *name)
{
    vxg_kernel *kernel = vxg_job_kernel(job, bins_cu, name);
    vxg_define_type(kernel, "edge", VXG_F64);
    return kernel;
}

histogram histogram_at(vxg_job *job, int input)
{
    const vxg_view *edges = vxg_job_input(job, input, VXG_F64);
    const vxg_view *counts = vxg_job_input(job, input + 1, VXG_I64);
    return edges && counts ? (histogram){edges->read, counts->read, counts->samples, false}
                           : (histogram){0};
}

/* Holds the values of the type, up to 2^53. */
static vxg_type real_type_for(vxg_type type)
{
    return vxg_stencil_type(type, VXG_F32);
}

/* ---- The edges ---- */

static binning binning_of(vxg_job *job)
{
    return (binning){vxg_job_real(job, "minimum"), vxg_job_real(job, "maximum"),
                     (int32_t)vxg_job_integer(job, "rule"), (int32_t)vxg_job_integer(job, "bins"),
                     (int32_t)vxg_job_integer(job, "pixels")};
}

static vxg_status describe_edges(vxg_job *job)
{
    return describe_list(job, VXG_F64, vxg_job_integer(job, "bins") + 2);
}

static vxg_status place_on_host(vxg_job *job)
{
    static const double none[3] = {NAN, NAN, NAN};
    binning rule = binning_of(job);
    const vxg_view *range = vxg_job_inputs(job) ? vxg_job_input(job, 0, VXG_F64) : NULL;
    const vxg_view *edges = vxg_job_output(job, 0, VXG_F64);
    for (int64_t which = 0; edges && which < edges->samples; which++)
        ((double *)edges->write)[which] = edge_at(&rule, range ? range->read : none, which);
    return vxg_job_status(job);
}

static vxg_status place_on_device(vxg_job *job)
{
    binning rule = binning_of(job);
    const vxg_view *range = vxg_job_inputs(job) ? vxg_job_input(job, 0, VXG_F64) : NULL;
    const vxg_view *edges = vxg_job_output(job, 0, VXG_F64);
    const void *memory = range ? range->read : NULL;
    vxg_kernel *kernel = bins_kernel(job, "place_edges");
    vxg_pass_struct(kernel, &rule, sizeof rule);
    vxg_pass_struct(kernel, (const void *)&memory, sizeof memory);
    vxg_pass_view(kernel, edges);
    return vxg_launch_over(kernel, rule.bins + 2);
}

static const vxg_filter_type bin_edges = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bin_edges",
    .help = "Places the edges of bins, given the image's range.",
    .optional_inputs = 1,
    .outputs = 1,
    .parameters =
        PARAMETERS({"rule", VXG_INTEGER, .initial = "0"}, {"bins", VXG_INTEGER, .initial = "1"},
                   {"pixels", VXG_INTEGER, .initial = "0"}, {"minimum", VXG_REAL, .initial = "0"},
                   {"maximum", VXG_REAL, .initial = "0"}),
    .generate_output_information = describe_edges,
    .generate_data = place_on_host,
    .gpu_generate_data = place_on_device,
};

/* ---- The counts of each chunk ---- */

static int32_t bins_of(vxg_job *job)
{
    return (int32_t)vxg_job_input_info(job, 1)->size[0] - 2;
}

/* A chunk is much longer than its counts. */
static runs counted_runs(vxg_job *job)
{
    int64_t bins = bins_of(job);
    return runs_of(vxg_job_input_info(job, 0), clamped(1 << 18, 16 * bins, 256 * bins));
}

static vxg_status describe_counts(vxg_job *job)
{
    runs all = counted_runs(job);
    return describe_rows(job, &all, VXG_U32, all.cut.in_a_run * bins_of(job));
}

static vxg_status request_counted(vxg_job *job)
{
    runs all = counted_runs(job);
    return request_runs(job, &all);
}

typedef struct counting {
    const vxg_view *in, *edges, *out;
    chunks piece;
    int32_t bins;
} counting;

static bool prepare_counting(vxg_job *job, counting *self)
{
    runs all = counted_runs(job);
    self->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self->edges = vxg_job_input(job, 1, VXG_F64);
    self->out = vxg_job_output(job, 0, VXG_U32);
    self->piece = chunks_of_piece(job, &all);
    self->bins = bins_of(job);
    return vxg_job_status(job) == VXG_OK;
}

/* Gives each value's bin where a guess finds it, and otherwise -1. */
VXG_VECTORIZED static void guess_bins(const double *edges, int32_t bins, double scale,
                                      const double *values, int32_t *guesses, int64_t count)
{
    const double first = edges[0], last_bin = bins - 1;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        double place = (values[i] - first) * scale;
        place = place > 0 ? place : 0;
        int32_t bin = (int32_t)(place < last_bin ? place : last_bin);
        guesses[i] = ((values[i] >= edges[bin]) & (values[i] < edges[bin + 1])) ? bin : -1;
    }
}

static void count_chunk(void *data, int64_t chunk, void *scratch)
{
    const counting *self = data;
    const int32_t bins = self->bins;
    double *edges = scratch, values[LOADED_AT_ONCE];
    int32_t guesses[LOADED_AT_ONCE];
    /* A spare count before the first takes the failed guesses, which spares a branch. */
    uint32_t *counts =
        (uint32_t *)memset(edges + bins + 1, 0, (size_t)(bins + 1) * sizeof *counts) + 1;
    vxg_load(self->edges, 0, bins + 1, VXG_F64, edges);
    const double first = edges[0], last = edges[bins], scale = bins / (last - first);
    for (span left = chunk_at(&self->piece, chunk); left.first < left.end;
         left.first += LOADED_AT_ONCE) {
        int64_t count = smaller(LOADED_AT_ONCE, left.end - left.first);
        vxg_load(self->in, left.first, count, VXG_F64, values);
        guess_bins(edges, bins, scale, values, guesses, count);
        int64_t missed = 0;
        for (int64_t i = 0; i < count; i++) {
            counts[guesses[i]]++;
            values[missed] = values[i];
            missed += (guesses[i] < 0) & (values[i] >= first) & (values[i] <= last);
        }
        for (int64_t i = 0; i < missed; i++)
            counts[bin_of(edges, bins, first, scale, values[i])]++;
    }
    vxg_store(self->out, chunk * bins, bins, VXG_U32, counts);
}

static vxg_status count_on_host(vxg_job *job)
{
    counting work;
    if (!prepare_counting(job, &work))
        return vxg_job_status(job);
    size_t scratch = (size_t)(work.bins + 1) * (sizeof(double) + sizeof(uint32_t));
    return vxg_job_parallel(job, work.piece.count, scratch, count_chunk, &work);
}

static vxg_status count_on_device(vxg_job *job)
{
    counting work;
    if (!prepare_counting(job, &work))
        return vxg_job_status(job);
    int64_t window =
        !vxg_job_wants_general(job) && work.bins <= NARROW_WINDOW ? NARROW_WINDOW : WIDE_WINDOW;
    vxg_kernel *kernel = vxg_job_kernel(job, bin_counts_cu, "count_bins");
    vxg_define_type(kernel, "edge", real_type_for(work.in->type));
    vxg_define(kernel, "WINDOW", window);
    define_packets(kernel, &work.piece, work.in);
    vxg_pass_input(kernel, work.in);
    vxg_pass_struct(kernel, &work.piece, sizeof work.piece);
    vxg_pass_input(kernel, work.edges);
    vxg_pass_integer(kernel, work.bins);
    vxg_pass_output(kernel, work.out);
    return vxg_launch(kernel, (int64_t[3]){work.piece.count, parts(work.bins, window)},
                      (int[3]){CHUNK_THREADS}, 0);
}

static const vxg_filter_type bin_counts = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bin_counts",
    .help = "Counts the samples of each chunk in the bins whose edges are in1.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES,
    .generate_output_information = describe_counts,
    .generate_input_requested_region = request_counted,
    .generate_data = count_on_host,
    .gpu_generate_data = count_on_device,
};

/* ---- Their totals ---- */

static vxg_status describe_totals(vxg_job *job)
{
    return describe_list(job, VXG_I64, vxg_job_integer(job, "bins"));
}

static vxg_status total_on_host(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_U32), *out = vxg_job_output(job, 0, VXG_I64);
    if (!in || !out)
        return vxg_job_status(job);
    int64_t bins = out->samples, *totals = memset(out->write, 0, (size_t)bins * sizeof *totals);
    for (int64_t first = 0; first < in->samples; first += bins)
        for (int64_t bin = 0; bin < bins; bin++)
            totals[bin] += ((const uint32_t *)in->read)[first + bin];
    return VXG_OK;
}

static vxg_status total_on_device(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_U32), *out = vxg_job_output(job, 0, VXG_I64);
    if (!in || !out)
        return vxg_job_status(job);
    vxg_kernel *kernel = bins_kernel(job, "total_counts");
    vxg_pass_view(kernel, in);
    vxg_pass_integer(kernel, in->samples / out->samples);
    vxg_pass_integer(kernel, out->samples);
    vxg_pass_view(kernel, out);
    return vxg_launch(kernel, (int64_t[3]){parts(out->samples, 32)}, (int[3]){32, 32}, 0);
}

static const vxg_filter_type bin_totals = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bin_totals",
    .help = "Adds up the counts of the chunks.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"bins", VXG_INTEGER, .initial = "1"}),
    .generate_output_information = describe_totals,
    .generate_data = total_on_host,
    .gpu_generate_data = total_on_device,
};

/* ---- Putting them together ---- */

static const vxg_filter_type nan_outside_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "nan_outside_mask",
    .help = "Gives NaN where in1 does not select the voxel.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(OUTPUT_PIXEL_TYPE, {"value", VXG_REAL, .initial = "0"},
                             {"selects", VXG_BOOLEAN, .initial = "0"}),
    .expression = "(b == value) == selects ? output(a) : output(nan)",
};

vxg_filter *add_values(vxg_job *job, const binned_input *of)
{
    if (of->mask < 0)
        return vxg_job_source(job, of->input);
    vxg_filter *masked =
        vxg_add_type(vxg_job_pipeline(job), &nan_outside_mask, vxg_job_source(job, of->input));
    vxg_connect(masked, 1, vxg_job_source(job, of->mask), 0);
    vxg_set_integer(masked, "output_pixel_type",
                    real_type_for(vxg_job_input_info(job, of->input)->type));
    if (of->has_mask_value)
        vxg_job_forward(job, "mask_value", masked, "value");
    vxg_set_integer(masked, "selects", of->has_mask_value);
    return masked;
}

vxg_filter *add_totals(vxg_job *job, vxg_filter *counts, int64_t bins)
{
    vxg_filter *totals = vxg_add_type(vxg_job_pipeline(job), &bin_totals, counts);
    vxg_set_integer(totals, "bins", bins);
    return totals;
}

vxg_status check_scalar_mask(vxg_job *job)
{
    const vxg_info *mask = vxg_job_input_info(job, 1);
    if (mask && mask->components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "in1 has %" PRId64 " components, and must have one",
                        mask->components);
    return VXG_OK;
}

histogram_steps add_histogram(vxg_job *job, const binned_input *of)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    bool needs_range = isnan(of->minimum) || isnan(of->maximum);
    vxg_filter *range = needs_range ? add_finite_range(job, add_values(job, of)) : NULL;
    vxg_filter *edges = vxg_add_type(inner, &bin_edges, range);
    vxg_set_integer(edges, "rule", of->rule);
    vxg_set_integer(edges, "bins", of->bins);
    vxg_set_integer(edges, "pixels", pixels_of(vxg_job_input_info(job, of->input)->type));
    vxg_set_real(edges, "minimum", of->minimum);
    vxg_set_real(edges, "maximum", of->maximum);

    vxg_filter *counts = vxg_add_type(inner, &bin_counts, add_values(job, of));
    vxg_connect(counts, 1, edges, 0);
    return (histogram_steps){edges, add_totals(job, counts, of->bins)};
}

vxg_filter *add_reader(vxg_job *job, const vxg_filter_type *type, histogram_steps of)
{
    vxg_filter *reader = vxg_add_type(vxg_job_pipeline(job), type, of.edges);
    vxg_connect(reader, 1, of.counts, 0);
    return reader;
}
