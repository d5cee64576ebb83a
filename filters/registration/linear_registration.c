/* The rigid and affine stages of a registration, with settings that follow from the images. A
 * search finds the start. Each level then optimises a change that applies before the map so far. */
#include "registration/linear_search.h"
#include "registration/method_level.h"

#include <math.h>
#include <stdlib.h>

enum { RIGID_STAGE, AFFINE_STAGE, STAGES };
enum { MEAN_SQUARES, CORRELATION, MATTES, LOCAL_CORRELATION };

static const char *const METRICS[] = {"mean_squares", "correlation",
                                      "mattes_mutual_information number_of_histogram_bins=40",
                                      "local_correlation radius=1 noise_variance=1e-5"};

/* Lengths are in parts of the fixed image's extent. */
enum { LEVELS = 3, MOST_CELLS = 640000 };
static const struct level {
    double sigma, samples, least_step;
} PYRAMID[LEVELS] = {{1.0 / 64, 12000, 1e-3}, {1.0 / 128, 40000, 3e-4}, {1.0 / 512, 160000, 2e-5}};

typedef struct stages {
    vxg_job *job;
    pyramid pair[2];
    const pyramid *fixed, *moving; /* of the two, perhaps swapped */
    vxg_affine map;                /* from the one to the other */
    bool wants[STAGES];
    int metric;
    metric_course course;
} stages;

static level_plan plan_level(const stages *self, int which)
{
    const struct level *level = &PYRAMID[which];
    const pyramid *fixed = self->fixed;
    const double extent = extent_of(fixed), voxels = (double)vxg_info_samples(&fixed->domain);
    /* The windows of local correlation make each sample dear, and must span several voxels. */
    const bool has_windows = self->metric == LOCAL_CORRELATION;
    const double samples = fmin(level->samples / fixed->fill, MOST_CELLS) / (has_windows ? 4 : 1);
    return (level_plan){.motion = {fixed, self->moving, .outer = self->map},
                        .metric = METRICS[self->metric],
                        .sigma = level->sigma * extent,
                        .may_shrink = true,
                        .cells =
                            even_cells_of(fixed, fmin(samples, has_windows ? voxels : 2 * voxels)),
                        .seed = 2 + which,
                        .optimiser = {LBFGS, .iterations = 60, .rate = level->sigma * extent,
                                      .least_step = level->least_step * extent, .relaxation = 0.5}};
}

static vxg_status run_level(stages *self, bool is_affine, int which)
{
    const int axes = self->fixed->domain.dimension;
    vxg_object *start =
        vxg_transform_new(is_affine ? "affine" : "euler", axes, 0, NULL, axes, self->fixed->centre);
    level_plan plan = plan_level(self, which);
    plan.motion.transform = start;
    self->course.stage = is_affine;
    self->course.level = which;
    vxg_object *change = start ? optimise_level(self->job, &plan, &self->course) : NULL;
    if (change)
        self->map = vxg_affine_compose(&self->map, &vxg_transform_stages(change)->affine);
    vxg_object_unref(start);
    vxg_object_unref(change);
    return change ? VXG_OK : vxg_last_status();
}

/* Smoothing leaves a trace of slope in a constant overlap, which is all in one bin. */
static bool is_blind(const stages *self)
{
    return self->metric == MATTES && self->course.items[self->course.rows - 1].metric > -1e-9;
}

/* Organs do not quite fit an affine map. A global metric then follows the strongest edges, and
 * local correlation finds the map that suits all parts. But it needs images that are alike. */
static vxg_status judge_likeness(stages *self)
{
    vxg_object *identity = vxg_transform_translation(self->fixed->domain.dimension, NULL);
    double square = 0;
    level_plan plan = plan_level(self, 0);
    plan.motion.transform = identity;
    vxg_status status = identity ? correlate_level(self->job, plan, &square) : vxg_last_status();
    vxg_object_unref(identity);
    if (square > 0.25 && !is_blind(self) && self->wants[AFFINE_STAGE] &&
        !vxg_job_count(self->job, "metric"))
        self->metric = LOCAL_CORRELATION;
    return status;
}

/* Before an affine stage, the rigid one only has to come near. */
static vxg_status run_levels(stages *self)
{
    static const double PROGRESS[LEVELS + 1] = {0.3, 0.35, 0.5, 1};
    const bool is_affine = self->wants[AFFINE_STAGE];
    vxg_status status = is_affine && self->wants[RIGID_STAGE] ? run_level(self, false, 0) : VXG_OK;
    for (int level = 0; status == VXG_OK && level < LEVELS; level++) {
        vxg_job_stage(self->job, PROGRESS[level], PROGRESS[level + 1]);
        status = run_level(self, is_affine, level);
        if (status == VXG_OK && level == 0)
            status = judge_likeness(self);
    }
    return status == VXG_OK && is_blind(self) ? fail_as_constant() : status;
}

/* Mean squares needs the same scale for both. */
static void share_range(pyramid *a, pyramid *b)
{
    a->lowest = b->lowest = fmin(a->lowest, b->lowest);
    a->highest = b->highest = fmax(a->highest, b->highest);
    a->scale = b->scale = 1 / (a->highest - a->lowest);
}

