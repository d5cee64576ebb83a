/* After one sort, an iteration only looks up a few sums. Only finite values count, and NaN goes to
 * the darkest class. */
#include "thresholds/classes.h"

#include <voxgraft/algorithms.h>

#define SEARCH_PARAMETERS                                                                          \
    PARAMETERS({"class_with_initial_mean", VXG_REAL, VXG_LIST | VXG_OPTIONAL,                      \
                .range = "(-inf, inf)",                                                            \
                .help = "The mean from which each class starts; by default 0,1."},                 \
               {"use_non_contiguous_labels", VXG_BOOLEAN, .initial = "0",                          \
                .help = "Spreads the labels over the range of u8, for display."})

static int32_t classes_of(vxg_job *job)
{
    int count = vxg_job_count(job, "class_with_initial_mean");
    return count ? count : 2;
}

static vxg_status describe_search(vxg_job *job)
{
    return describe_boundaries(job, classes_of(job));
}

static vxg_status search(vxg_job *job)
{
    kmeans_search self = {.classes = classes_of(job), .label_step = 1};
    double given[MOST_CLASSES] = {0, 1};
    if (vxg_job_count(job, "class_with_initial_mean"))
        vxg_job_reals(job, "class_with_initial_mean", self.classes, given);
    if (vxg_job_integer(job, "use_non_contiguous_labels"))
        self.label_step = UINT8_MAX / self.classes - 1;
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_F64);
    if (!in || !out)
        return vxg_job_status(job);
    const vxg_view *initial = vxg_job_table(job, VXG_F64, self.classes, VXG_F64, given);
    const vxg_view *means = vxg_job_column(job, "final_means", VXG_F64, self.classes);
    const vxg_view *sorted = vxg_job_scratch(job, in->type, in->samples);
    const vxg_view *sums = vxg_job_scratch(job, VXG_F64, in->samples);
    vxg_job_sort(job, VXG_RISING, in, NULL, sorted, NULL, NULL);
    if (vxg_job_scan(job, VXG_INCLUSIVE, sorted, sums, NULL) != VXG_OK)
        return vxg_job_status(job);
    self.values = vxg_job_on_device(job) ? sorted->write : (const void *)sorted;
    self.sums = sums->write;
    self.count = in->samples;
    self.initial = initial->read;
    if (!vxg_job_on_device(job)) {
        find_kmeans_boundaries(&self, out->write, means->write);
        return VXG_OK;
    }
    return launch_search(classes_kernel(job, "search_kmeans", in->type), 1, &self, sizeof self, out,
                         means);
}

static const vxg_filter_type kmeans_boundaries = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "kmeans_boundaries",
    .help = "Finds the classes of an image without infinities.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_MAKES_TABLE,
    .parameters = SEARCH_PARAMETERS,
    .generate_output_information = describe_search,
    .generate_data = search,
    .gpu_generate_data = search,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    int classes = classes_of(job),
        most = vxg_job_integer(job, "use_non_contiguous_labels") ? UINT8_MAX / 2 : UINT8_MAX;
    if (classes > most)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "class_with_initial_mean has %d values, and there are labels for %d",
                        classes, most);
    vxg_filter *values = vxg_job_source(job, 0);
    if (!vxg_type_is_integer(vxg_job_input_info(job, 0)->type)) {
        values = vxg_add(vxg_job_pipeline(job), "expression", values);
        vxg_set_text(values, "formula", "abs(a) < inf ? a : nan");
    }
    vxg_filter *found = vxg_add_type(vxg_job_pipeline(job), &kmeans_boundaries, values);
    for (const vxg_parameter *each = kmeans_boundaries.parameters; each->name; each++)
        vxg_job_forward(job, each->name, found, each->name);
    return graft_classes(job, found, classes > 1 ? classes - 1 : 1);
}

const vxg_filter_type scalar_image_kmeans_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "scalar_image_kmeans",
    .help = "Labels each value by the nearest of several means, which it refines and lists.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_MAKES_TABLE,
    .output_type = VXG_U8,
    .parameters = SEARCH_PARAMETERS,
    .generate_pipeline = generate_pipeline,
    .example = "class_with_initial_mean=10,40,90",
};
