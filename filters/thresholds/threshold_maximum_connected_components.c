/* Urish, August and Huard, "Unsupervised segmentation for myofiber counting in immunofluorescent
 * microscopy images", 2005. The search halves an interval, toward the quarter point that has more
 * objects, so it finds a local maximum. The host steers it. */
#include "family.h"
#include "steps.h"

#include "kernels/thresholds/objects.cu.h"
#include "kernels/thresholds/objects.h"

#include <math.h>

enum { MOST_HALVINGS = 2100, FEWEST_LEVELS = 16 };

static vxg_status count_objects(vxg_job *job)
{
    const vxg_view *labels = vxg_job_input(job, 0, VXG_U32);
    if (!labels)
        return vxg_job_status(job);
    /* A checkerboard has the most components. */
    int64_t words = SUBTOTALS + 1 + parts(labels->samples, 2);
    const objects self = {labels->read,
                          labels->samples,
                          vxg_job_on_device(job) ? 8 : 1024,
                          (uint64_t)vxg_job_integer(job, "minimum_size"),
                          borrow(job, words, sizeof(uint64_t)),
                          memory_in(vxg_job_measurements(job))};
    RUN_STEP(job, objects, clear_sizes, &self, words);
    RUN_STEP(job, objects, sum_sizes, &self, parts(self.voxels, self.span));
    return RUN_STEP(job, objects, report_count, &self, 1);
}

static const vxg_filter_type large_objects = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "large_objects",
    .inputs = 1,
    .parameters = PARAMETERS({"minimum_size", VXG_INTEGER, .initial = "1"}),
    .measurements = (const char *const[]){"object_count", NULL},
    .generate_data = count_objects,
    .gpu_generate_data = count_objects,
};

typedef struct search {
    vxg_filter *range, *mask, *counter;
    vxg_type type;
    double ceiling;
} search;

static void build(vxg_job *job, search *self)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0);
    if (!vxg_filter_at(inner, 1)) {
        vxg_add(inner, "minimum_maximum", source);
        vxg_filter *labels =
            vxg_add(inner, "connected_component", vxg_add(inner, "binary_threshold", source));
        vxg_add_type(inner, &large_objects, labels);
    }
    bool drops_some = vxg_job_integer(job, "minimum_object_size_in_pixels") > 1;
    *self = (search){vxg_filter_at(inner, 1), vxg_filter_at(inner, 2),
                     vxg_filter_at(inner, 3 + drops_some), vxg_job_input_info(job, 0)->type,
                     vxg_job_real(job, "upper_boundary")};
    vxg_job_forward(job, "minimum_object_size_in_pixels", vxg_filter_at(inner, 4), "minimum_size");
    vxg_job_forward(job, "upper_boundary", self->mask, "upper_threshold");
    vxg_job_forward(job, "inside_value", self->mask, "inside_value");
    vxg_job_forward(job, "outside_value", self->mask, "outside_value");
}

static vxg_status measure(vxg_filter *filter, const char *name, double *value)
{
    vxg_status status = vxg_update(filter);
    return status == VXG_OK ? vxg_measurement(filter, name, value) : status;
}

static vxg_status count_from(const search *self, double threshold, double *count)
{
    vxg_set_real(self->mask, "lower_threshold", fmin(threshold, self->ceiling));
    return measure(self->counter, "object_count", count);
}

static double halfway(const search *self, double from, double to)
{
    double step = to / 2 - from / 2;
    return from + (vxg_type_is_integer(self->type) ? trunc(step) : step);
}

static vxg_status generate_data(vxg_job *job)
{
    search self;
    build(job, &self);
    double low = 0, high = 0, left = 0, right = 0;
    if (measure(self.range, "minimum", &low) != VXG_OK ||
        measure(self.range, "maximum", &high) != VXG_OK)
        return vxg_last_status();
    bool is_whole = vxg_type_is_integer(self.type);
    low = fmax(low, vxg_type_lowest(self.type));
    high = fmin(fmin(high, is_whole ? floor(self.ceiling) : self.ceiling),
                vxg_type_highest(self.type));
    /* ITK starts at half the range's length, even where that lies outside the range. */
    double middle = halfway(&self, 0, high - low);
    middle = middle > low && middle < high ? middle : halfway(&self, low, high);
    double precision = is_whole || high - low >= FEWEST_LEVELS ? 2 : (high - low) / 128;
    double halvings = log2((high - low) / precision);
    for (int turn = 0; high - low > precision && turn < MOST_HALVINGS; turn++) {
        double lower = halfway(&self, low, middle), upper = halfway(&self, high, middle);
        vxg_job_stage(job, fmin(turn / halvings, 1), fmin((turn + 1) / halvings, 1));
        if (count_from(&self, upper, &right) != VXG_OK || count_from(&self, lower, &left) != VXG_OK)
            return vxg_last_status();
        *(right > left ? &low : &high) = middle;
        middle = right > left ? upper : lower;
    }
    vxg_set_real(self.mask, "lower_threshold", fmin(middle, self.ceiling));
    vxg_status status = vxg_update(self.mask);
    return status == VXG_OK ? vxg_graft_image(job, 0, vxg_output(self.mask, 0)) : status;
}

const vxg_filter_type threshold_maximum_connected_components_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "threshold_maximum_connected_components",
    .help = "Marks the values from a threshold on, which it seeks so as to give the most objects.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"minimum_object_size_in_pixels", VXG_INTEGER, 0, "0", "[0, inf)",
         .help = "Smaller objects are not counted."},
        {"upper_boundary", VXG_REAL, 0, "1.7976931348623157e308", ANY_NUMBER,
         .help = "The highest value inside."},
        {"inside_value", VXG_INTEGER, 0, "1", "[0, 255]",
         .help = "What voxels inside become. Objects are what is then not 0. ITK's C++ default is "
                 "255."},
        {"outside_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the others become."}),
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "minimum_object_size_in_pixels=2",
};