static vxg_status find_map(stages *self, bool has_initial)
{
    vxg_job *job = self->job;
    double centroids[2][VXG_AXES];
    if (look_over(job, self->pair, centroids[0]) != VXG_OK ||
        look_over(job, self->pair + 1, centroids[1]) != VXG_OK)
        return vxg_last_status();
    if (self->metric == MEAN_SQUARES)
        share_range(self->pair, self->pair + 1);
    /* Samples belong in the smaller image, or most would be wasted. */
    const bool swaps = extent_of(self->pair + 1) < 0.75 * extent_of(self->pair);
    self->fixed = self->pair + swaps;
    self->moving = self->pair + !swaps;
    if (swaps)
        self->map = vxg_affine_inverse(&self->map);
    const int starts = (int)vxg_job_integer(job, "number_of_starts");
    if (starts > 1 &&
        search_pose(job, self->fixed, self->moving, centroids[swaps], centroids[!swaps], starts,
                    has_initial ? 1.3 : 1.1, &self->map) != VXG_OK)
        return vxg_last_status();
    const double before = vxg_affine_determinant(&self->map);
    if (run_levels(self) != VXG_OK)
        return vxg_last_status();
    if (!(vxg_affine_determinant(&self->map) / before > 0))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the images do not match: the affine stage has "
                                            "flattened one of them");
    if (swaps)
        self->map = vxg_affine_inverse(&self->map);
    return VXG_OK;
}

/* ---- The result ---- */

static bool is_rigid(const vxg_affine *map)
{
    bool is = vxg_affine_determinant(map) > 0;
    for (int i = 0; i < 9; i++) {
        const double *a = map->matrix[i / 3], *b = map->matrix[i % 3];
        is &= fabs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] - (i / 3 == i % 3)) < 1e-9;
    }
    return is;
}

/* About the fixed image's centre. */
static vxg_object *transform_of(const stages *self)
{
    const int axes = self->pair->domain.dimension;
    const double(*m)[VXG_AXES] = self->map.matrix, *centre = self->pair->centre;
    double translation[VXG_AXES], matrix[9];
    vxg_affine_apply(&self->map, centre, translation);
    for (int i = 0; i < axes * axes; i++)
        matrix[i] = m[i / axes][i % axes];
    for (int axis = 0; axis < axes; axis++)
        translation[axis] -= centre[axis];
    if (self->wants[AFFINE_STAGE] || !is_rigid(&self->map))
        return vxg_transform_affine(axes, matrix, translation, centre);
    /* The angle about z comes from what that about y leaves, which holds in a gimbal lock too. */
    const double y = atan2(-m[2][0], m[2][2]);
    const double x = atan2(m[2][1], hypot(m[2][0], m[2][2]));
    const double z =
        atan2(m[1][0] * cos(y) + m[1][2] * sin(y), m[0][0] * cos(y) + m[0][2] * sin(y));
    return vxg_transform_euler(axes, axes == 2 ? &z : (double[]){x, y, z}, translation, centre);
}

static vxg_status give_results(const stages *self, vxg_object *bend)
{
    vxg_object *found = transform_of(self);
    if (found && bend) {
        vxg_object *linear = found;
        found = vxg_transform_chain(2, (vxg_object *[]){linear, bend});
        vxg_object_unref(linear);
    }
    vxg_job_give(self->job, "transform", found);
    const vxg_view *measurements = vxg_job_measurements(self->job);
    if (measurements)
        *(double *)measurements->write = self->course.items[self->course.rows - 1].metric;
    return give_course(self->job, &self->course, true);
}

static vxg_status read_stages(stages *self)
{
    const int count = vxg_job_count(self->job, "stages");
    int64_t listed[STAGES] = {0};
    if (count > 0 && count <= STAGES)
        vxg_job_integers(self->job, "stages", count, listed);
    if (count == 0 || count > STAGES || (count == STAGES && listed[0] >= listed[1]))
        return vxg_fail(VXG_ERROR_ARGUMENT, "stages must be rigid, affine, or both in that order");
    for (int i = 0; i < count; i++)
        self->wants[listed[i]] = true;
    return VXG_OK;
}

static vxg_status generate_data(vxg_job *job)
{
    vxg_object *initial = vxg_job_object(job, "initial_transform");
    vxg_object *bend = initial && vxg_transform_stages(initial)->image ? initial : NULL;
    stages self = {
        job,
        .map = initial && !bend ? vxg_transform_stages(initial)->affine : vxg_affine_identity(),
        .metric = vxg_job_count(job, "metric") ? (int)vxg_job_integer(job, "metric") : MATTES};
    if (!isnormal(vxg_affine_determinant(&self.map)))
        return vxg_fail(VXG_ERROR_ARGUMENT, "initial_transform is singular");
    vxg_status status = read_stages(&self);
    if (status == VXG_OK)
        status = open_pyramids(job, bend, self.pair);
    if (status == VXG_OK)
        status = find_map(&self, initial != NULL);
    if (status == VXG_OK)
        status = give_results(&self, bend);
    close_pyramids(self.pair);
    free(self.course.items);
    return status;
}

const vxg_filter_type linear_registration_filter = {
    REGISTRATION_INPUTS,
    .name = "linear_registration",
    .help = "Finds the rigid or affine transform that brings in1 onto in0. in2 and in3 are masks.",
    .parameters = PARAMETERS(
        {"stages", VXG_CHOICE, VXG_LIST, "rigid,affine", "rigid|affine", .help = "Either or both."},
        {"metric", VXG_CHOICE, VXG_OPTIONAL,
         .range = "mean_squares|correlation|mattes_mutual_information|local_correlation",
         .help = "By default the mutual information, and for the affine stage of images that "
                 "are alike, local correlation."},
        {"initial_transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &vxg_transform_type,
         .help = "Where to start: a file, or @filter. The result includes it."},
        {"number_of_starts", VXG_INTEGER, 0, "12", "[1, 64]",
         .help = "The best of all rotations and shifts that are followed up. With 1, there is no "
                 "search."}),
    .measurements = (const char *const[]){"metric", NULL},
    .objects = (const vxg_object_output[]){{"transform", &vxg_transform_type}, {0}},
    .generate_data = generate_data,
    .example = "stages=rigid number_of_starts=1 in1=@in0",
    .tolerance = 1e-3,
};
