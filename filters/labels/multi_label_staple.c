/* Rohlfing, Russakoff and Maurer, "Performance-based classifier combination in atlas-based image
 * segmentation using expectation-maximization parameter estimation", IEEE Transactions on Medical
 * Imaging 23, 2004. As in staple, the iterations go over the distinct patterns of votes. */
#include "labels/raters.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_LABELS = 2048 };

typedef struct estimate {
    const vote_patterns *all;
    int64_t count;
    uint64_t labels[MOST_LABELS]; /* the votes that occur, rising */
    double priors[MOST_LABELS], weights[MOST_LABELS];
    uint16_t *given;          /* each pattern's votes, as places in `labels` */
    double *confusion, *next; /* [rater][given label][true label] */
} estimate;

static int64_t place_of(const estimate *self, uint64_t vote)
{
    int64_t low = 0;
    for (int64_t step = MOST_LABELS; step > 0; step /= 2)
        low += low + step <= self->count && self->labels[low + step - 1] < vote ? step : 0;
    return low;
}

static vxg_status list_labels(estimate *self)
{
    const vote_patterns *all = self->all;
    for (int64_t i = 0; i < all->count * all->raters; i++) {
        uint64_t vote = all->votes[i / all->raters * all->pitch + i % all->raters];
        int64_t place = place_of(self, vote);
        if (place < self->count && self->labels[place] == vote)
            continue;
        if (self->count == MOST_LABELS)
            return vxg_fail(VXG_ERROR_UNSUPPORTED, "there are more than %d labels", MOST_LABELS);
        memmove(self->labels + place + 1, self->labels + place,
                (size_t)(self->count++ - place) * sizeof vote);
        self->labels[place] = vote;
    }
    return VXG_OK;
}

static double *row_in(const estimate *self, double *matrices, int64_t pattern, int rater)
{
    int64_t given = self->given[pattern * self->all->raters + rater];
    return matrices + (rater * self->count + given) * self->count;
}

/* Makes `count` values, `step` apart, sum to 1 unless they are all 0. */
static void normalise(double *values, int64_t count, int64_t step)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i * step];
    for (int64_t i = 0; sum > 0 && i < count; i++)
        values[i * step] /= sum;
}

/* The first matrices compare each rater with the majority, and as in ITK their rows sum to 1. */
static void start_from_majority(estimate *self)
{
    const vote_patterns *all = self->all;
    for (int64_t pattern = 0; pattern < all->count; pattern++) {
        const uint64_t *own = all->votes + pattern * all->pitch;
        uint64_t winner = 0;
        bool is_decided = find_majority(own, all->raters, &winner);
        for (int rater = 0; rater < all->raters; rater++) {
            int64_t place = place_of(self, own[rater]);
            self->given[pattern * all->raters + rater] = (uint16_t)place;
            self->priors[place] += all->voxels[pattern];
            row_in(self, self->confusion, pattern, rater)[place_of(self, winner)] +=
                is_decided * all->voxels[pattern];
        }
    }
    normalise(self->priors, self->count, 1);
    for (int64_t row = 0; row < all->raters * self->count; row++)
        normalise(self->confusion + row * self->count, self->count, 1);
}

static vxg_status take_priors(vxg_job *job, estimate *self)
{
    int count = vxg_job_count(job, "prior_probabilities");
    uint64_t zero = self->all->sign;
    if (count == 0)
        return VXG_OK;
    if (self->labels[0] < zero || self->labels[self->count - 1] - zero >= (uint64_t)count)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "prior_probabilities is for the labels 0 to %d, but there are others",
                        count - 1);
    double *listed = malloc((size_t)count * sizeof *listed);
    if (!listed)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for prior_probabilities");
    vxg_job_reals(job, "prior_probabilities", count, listed);
    for (int64_t i = 0; i < self->count; i++)
        self->priors[i] = listed[self->labels[i] - zero];
    free(listed);
    return VXG_OK;
}

static inline void weigh_labels(estimate *self, int64_t pattern)
{
    memcpy(self->weights, self->priors, (size_t)self->count * sizeof(double));
    for (int rater = 0; rater < self->all->raters; rater++) {
        const double *row = row_in(self, self->confusion, pattern, rater);
#pragma omp simd
        for (int64_t i = 0; i < self->count; i++)
            self->weights[i] *= row[i];
    }
}

/* Returns the largest change in a matrix. */
VECTORIZED_THROUGHOUT static double iterate(estimate *self)
{
    const int64_t labels = self->count, entries = self->all->raters * labels * labels;
    memset(self->next, 0, (size_t)entries * sizeof(double));
    for (int64_t pattern = 0; pattern < self->all->count; pattern++) {
        weigh_labels(self, pattern);
        normalise(self->weights, labels, 1);
        for (int rater = 0; rater < self->all->raters; rater++) {
            double *row = row_in(self, self->next, pattern, rater);
#pragma omp simd
            for (int64_t i = 0; i < labels; i++)
                row[i] += self->weights[i] * self->all->voxels[pattern];
        }
    }
    for (int64_t column = 0; column < self->all->raters * labels; column++)
        normalise(self->next + column / labels * labels * labels + column % labels, labels, labels);
    double change = 0;
    for (int64_t i = 0; i < entries; i++) {
        change = fmax(change, fabs(self->next[i] - self->confusion[i]));
        self->confusion[i] = self->next[i];
    }
    return change;
}

