/* image_registration_method and evaluate_metric: a registration whose pieces are chosen by name. */
#include "registration/method_level.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/registration/pose.h"

enum { ALL_VOXELS, REGULAR, RANDOM };
enum { MOST_LEVELS = 16 };

typedef struct method {
    vxg_job *job;
    pyramid pair[2];
    vxg_object *transform; /* that is optimised */
    vxg_object *outer;     /* the rest of the initial transform, or NULL */
    level_plan plan;
} method;

/* ---- The start ---- */

/* Its cells cover the fixed domain. */
static vxg_object *new_bspline(const method *self)
{
    vxg_info grid = self->pair->domain;
    const vxg_affine to_point = vxg_affine_index_to_point(&grid);
    int64_t cells[VXG_AXES] = {0};
    double first[VXG_AXES] = {0};
    if (vxg_job_integers(self->job, "mesh_size", grid.dimension, cells) != VXG_OK)
        return NULL;
    for (int axis = 0; axis < grid.dimension; axis++) {
        const double voxels = (double)grid.size[axis] / (double)cells[axis];
        first[axis] = -0.5 - voxels;
        grid.spacing[axis] *= voxels;
        grid.size[axis] = cells[axis] + 3;
    }
    vxg_affine_apply(&to_point, first, grid.origin);
    grid.type = VXG_F64;
    grid.components = grid.dimension;
    vxg_image *zeros = vxg_image_new(&grid);
    vxg_object *made = zeros ? vxg_transform_bspline(zeros) : NULL;
    vxg_image_unref(zeros);
    return made;
}

static vxg_object *new_field(const method *self)
{
    vxg_info grid = *vxg_job_input_info(self->job, 0);
    grid.type = VXG_F64;
    grid.components = grid.dimension;
    vxg_image *zeros = vxg_image_new(&grid);
    vxg_object *made = zeros ? vxg_transform_displacement_field(zeros) : NULL;
    vxg_image_unref(zeros);
    return made;
}

static vxg_object *new_identity(const method *self, int kind)
{
    static const char *const names[] = {"translation",  "euler",      "versor",
                                        "versor_rigid", "similarity", "affine"};
    const int axes = self->pair->domain.dimension;
    return kind == BSPLINE ? new_bspline(self)
           : kind == DISPLACEMENT_FIELD
               ? new_field(self)
               : vxg_transform_new(names[kind], axes, 0, NULL, kind == TRANSLATION ? 0 : axes,
                                   self->pair->centre);
}

/* The parts of a transform from the second on. */
static vxg_status take_later_parts(method *self, const vxg_object *initial)
{
    for (int i = 1; vxg_transform_part(initial, i); i++) {
        vxg_object *before = self->outer, *part = vxg_transform_part(initial, i);
        self->outer =
            before ? vxg_transform_chain(2, (vxg_object *[]){before, part}) : vxg_object_ref(part);
        vxg_object_unref(before);
        if (!self->outer)
            return vxg_last_status();
    }
    return VXG_OK;
}

static vxg_status begin_method(method *self)
{
    vxg_job *job = self->job;
    vxg_object *initial = vxg_job_object(job, "initial_transform");
    vxg_object *first = initial ? vxg_transform_part(initial, 0) : NULL;
    const int given = first ? motion_kind_of(first) : -1;
    const int kind = vxg_job_count(job, "kind") ? (int)vxg_job_integer(job, "kind")
                     : given >= 0               ? given
                                                : EULER;
    if (kind != given)
        self->outer = initial ? vxg_object_ref(initial) : NULL;
    else if (take_later_parts(self, initial) != VXG_OK)
        return vxg_last_status();
    const vxg_transform_stage *outer = self->outer ? vxg_transform_stages(self->outer) : NULL;
    if (open_pyramids(job, outer && outer->image ? self->outer : NULL, self->pair) != VXG_OK)
        return vxg_last_status();
    self->transform = kind == given ? vxg_object_ref(first) : new_identity(self, kind);
    self->plan =
        (level_plan){.motion = {self->pair, self->pair + 1, self->transform,
                                outer && !outer->image ? outer->affine : vxg_affine_identity()},
                     .metric = vxg_job_text(job, "metric")};
    return self->transform ? VXG_OK : vxg_last_status();
}

