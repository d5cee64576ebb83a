/* Warfield, Zou and Wells, "Simultaneous truth and performance level estimation (STAPLE)", IEEE
 * Transactions on Medical Imaging 23, 2004. Voxels with the same votes have the same probability,
 * so the iterations go over the distinct patterns of votes alone. */
#include "labels/raters.h"
#include "pixel_values.h"

typedef struct estimate {
    const vote_patterns *all;
    uint64_t foreground;
    double prior, sensitivity[VXG_MAX_INPUTS], specificity[VXG_MAX_INPUTS];
} estimate;

static bool says_object(const estimate *self, int64_t pattern, int rater)
{
    return self->all->votes[pattern * self->all->pitch + rater] == self->foreground;
}

static double share_of_votes(const estimate *self, int64_t pattern)
{
    int count = 0;
    for (int rater = 0; rater < self->all->raters; rater++)
        count += says_object(self, pattern, rater);
    return (double)count / self->all->raters;
}

static double probability(const estimate *self, int64_t pattern)
{
    double object = self->prior, background = 1 - self->prior;
    for (int rater = 0; rater < self->all->raters; rater++) {
        bool says = says_object(self, pattern, rater);
        object *= says ? self->sensitivity[rater] : 1 - self->sensitivity[rater];
        background *= says ? 1 - self->specificity[rater] : self->specificity[rater];
    }
    return object + background > 0 ? object / (object + background) : share_of_votes(self, pattern);
}

/* Returns the largest change of a rate. One that no voxel bears on is 1. */
static double rate_raters(estimate *self, double weigh(const estimate *self, int64_t pattern))
{
    double hits[VXG_MAX_INPUTS] = {0}, rejections[VXG_MAX_INPUTS] = {0};
    double object = 0, background = 0, change = 0;
    for (int64_t pattern = 0; pattern < self->all->count; pattern++) {
        double weight = weigh(self, pattern), voxels = self->all->voxels[pattern];
        object += weight * voxels;
        background += (1 - weight) * voxels;
        for (int rater = 0; rater < self->all->raters; rater++) {
            bool says = says_object(self, pattern, rater);
            hits[rater] += says ? weight * voxels : 0;
            rejections[rater] += says ? 0 : (1 - weight) * voxels;
        }
    }
    for (int rater = 0; rater < self->all->raters; rater++) {
        double p = object > 0 ? hits[rater] / object : 1;
        double q = background > 0 ? rejections[rater] / background : 1;
        change = fmax(change,
                      fmax(fabs(p - self->sensitivity[rater]), fabs(q - self->specificity[rater])));
        self->sensitivity[rater] = p;
        self->specificity[rater] = q;
    }
    return change;
}

static vxg_status decide(vxg_job *job, vote_patterns *all)
{
    estimate self = {all, .foreground = vote_for(job, "foreground_value")};
    for (int64_t pattern = 0; pattern < all->count; pattern++)
        self.prior += share_of_votes(&self, pattern) * all->voxels[pattern];
    self.prior /= (double)vxg_info_samples(vxg_job_input_info(job, 0));
    if (self.prior * vxg_job_real(job, "confidence_weight") > 1)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "confidence_weight=%g raises the object's prior probability of %g above 1",
                        vxg_job_real(job, "confidence_weight"), self.prior);
    self.prior *= vxg_job_real(job, "confidence_weight");

    int64_t most = vxg_job_integer(job, "maximum_iterations"), done = 0;
    for (; done < most; done++) {
        if (rate_raters(&self, done ? probability : share_of_votes) <= 1e-7 && done > 0)
            break;
        if (vxg_job_progress(job, (double)done / (double)(done + 20)) != VXG_OK)
            return vxg_last_status();
    }
    for (int64_t pattern = 0; pattern < all->count; pattern++)
        memcpy(&all->results[pattern], &(double){probability(&self, pattern)}, sizeof(double));
    vxg_job_give_column(job, "sensitivity", VXG_F64, all->raters, VXG_F64, self.sensitivity);
    vxg_job_give_column(job, "specificity", VXG_F64, all->raters, VXG_F64, self.specificity);
    return fill_view(job, vxg_job_measurements(job), &(double){(double)done});
}

static vxg_status check_foreground(vxg_job *job)
{
    return check_label(job, "foreground_value");
}

static vxg_status generate_data(vxg_job *job)
{
    return decide_by_pattern(job, decide);
}

const vxg_filter_type staple_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "staple",
    .help = "Estimates the object's probability from several raters' masks, and rates each rater.",
    RATER_INPUTS,
    .flags = VXG_MAKES_TABLE,
    .output_type = VXG_F64,
    .parameters = PARAMETERS(
        {"confidence_weight", VXG_REAL, 0, "1", "(0, inf)",
         .help = "A factor for the prior probability, which is the share of votes for the object."},
        {"foreground_value", VXG_REAL, 0, "1", ANY_NUMBER, .help = "The value of the object."},
        {"maximum_iterations", VXG_INTEGER, 0, "4294967295", "[1, inf)",
         .help = "It stops earlier once no rate changes by more than 1e-7."}),
    .measurements = (const char *const[]){"elapsed_iterations", NULL},
    .generate_output_information = check_foreground,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = THREE_RATERS,
};
