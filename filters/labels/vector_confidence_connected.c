/* A voxel may join if its Mahalanobis distance from the mean is at most the multiplier, which is
 * first raised until it admits all seeds. */
#include "hooks.h"
#include "labels/growing.h"

#include <voxgraft/body.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST = 32, MOST_TERMS = (MOST + 1) * (MOST + 2) / 2 };

/* `whitening` is a lower triangle, row by row, that makes the distance Euclidean. */
VXG_BODY(mark_near, (const double *mean, const double *whitening, double limit), {
    double squares = 0;
    for (int i = 0, at = 0; i < COMPONENTS(0); i++) {
        double part = 0;
        for (int j = 0; j <= i; j++)
            part += whitening[at++] * (IN(0, 0, j) - mean[j]);
        squares += part * part;
    }
    OUT(0, squares <= limit);
});

/* With a known length, the loops unroll and the voxels become vector code. */
VXG_BODY(mark_near_colour, (const double *mean, const double *whitening, double limit), {
    const double red = IN(0, 0, 0) - mean[0], green = IN(0, 0, 1) - mean[1];
    const double first = whitening[0] * red, second = whitening[1] * red + whitening[2] * green;
    const double third =
        whitening[3] * red + whitening[4] * green + whitening[5] * (IN(0, 0, 2) - mean[2]);
    OUT(0, first * first + second * second + third * third <= limit);
});

static vxg_status choose_body(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->components == 3)
        vxg_job_traversal(job)->body = &mark_near_colour;
    return VXG_OK;
}

static const vxg_filter_type near_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "near_mask",
    .help = "Marks the vectors within a Mahalanobis distance.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .output_type = VXG_U8,
    .parameters = PARAMETERS({"mean", VXG_REAL, VXG_LIST, .initial = "0"},
                             {"whitening", VXG_REAL, VXG_LIST, .initial = "0"},
                             {"limit", VXG_REAL, .initial = "0"}),
    .generate_output_information = choose_body,
    .traversal = VXG_TRAVERSAL(&mark_near),
};

typedef struct belief {
    int count;
    double mean[MOST], covariance[MOST][MOST], whitening[MOST_TERMS], limit;
} belief;

/* Inverts the Cholesky factor. Along a direction without variance, as between the channels of a
 * grey colour, only a hair's breadth is near. */
static void whiten(belief *self)
{
    double factor[MOST][MOST];
    for (int i = 0; i < self->count; i++) {
        for (int j = 0; j <= i; j++) {
            double rest = self->covariance[i][j];
            for (int k = 0; k < j; k++)
                rest -= factor[i][k] * factor[j][k];
            double hair = 1e-12 * self->covariance[i][i] + 1e-24 * self->mean[i] * self->mean[i];
            factor[i][j] = j < i ? rest / factor[j][j] : sqrt(fmax(rest, hair + 1e-200));
        }
        for (int j = 0; j <= i; j++) {
            double rest = i == j;
            for (int k = j; k < i; k++)
                rest -= factor[i][k] * self->whitening[k * (k + 1) / 2 + j];
            self->whitening[i * (i + 1) / 2 + j] = rest / factor[i][i];
        }
    }
}

/* The margin outweighs the round-off of another order of operations. */
static void admit(belief *self, const double *value)
{
    double squares = 0;
    for (int i = 0, at = 0; i < self->count; i++) {
        double part = 0;
        for (int j = 0; j <= i; j++)
            part += self->whitening[at++] * (value[j] - self->mean[j]);
        squares += part * part;
    }
    self->limit = fmax(self->limit, squares * (1 + 1e-12));
}

/* As in ITK, the covariance is that within each box, whatever lies between their means. */
static void add_box(belief *self, const double *values, const seed_boxes *boxes)
{
    double mean[MOST] = {0}, voxels = (double)boxes->voxels, seeds = (double)boxes->seeds;
    for (int64_t i = 0; i < boxes->voxels * self->count; i++)
        mean[i % self->count] += values[i];
    for (int i = 0; i < self->count; i++)
        self->mean[i] += (mean[i] /= voxels) / seeds;
    for (int64_t voxel = 0; voxel < boxes->voxels; voxel++, values += self->count)
        for (int i = 0; i < self->count; i++)
            for (int j = 0; j < self->count; j++)
                self->covariance[i][j] +=
                    (values[i] - mean[i]) * (values[j] - mean[j]) / (voxels * seeds);
}