static vxg_status choose_labels(vxg_job *job, estimate *self)
{
    uint64_t undecided = 0;
    bool has_undecided = find_undecided(job, self->labels[self->count - 1], &undecided);
    for (int64_t pattern = 0; pattern < self->all->count; pattern++) {
        weigh_labels(self, pattern);
        int64_t best = 0, equals = 0;
        for (int64_t i = 0; i < self->count; i++)
            best = self->weights[i] > self->weights[best] ? i : best;
        for (int64_t i = 0; i < self->count; i++)
            equals += self->weights[i] == self->weights[best];
        if (equals > 1 && !has_undecided)
            return refuse_tie();
        self->all->results[pattern] =
            (equals > 1 ? undecided : self->labels[best]) ^ self->all->sign;
    }
    return VXG_OK;
}

/* The spare matrices serve to lay out the labels' columns. */
static vxg_status report_matrices(vxg_job *job, estimate *self)
{
    int64_t rows = self->count * self->count;
    vxg_type type = vxg_job_input_info(job, 0)->type == VXG_U64 ? VXG_U64 : VXG_I64;
    for (int is_true = 0; is_true < 2; is_true++) {
        for (int64_t row = 0; row < rows; row++) {
            uint64_t vote = self->labels[is_true ? row % self->count : row / self->count];
            memcpy(self->next + row, &(uint64_t){vote - self->all->sign}, sizeof vote);
        }
        vxg_job_give_column(job, is_true ? "true_label" : "given_label", type, rows, type,
                            self->next);
    }
    for (int rater = 0; rater < self->all->raters; rater++) {
        char name[32];
        snprintf(name, sizeof name, "confusion_matrix_%d", rater);
        vxg_job_give_column(job, name, VXG_F64, rows, VXG_F64, self->confusion + rater * rows);
    }
    return vxg_job_status(job);
}

static vxg_status estimate_truth(vxg_job *job, estimate *self)
{
    size_t entries = (size_t)(self->all->raters * self->count * self->count);
    self->given = calloc((size_t)(self->all->count * self->all->raters), sizeof *self->given);
    self->confusion = calloc(2 * entries + 1, sizeof(double));
    if (!self->given || !self->confusion)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the confusion matrices");
    self->next = self->confusion + entries;
    start_from_majority(self);
    vxg_status status = take_priors(job, self);
    /* Round-off may never come to rest. */
    double threshold = fmax(vxg_job_real(job, "termination_update_threshold"), 1e-14);
    int64_t most = vxg_job_integer(job, "maximum_number_of_iterations"), done = 0;
    for (; status == VXG_OK && done < most && iterate(self) >= threshold; done++)
        status = vxg_job_progress(job, (double)done / (double)(done + 20));
    fill_view(job, vxg_job_measurements(job), &(double){(double)done});
    status = status == VXG_OK ? choose_labels(job, self) : status;
    return status == VXG_OK ? report_matrices(job, self) : status;
}

static vxg_status decide(vxg_job *job, vote_patterns *all)
{
    estimate *self = calloc(1, sizeof *self);
    if (!self)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the labels");
    self->all = all;
    vxg_status status = list_labels(self);
    status = status == VXG_OK ? estimate_truth(job, self) : status;
    free(self->given);
    free(self->confusion);
    free(self);
    return status;
}

static vxg_status generate_data(vxg_job *job)
{
    return decide_by_pattern(job, decide);
}

const vxg_filter_type multi_label_staple_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "multi_label_staple",
    .help = "Estimates the true labels from several raters', and each rater's confusion matrix.",
    RATER_INPUTS,
    .flags = VXG_MAKES_TABLE,
    .parameters = PARAMETERS(
        LABEL_FOR_UNDECIDED_PIXELS,
        {"maximum_number_of_iterations", VXG_INTEGER, 0, "4294967295", "[0, inf)",
         .help = "The most that are run."},
        {"prior_probabilities", VXG_REAL, VXG_LIST | VXG_OPTIONAL, .range = "[0, inf)",
         .help = "Those of the labels 0, 1 and so on; by default their shares of all votes."},
        {"termination_update_threshold", VXG_REAL, 0, "9.999999747378752e-06", "[0, inf)",
         .help = "It stops once no entry of a confusion matrix changes by so much."}),
    .measurements = (const char *const[]){"elapsed_number_of_iterations", NULL},
    .generate_output_information = check_undecided,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = THREE_RATERS,
};