static void end_method(method *self)
{
    close_pyramids(self->pair);
    vxg_object_unref(self->transform);
    vxg_object_unref(self->outer);
}

static void choose_samples(method *self, int64_t shrink_factor)
{
    const vxg_info *domain = &self->pair->domain;
    const int64_t strategy = vxg_job_integer(self->job, "metric_sampling_strategy");
    const double share =
        strategy == ALL_VOXELS ? 1 : vxg_job_real(self->job, "metric_sampling_percentage");
    double counts[VXG_AXES] = {0};
    for (int axis = 0; axis < domain->dimension; axis++)
        counts[axis] = (double)domain->size[axis] / (double)shrink_factor *
                       pow(share, 1.0 / domain->dimension);
    self->plan.cells = cells_of(self->pair, counts);
    self->plan.seed = strategy == RANDOM ? vxg_job_integer(self->job, "seed") : 0;
}

/* clang-format off */
#define METHOD_PARAMETERS                                                                          \
    {"metric", VXG_TEXT, .initial = "mattes_mutual_information",                                   \
     .help = "mean_squares, correlation, mattes_mutual_information, local_correlation or a "       \
             "filter of your own, and any of its parameters."},                                    \
    {"kind", VXG_CHOICE, VXG_OPTIONAL, .range = MOTION_KINDS,                                      \
     .help = "Of the transform. By default that of initial_transform, or else euler."},            \
    {"initial_transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &vxg_transform_type,            \
     .help = "The start. One of another kind stays fixed, and applies after the new one."},        \
    {"mesh_size", VXG_INTEGER, VXG_PER_AXIS, "8", "[1, 1000]",                                     \
     .help = "The cells of a new B-spline."},                                                      \
    {"metric_sampling_strategy", VXG_CHOICE, 0, "none", "none|regular|random",                     \
     .help = "All voxels, a coarser grid, or a random point in each cell of that grid."},          \
    {"metric_sampling_percentage", VXG_REAL, 0, "1", "(0, 1]",                                     \
     .help = "The samples for each voxel, in the last two cases."},                                \
    {"seed", VXG_INTEGER, 0, "1", "[1, 2147483646]", .help = "Of the random points."}
/* clang-format on */

/* ---- Evaluating ---- */

/* ITK lists a B-spline's parameters axis by axis. */
static vxg_status give_derivative(const method *self, double value, vxg_image *derivative)
{
    const vxg_info *grid = vxg_image_info(derivative);
    const int64_t count = vxg_info_samples(grid);
    const int64_t planes = motion_kind_of(self->transform) == BSPLINE ? grid->components : 1;
    const double *slopes = vxg_image_read(derivative, VXG_F64);
    const vxg_view *column = vxg_job_column(self->job, "derivative", VXG_F64, count);
    const vxg_view *measurements = vxg_job_measurements(self->job);
    if (!slopes || !column || !measurements)
        return slopes ? vxg_job_status(self->job) : vxg_last_status();
    for (int64_t i = 0; i < count; i++)
        ((double *)column->write)[i % planes * (count / planes) + i / planes] = slopes[i];
    *(double *)measurements->write = value;
    return VXG_OK;
}

static vxg_status evaluate(vxg_job *job)
{
    method self = {.job = job};
    vxg_image *derivative = NULL;
    double value = 0;
    vxg_status status = begin_method(&self);
    if (status == VXG_OK) {
        choose_samples(&self, 1);
        status = evaluate_level(job, &self.plan, &value, &derivative);
    }
    if (status == VXG_OK)
        status = give_derivative(&self, value, derivative);
    vxg_image_unref(derivative);
    end_method(&self);
    return status;
}

const vxg_filter_type evaluate_metric_filter = {
    REGISTRATION_INPUTS,
    .name = "evaluate_metric",
    .help = "Measures a metric of in0 and in1 under a transform, and its derivative by the "
            "parameters. in2 and in3 are masks.",
    .parameters = PARAMETERS(METHOD_PARAMETERS),
    .measurements = (const char *const[]){"metric", NULL},
    .generate_data = evaluate,
    .example = "metric=mean_squares",
    .tolerance = 1e-5,
};

/* ---- Optimising ---- */

static vxg_status run_levels(method *self, metric_course *course)
{
    vxg_job *job = self->job;
    const int levels = (int)larger(vxg_job_count(job, "shrink_factors_per_level"),
                                   vxg_job_count(job, "smoothing_sigmas_per_level"));
    int64_t factors[MOST_LEVELS];
    double sigmas[MOST_LEVELS];
    if (levels == 0 || levels > MOST_LEVELS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "there are %d levels, and must be 1 to %d", levels,
                        MOST_LEVELS);
    if (vxg_job_integers(job, "shrink_factors_per_level", levels, factors) != VXG_OK ||
        vxg_job_reals(job, "smoothing_sigmas_per_level", levels, sigmas) != VXG_OK)
        return vxg_job_status(job);
    self->plan.motion.update_variance = vxg_job_real(job, "variance_for_update_field");
    self->plan.optimiser = (optimiser_settings){
        (int)vxg_job_integer(job, "optimizer"),
        .iterations = vxg_job_integer(job, "number_of_iterations"),
        .rate = vxg_job_real(job, "learning_rate"), .least_step = vxg_job_real(job, "min_step"),
        .relaxation = vxg_job_real(job, "relaxation_factor")};
    for (int level = 0; level < levels; level++) {
        vxg_job_stage(job, (double)level / levels, (level + 1.0) / levels);
        choose_samples(self, factors[level]);
        self->plan.sigma = sigmas[level];
        vxg_object *better = optimise_level(job, &self->plan, course);
        if (!better)
            return vxg_last_status();
        vxg_object_unref(self->transform);
        self->plan.motion.transform = self->transform = better;
    }
    return correlate_level(job, self->plan, &(double){0});
}

static vxg_status give_results(const method *self, const metric_course *course)
{
    vxg_job_give(self->job, "transform",
                 self->outer
                     ? vxg_transform_chain(2, (vxg_object *[]){self->transform, self->outer})
                     : vxg_object_ref(self->transform));
    const vxg_view *measurements = vxg_job_measurements(self->job);
    if (measurements && course->items)
        *(double *)measurements->write = course->items[course->rows - 1].metric;
    return give_course(self->job, course, false);
}

static vxg_status optimise(vxg_job *job)
{
    method self = {.job = job};
    metric_course course = {0};
    vxg_status status = begin_method(&self);
    if (status == VXG_OK)
        status = run_levels(&self, &course);
    if (status == VXG_OK)
        status = give_results(&self, &course);
    free(course.items);
    end_method(&self);
    return status;
}

const vxg_filter_type image_registration_method_filter = {
    REGISTRATION_INPUTS,
    .name = "image_registration_method",
    .help = "Optimises a transform that brings in1 onto in0, with the metric, optimiser, samples "
            "and levels of your choice. in2 and in3 are masks.",
    .parameters = PARAMETERS(
        METHOD_PARAMETERS,
        {"optimizer", VXG_CHOICE, 0, "lbfgs", "regular_step_gradient_descent|lbfgs|adam",
         .help = "Each scales the parameters by the shifts that they cause."},
        {"learning_rate", VXG_REAL, 0, "1", "(0, inf)", .help = "The first step, in millimetres."},
        {"min_step", VXG_REAL, 0, "0.001", "(0, inf)",
         .help = "A level ends after two steps that are shorter, in millimetres."},
        {"relaxation_factor", VXG_REAL, 0, "0.5", "(0, 1)",
         .help = "Shortens the steps after one that went too far."},
        {"number_of_iterations", VXG_INTEGER, 0, "100", "[0, 1e6]",
         .help = "The most steps on each level."},
        {"shrink_factors_per_level", VXG_INTEGER, VXG_LIST, "1", "[1, inf)",
         .help = "By how much the samples lie further apart."},
        {"smoothing_sigmas_per_level", VXG_REAL, VXG_LIST, "0", "[0, 1e100]",
         .help = "Of a Gaussian over both images, in millimetres."},
        {"variance_for_update_field", VXG_REAL, 0, "0", "[0, inf)",
         .help = "Smooths the derivative of a field or B-spline, in its voxels squared."}),
    .measurements = (const char *const[]){"metric", NULL},
    .objects = (const vxg_object_output[]){{"transform", &vxg_transform_type}, {0}},
    .generate_data = optimise,
    .example = "metric=mean_squares number_of_iterations=2 learning_rate=0.1",
    .tolerance = 1e-4,
};
