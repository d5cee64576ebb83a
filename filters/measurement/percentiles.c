/* Exact percentiles by radix selection, with no copy of the image. As in NumPy's nanpercentile,
 * NaN is skipped, and a position between two values is interpolated linearly. */
#include "measurement/digits.h"
#include "pointwise/interval.h"
#include "steps.h"

#include "kernels/measurement/percentiles.cu.h"

static vxg_status run_selection(vxg_job *job, selection *work, int64_t count)
{
    double percents[MOST_PERCENTS];
    work->of = digit_of(job);
    work->percent_count = vxg_job_count(job, "percents");
    vxg_job_reals(job, "percents", (int)work->percent_count, percents);
    work->percents = memory_in(vxg_job_table(job, VXG_F64, work->percent_count, VXG_F64, percents));
    if (!vxg_job_on_device(job)) {
        for (int64_t item = 0; item < count && vxg_job_status(job) == VXG_OK; item++)
            select_item(work, item);
        return vxg_job_status(job);
    }
    vxg_kernel *kernel = vxg_job_kernel(job, percentiles_cu, "select_items");
    vxg_pass_struct(kernel, work, sizeof *work);
    vxg_pass_integer(kernel, count);
    return vxg_launch_over(kernel, count);
}

static vxg_status describe_wanted(vxg_job *job)
{
    return describe_list(job, VXG_U64, groups_of(job) * IN_A_GROUP * WANTED_WORDS);
}

static vxg_status find_digits(vxg_job *job)
{
    selection work = {.counts = memory_in(vxg_job_input(job, 0, VXG_I64)),
                      .next = memory_in(vxg_job_output(job, 0, VXG_U64))};
    if (vxg_job_inputs(job) > 1)
        work.all = memory_in(vxg_job_input(job, 1, VXG_U64));
    return run_selection(job, &work, groups_of(job) * IN_A_GROUP);
}

static const vxg_filter_type next_digits = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "next_digits",
    .help = "Adds a digit to the wanted values of in1, given its counts.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_REPEATABLE,
    .parameters = PARAMETERS(DIGIT_PARAMETERS),
    .generate_output_information = describe_wanted,
    .generate_data = find_digits,
    .gpu_generate_data = find_digits,
};

static vxg_status interpolate(vxg_job *job, selection work)
{
    work.all = memory_in(vxg_job_input(job, 0, VXG_U64));
    work.ends = memory_in(vxg_job_measurements(job));
    return run_selection(job, &work, vxg_job_count(job, "percents"));
}

static vxg_status measure_ends(vxg_job *job)
{
    return interpolate(job, (selection){0});
}

static vxg_status list_all(vxg_job *job)
{
    int rows = vxg_job_count(job, "percents");
    selection work = {.percent_column = memory_in(vxg_job_column(job, "percent", VXG_F64, rows))};
    work.value_column = memory_in(vxg_job_column(job, "value", VXG_F64, rows));
    return interpolate(job, work);
}

static const char *const ENDS[] = {"first", "last", NULL};

#define REPORT(hook, more_flags)                                                                   \
    {                                                                                              \
        .struct_size = sizeof(vxg_filter_type), .name = "percentiles",                             \
        .help = "Interpolates between the wanted values.", .inputs = 1, .flags = (more_flags),     \
        .parameters = PARAMETERS(DIGIT_PARAMETERS), .measurements = ENDS, .generate_data = (hook), \
        .gpu_generate_data = (hook)                                                                \
    }
/* A table makes the host wait, and measurements alone do not. */
static const vxg_filter_type report_ends = REPORT(measure_ends, VXG_REPEATABLE),
                             report_all = REPORT(list_all, VXG_MAKES_TABLE);

typedef struct request {
    vxg_job *job;
    const double *percents;
    int count, pass;
} request;

