/* The deformable stage's passes, and how stiff the field is in each. */
#include "registration/deformable.h"

/* The first follows the differences between two people. The second suits one body that has moved:
 * it nearly keeps volumes, and its wide windows give the say to clear structures. */
static const setting LOOSE = {.window = 0.8, .smoothing = 0.7, .shear = 0.45, .bulk = 0.45};
static const setting STIFF = {.window = 6, .smoothing = 2.2, .shear = 0.25, .bulk = 2.2};

typedef struct stage {
    vxg_job *job;
    levels pyramid;
    metric_kind metric;
    bool are_alike; /* the images' contrasts */
    metric_course *course;
    vxg_image *field;
    double roughness; /* of the field */
} stage;

/* Gives the findings, which `made` holds beside the field. */
static const double *compute_pass(vxg_job *job, const pass *plan, vxg_image *made[2])
{
    return compute_steps(job, build_pass, plan, 2, made) == VXG_OK
               ? vxg_image_read(made[1], VXG_F64)
               : NULL;
}

static vxg_status fail_without_overlap(void)
{
    return vxg_fail(VXG_ERROR_ARGUMENT, "the images do not overlap");
}

/* Across contrasts, local correlation would match an edge with any other of either sign. That shows
 * at the finest level: at coarser ones, the body's outline is alike in any two images. */
static vxg_status choose_metric(stage *self)
{
    const pass look = {self->pyramid.at, self->pyramid.intensities, LOCAL_CORRELATION,
                       .iterations = 1, .settings = LOOSE};
    vxg_image *made[2] = {0};
    const double *found = compute_pass(self->job, &look, made);
    vxg_status status = !found                   ? vxg_last_status()
                        : isnan(found[FINDINGS]) ? fail_without_overlap()
                                                 : VXG_OK;
    if (found && status == VXG_OK && isnan(found[AGREEMENT]))
        status = vxg_fail(VXG_ERROR_ARGUMENT, "one of the images is constant where they overlap");
    self->are_alike = found && found[AGREEMENT] > 0.7;
    if (!vxg_job_count(self->job, "metric") && !self->are_alike)
        self->metric = MATTES;
    release_images(2, made);
    return status;
}

/* Passes are numbered back from the last, which is a second one at the finest level. */
static const level *level_of(const stage *self, int number)
{
    return self->pyramid.at + larger(number - 1, 0);
}

static int64_t iterations_of(const stage *self, int number)
{
    static const int64_t halves[] = {3, 2, 6, 10};
    return parts(halves[smaller(number, 3)] * vxg_job_integer(self->job, "number_of_iterations"),
                 2);
}

/* From 0 for LOOSE to 1 for STIFF. If a loose field stays smooth, the true one is smoother still,
 * as between two scans of one body. What detail it has is then mostly noise. Unlike
 * contrasts never say enough for a loose field. */
static double caution_of(const stage *self, int number)
{
    const double rough = 0.3, smooth = 0.22;
    if (!self->are_alike)
        return 1;
    return number > 0 ? 0 : fmin(fmax((rough - self->roughness) / (rough - smooth), 0), 1);
}

static double blend(double share, double first, double second)
{
    return first + share * (second - first);
}

static setting setting_of(const stage *self, int number)
{
    const double caution = caution_of(self, number), factor = vxg_job_real(self->job, "stiffness");
    return (setting){blend(self->are_alike ? caution : 0, LOOSE.window, STIFF.window),
                     blend(caution, LOOSE.smoothing, STIFF.smoothing),
                     blend(caution, LOOSE.shear, STIFF.shear) * factor,
                     blend(caution, LOOSE.bulk, STIFF.bulk) * factor};
}

static vxg_status run_pass(stage *self, int number)
{
    const pass plan = {level_of(self, number),      self->pyramid.intensities, self->metric,
                       iterations_of(self, number), setting_of(self, number),  self->field};
    vxg_image *made[2] = {0};
    const double *found = compute_pass(self->job, &plan, made);
    vxg_status status = found ? VXG_OK : vxg_last_status();
    /* A thin mask may have vanished at a coarse level, which then has changed nothing. */
    if (found && !isnan(found[FINDINGS + plan.iterations - 1]))
        status = add_to_course(self->course, plan.iterations, found + FINDINGS);
    else if (found && number == 0)
        status = fail_without_overlap();
    self->roughness = found ? found[ROUGHNESS] : 0;
    vxg_image_unref(self->field);
    vxg_image_unref(made[1]);
    self->field = made[0];
    return status;
}

static double work_of(const stage *self, int number)
{
    return (double)iterations_of(self, number) *
           (double)vxg_info_samples(vxg_image_info(level_of(self, number)->images[FIXED]));
}

static vxg_status run_passes(stage *self, double from, double to)
{
    double left = 0;
    for (int number = 0; number <= self->pyramid.count; number++)
        left += work_of(self, number);
    const double unit = (to - from) / left;
    vxg_job_stage(self->job, from, from);
    vxg_status status = choose_metric(self);
    for (int number = self->pyramid.count; status == VXG_OK && number >= 0; number--) {
        const double before = to - left * unit;
        left -= work_of(self, number);
        vxg_job_stage(self->job, fmax(before, from), fmin(to - left * unit, to));
        status = run_pass(self, number);
    }
    return status;
}

/* ---- The result ---- */

VXG_BODY_F32(turn_into_space, (), {
    FOR_AXES (row) {
        real sum = 0;
        FOR_AXES (axis)
            sum += DIRECTION(row, axis) * IN(0, 0, axis);
        OUT(0, row, sum);
}
});

static vxg_status build_whole_field(vxg_job *job, const void *data, vxg_filter **results)
{
    const stage *self = data;
    vxg_filter *nodes = add_samples(job, nodes_for(vxg_job_input_info(self->job, FIXED)), NULL);
    vxg_filter *whole = add_unfolding(job, add_refinement(job, nodes, add_image(job, self->field)));
    *results = vxg_job_add_body(
        job, VXG_TRAVERSAL(&turn_into_space, .components = VXG_ONE_PER_AXIS), whole);
    return vxg_job_status(job);
}

vxg_object *find_deformation(vxg_job *job, vxg_object *start, metric_course *course, double from,
                             double to)
{
    const metric_kind metric = vxg_job_count(job, "metric")
                                   ? (metric_kind)vxg_job_integer(job, "metric")
                                   : LOCAL_CORRELATION;
    stage self = {job, .metric = metric, .course = course};
    pyramid pair[2];
    vxg_status status = open_pyramids(job, NULL, pair);
    if (status == VXG_OK)
        status = open_levels(job, pair, start, metric == MEAN_SQUARES, &self.pyramid);
    close_pyramids(pair);
    if (status == VXG_OK)
        status = run_passes(&self, from, to);
    close_levels(&self.pyramid);
    vxg_job_stage(job, to, to);
    if (status == VXG_OK)
        status = compute_steps(job, build_whole_field, &self, 1, &self.field);
    vxg_object *found = status == VXG_OK ? vxg_transform_displacement_field(self.field) : NULL;
    vxg_image_unref(self.field);
    return found;
}