static vxg_status learn_from_seeds(vxg_job *job, belief *self)
{
    seed_boxes boxes;
    vxg_status status = fetch_seed_boxes(job, &boxes);
    if (!boxes.values)
        return status;
    for (int64_t seed = 0; seed < boxes.seeds; seed++)
        add_box(self, boxes.values + seed * boxes.voxels * self->count, &boxes);
    whiten(self);
    for (int64_t seed = 0; seed < boxes.seeds; seed++)
        admit(self, boxes.values + (seed * boxes.voxels + boxes.voxels / 2) * self->count);
    free(boxes.values);
    return VXG_OK;
}

/* A region of the same size with the same mean is taken for the same region. */
static bool is_settled(const belief *self, const double *sums, double earlier_count)
{
    bool is_same = sums[0] == earlier_count;
    for (int i = 0; i < self->count; i++)
        is_same &=
            fabs(sums[(i + 1) * (i + 2) / 2] / sums[0]) <= 1e-12 * sqrt(self->covariance[i][i]);
    return is_same;
}

static void learn_from_sums(belief *self, const double *sums)
{
    for (int i = 0; i < self->count; i++) {
        const double *row = sums + (i + 1) * (i + 2) / 2;
        self->mean[i] += row[0] / sums[0];
        for (int j = 0; j <= i; j++)
            self->covariance[i][j] = self->covariance[j][i] =
                (row[j + 1] - row[0] * sums[(j + 1) * (j + 2) / 2] / sums[0]) / sums[0];
    }
    whiten(self);
}

static vxg_status grow(vxg_job *job, belief *self, vxg_filter *mask, vxg_filter *grown)
{
    double sums[MOST_TERMS] = {0};
    for (int64_t left = vxg_job_integer(job, "number_of_iterations");; left--) {
        vxg_set_reals(mask, "mean", self->count, self->mean);
        vxg_set_reals(mask, "whitening", self->count * (self->count + 1) / 2, self->whitening);
        vxg_set_real(mask, "limit", self->limit);
        double count = sums[0];
        vxg_status status = vxg_update(grown);
        if (status == VXG_OK && left > 0)
            status = sum_products(job, vxg_output(grown, 0), self->mean, sums);
        if (status != VXG_OK || left == 0 || sums[0] == 0 || is_settled(self, sums, count))
            return status;
        learn_from_sums(self, sums);
    }
}

static vxg_status generate_data(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0);
    if (!vxg_filter_at(inner, 1))
        vxg_add_type(inner, &reached_components, vxg_add_type(inner, &near_mask, source));
    vxg_filter *mask = vxg_filter_at(inner, 1), *grown = vxg_filter_at(inner, 2);
    vxg_job_forward(job, "seed_list", grown, "seed_list");
    vxg_job_forward(job, "replace_value", grown, "value");
    belief self = {.count = (int)vxg_job_input_info(job, 0)->components,
                   .limit = pow(vxg_job_real(job, "multiplier"), 2)};
    vxg_status status = learn_from_seeds(job, &self);
    if (status != VXG_OK || (status = grow(job, &self, mask, grown)) != VXG_OK)
        return status;
    vxg_job_give_column(job, "mean", VXG_F64, self.count, VXG_F64, self.mean);
    for (int i = 0; i < self.count; i++) {
        char name[32];
        snprintf(name, sizeof name, "covariance_%d", i);
        vxg_job_give_column(job, name, VXG_F64, self.count, VXG_F64, self.covariance[i]);
    }
    return vxg_graft_image(job, 0, vxg_output(grown, 0));
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->components > MOST)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "in0 has more than %d components", MOST);
    give_scalar_output(job);
    return check_seed_list(job);
}

const vxg_filter_type vector_confidence_connected_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "vector_confidence_connected",
    .help = "Grows from seeds through the vectors near the region's own mean, again and again.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MAKES_TABLE,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(CONFIDENCE_PARAMETERS),
    .generate_output_information = generate_output_information,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "seed_list=0,0,0,2,1,0,5,4,3,7,7,7 multiplier=2 number_of_iterations=1",
    .tolerance = 1e-12,
};