static vxg_filter *add_step(const request *self, const vxg_filter_type *type, vxg_filter *input,
                            vxg_filter *sought)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(self->job), type, input);
    if (sought)
        vxg_connect(step, 1, sought, 0);
    vxg_set_integer(step, "pixel_type", vxg_job_input_info(self->job, 0)->type);
    vxg_set_integer(step, "pass", self->pass);
    vxg_set_reals(step, "percents", self->count, self->percents);
    return step;
}

static vxg_filter *add_percentiles(request self, const vxg_filter_type *report)
{
    const binned_input values = {.mask = vxg_job_inputs(self.job) > 1 ? 1 : -1};
    for (vxg_filter *sought = NULL;; self.pass++) {
        digit of = digit_in_pass(vxg_job_input_info(self.job, 0)->type, self.pass);
        int64_t groups = of.is_first ? 1 : parts(self.count, IN_A_GROUP / 2);
        vxg_filter *counts = add_step(&self, &digit_counts, add_values(self.job, &values), sought);
        counts = add_totals(self.job, counts, groups * bins_in_a_group(&of));
        sought = add_step(&self, &next_digits, counts, sought);
        if (of.shift == 0)
            return add_step(&self, report, sought, NULL);
    }
}

static vxg_status build_percentiles(vxg_job *job)
{
    double percents[MOST_PERCENTS];
    int count = vxg_job_count(job, "percents");
    if (count < 1 || count > MOST_PERCENTS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "percents has %d values, and may have 1 to %d", count,
                        MOST_PERCENTS);
    vxg_job_reals(job, "percents", count, percents);
    add_percentiles((request){job, percents, count, 0}, &report_all);
    return vxg_job_status(job);
}

const vxg_filter_type percentiles_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "percentiles",
    .help = "Lists exact percentiles of the values where the mask in1, if there is one, is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_MIXED_TYPES | VXG_MAKES_TABLE,
    .parameters = PARAMETERS({"percents", VXG_REAL, VXG_LIST, "50", "[0, 100]",
                              .help = "Which ones. The first and the last are measurements too."}),
    .measurements = ENDS,
    .generate_output_information = check_scalar_mask,
    .generate_pipeline = build_percentiles,
    .example = "percents=1,99\npercents=75,0,33.3,100,50",
};

static const vxg_filter_type clip = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "clip_to_percentiles",
    .help = "Clips to known values.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS({"first", VXG_REAL, .initial = "0"},
                             {"last", VXG_REAL, .initial = "0"}, OUTPUT_PIXEL_TYPE),
    .expression = "has_fractions = output(0.5) != 0;"
                  "low = output(has_fractions ? first : rint(first));"
                  "high = output(has_fractions ? last : rint(last));"
                  "a < first ? low : a > last ? high : output(a)",
};

static vxg_status check_percents(vxg_job *job)
{
    vxg_status status = check_interval(job, "lower_percent", "upper_percent");
    return status == VXG_OK ? check_scalar_mask(job) : status;
}

static vxg_status build_clipping(vxg_job *job)
{
    double percents[] = {vxg_job_real(job, "lower_percent"), vxg_job_real(job, "upper_percent")};
    vxg_filter *ends = add_percentiles((request){job, percents, 2, 0}, &report_ends);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &clip, vxg_job_source(job, 0));
    vxg_set_measured(step, "first", ends, "first");
    vxg_set_measured(step, "last", ends, "last");
    vxg_job_forward(job, "output_pixel_type", step, "output_pixel_type");
    return vxg_graft(job, 0, step, 0);
}

const vxg_filter_type clip_to_percentiles_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "clip_to_percentiles",
    .help = "Clamps all voxels to two percentiles of those where the mask in1, if any, is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(
        {"lower_percent", VXG_REAL, 0, "1", "[0, 100]", .help = "Gives the lowest value."},
        {"upper_percent", VXG_REAL, 0, "99", "[0, 100]", .help = "Gives the highest value."},
        OUTPUT_PIXEL_TYPE),
    .generate_output_information = check_percents,
    .generate_pipeline = build_clipping,
};
