/* The interval always holds the seeds' values. The host steers, so that it can stop as soon as the
 * interval stays the same. */
#include "labels/growing.h"

#include <voxgraft/body.h>

#include <stdlib.h>

VXG_BODY(sum_up, (vxg_sum count, vxg_sum sum, vxg_sum squares, double pivot), {
    const double deviation = IN(1) != 0 ? IN(0) - pivot : 0;
    SUM(count, IN(1) != 0);
    SUM(sum, deviation);
    SUM(squares, deviation * deviation);
});

static const vxg_filter_type region_sums = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "region_sums",
    .help = "Sums the deviations from a pivot under the mask in1.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS({"pivot", VXG_REAL, .initial = "0"}),
    .measurements = (const char *const[]){"count", "sum", "squares", NULL},
    .traversal = VXG_TRAVERSAL(&sum_up, .components = VXG_EACH_COMPONENT),
};

typedef struct belief {
    double mean, variance;  /* the measurements */
    double lowest, highest; /* of the seeds */
} belief;

/* The sums are of deviations from the mean so far. */
static void learn(belief *self, double count, double sum, double squares)
{
    self->mean += sum / count;
    self->variance = count > 1 ? fmax(squares - sum * sum / count, 0.0) / (count - 1) : 0;
}

static vxg_status learn_from_seeds(vxg_job *job, belief *self)
{
    seed_boxes boxes;
    vxg_status status = fetch_seed_boxes(job, &boxes);
    if (!boxes.values)
        return status;
    *self = (belief){boxes.values[0], 0, INFINITY, -INFINITY};
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < boxes.seeds * boxes.voxels; i++) {
        double value = boxes.values[i];
        sum += value - self->mean;
        squares += (value - self->mean) * (value - self->mean);
        if (i % boxes.voxels == boxes.voxels / 2)
            self->lowest = fmin(self->lowest, value), self->highest = fmax(self->highest, value);
    }
    learn(self, (double)(boxes.seeds * boxes.voxels), sum, squares);
    free(boxes.values);
    return VXG_OK;
}

/* Says whether the interval has changed. ITK truncates its ends for integers. */
static bool find_interval(vxg_job *job, const belief *self, double ends[2])
{
    double reach = vxg_job_real(job, "multiplier") * sqrt(self->variance);
    double lower = fmin(self->mean - reach, self->lowest);
    double upper = fmax(self->mean + reach, self->highest);
    if (vxg_type_is_integer(vxg_job_input_info(job, 0)->type))
        lower = trunc(lower), upper = trunc(upper);
    bool is_new = lower != ends[0] || upper != ends[1];
    ends[0] = lower, ends[1] = upper;
    return is_new;
}

static vxg_status generate_data(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0), *grown = vxg_filter_at(inner, 1);
    if (!grown) {
        vxg_keep(grown = vxg_add(inner, "connected_threshold", source), true);
        vxg_connect(vxg_add_type(inner, &region_sums, source), 1, grown, 0);
    }
    vxg_filter *sums = vxg_filter_at(inner, 2);
    vxg_job_forward(job, "seed_list", grown, "seed_list");
    vxg_job_forward(job, "replace_value", grown, "replace_value");
    belief self = {0};
    vxg_status status = learn_from_seeds(job, &self);
    double ends[2] = {NAN, NAN}, found[3] = {0};
    for (int64_t left = vxg_job_integer(job, "number_of_iterations");
         status == VXG_OK && find_interval(job, &self, ends); left--) {
        vxg_set_real(grown, "lower", ends[0]);
        vxg_set_real(grown, "upper", ends[1]);
        vxg_set_real(sums, "pivot", self.mean);
        status = vxg_update(left > 0 ? sums : grown);
        for (int i = 0; status == VXG_OK && left > 0 && i < 3; i++)
            status = vxg_measurement(sums, region_sums.measurements[i], &found[i]);
        if (left == 0 || found[0] == 0)
            break;
        learn(&self, found[0], found[1], found[2]);
        if (self.variance == 0)
            break;
    }
    if (status != VXG_OK)
        return status;
    fill_view(job, vxg_job_measurements(job), &self);
    return vxg_graft_image(job, 0, vxg_output(grown, 0));
}

const vxg_filter_type confidence_connected_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "confidence_connected",
    .help = "Grows from seeds through the values near the region's own mean, again and again.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(CONFIDENCE_PARAMETERS),
    .measurements = (const char *const[]){"mean", "variance", NULL},
    .generate_output_information = check_seed_list,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "seed_list=0,0,0,2,1,0,5,4,3,7,7,7 multiplier=1.5",
    .tolerance = 1e-12,
};
