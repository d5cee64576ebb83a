#include "registration/pyramid.h"

#include <voxgraft/body.h>

vxg_status check_registration_inputs(vxg_job *job)
{
    static const char *const names[] = {NULL, "moving image", "fixed mask", "moving mask"};
    const int axes = vxg_job_input_info(job, 0)->dimension;
    const vxg_object *initial = vxg_job_object(job, "initial_transform");
    for (int input = 1; input < vxg_job_inputs(job); input++) {
        const vxg_info *given = vxg_job_input_info(job, input);
        if (given && given->dimension != axes)
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "the fixed image has the dimension %d and the %s has %d", axes,
                            names[input], given->dimension);
    }
    if (initial && vxg_transform_dimension(initial) != axes)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "initial_transform has the dimension %d and the images have %d",
                        vxg_transform_dimension(initial), axes);
    return VXG_OK;
}

/* ---- Opening ---- */

/* What survey lists. */
enum {
    LOWEST,
    HIGHEST,
    FIRST_INDEX,
    LAST_INDEX = FIRST_INDEX + 3,
    INSIDE = LAST_INDEX + 3,
    BROKEN
};

VXG_BODY_F32(survey,
             (vxg_minimum lowest, vxg_maximum highest, vxg_minimum first_x, vxg_minimum first_y,
              vxg_minimum first_z, vxg_maximum last_x, vxg_maximum last_y, vxg_maximum last_z,
              vxg_sum inside, vxg_sum broken),
             {
                 const bool counts = !COMPONENTS(1) || IN(1) != 0;
                 const double unless_outside = counts ? 0 : NAN; /* which the extremes skip */
                 MINIMUM(lowest, IN(0) + unless_outside);
                 MAXIMUM(highest, IN(0) + unless_outside);
                 MINIMUM(first_x, (double)INDEX(0) + unless_outside);
                 MINIMUM(first_y, (double)INDEX(1) + unless_outside);
                 MINIMUM(first_z, (double)INDEX(2) + unless_outside);
                 MAXIMUM(last_x, (double)INDEX(0) + unless_outside);
                 MAXIMUM(last_y, (double)INDEX(1) + unless_outside);
                 MAXIMUM(last_z, (double)INDEX(2) + unless_outside);
                 SUM(inside, counts);
                 SUM(broken, IN(0) * 0 != 0);
             });

typedef struct opening {
    vxg_image *image, *mask;
    vxg_image *grid; /* onto which `bend` takes them */
    vxg_object *bend;
} opening;

static vxg_filter *add_formula(vxg_job *job, vxg_filter *input, const char *formula)
{
    vxg_filter *step = vxg_add(vxg_job_pipeline(job), "expression", input);
    vxg_set_text(step, "formula", formula);
    vxg_set_integer(step, "output_pixel_type", VXG_F32);
    return step;
}

static vxg_filter *add_resampling(vxg_job *job, vxg_filter *input, vxg_filter *grid,
                                  vxg_object *transform, bool is_mask)
{
    vxg_filter *step = vxg_add(vxg_job_pipeline(job), "resample", input);
    vxg_connect(step, 1, grid, 0);
    if (transform)
        vxg_set_object(step, "transform", transform);
    vxg_set_text(step, "interpolator", is_mask ? "nearest_neighbor" : "linear");
    vxg_set_integer(step, "use_nearest_neighbor_extrapolator", !is_mask);
    return step;
}

static vxg_status build_survey(vxg_job *job, const void *data, vxg_filter **results)
{
    const opening *given = data;
    vxg_filter *values = add_image(job, given->image), *mask = add_image(job, given->mask);
    if (vxg_image_info(given->image)->type != VXG_F32)
        values = add_formula(job, values, "a");
    if (mask)
        mask = add_resampling(job, add_formula(job, mask, "a != 0"), values, NULL, true);
    if (given->bend) {
        vxg_filter *grid = add_image(job, given->grid);
        mask = add_resampling(job, mask ? mask : add_formula(job, values, "1"), grid, given->bend,
                              true);
        values = add_resampling(job, values, grid, given->bend, false);
    }
    vxg_filter *found = vxg_job_add_body(
        job, VXG_TRAVERSAL(&survey, .bins = BROKEN + 1, .output_type = VXG_F64), values, mask);
    results[0] = add_download(job, found, 0);
    results[1] = values;
    results[2] = mask;
    return vxg_job_status(job);
}

static void set_domain(pyramid *self, const double *found)
{
    self->domain = *vxg_image_info(self->values);
    const vxg_affine to_point = vxg_affine_index_to_point(&self->domain);
    double first[VXG_AXES] = {0}, middle[VXG_AXES] = {0};
    for (int axis = 0; axis < self->domain.dimension; axis++) {
        first[axis] = found[FIRST_INDEX + axis];
        middle[axis] = (first[axis] + found[LAST_INDEX + axis]) / 2;
        self->domain.size[axis] = (int64_t)(found[LAST_INDEX + axis] - first[axis]) + 1;
    }
    vxg_affine_apply(&to_point, first, self->domain.origin);
    vxg_affine_apply(&to_point, middle, self->centre);
    self->fill = found[INSIDE] / (double)vxg_info_samples(&self->domain);
    self->lowest = found[LOWEST];
    self->highest = found[HIGHEST];
}

static vxg_status check_survey(const double *found, const char *name, const opening *given)
{
    if (found[BROKEN] > 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the %s image holds a NaN or an infinity", name);
    if (found[INSIDE] == 0 && given->bend)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the images do not overlap under initial_transform%s",
                        given->mask ? ", or the moving mask is empty" : "");
    if (found[INSIDE] == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the %s mask is empty, or lies outside its image",
                        name);
    if (found[LOWEST] == found[HIGHEST])
        return vxg_fail(VXG_ERROR_ARGUMENT, "the %s image is constant%s", name,
                        given->mask ? " inside its mask" : "");
    return VXG_OK;
}

static vxg_status open_pyramid(vxg_job *job, int input, vxg_object *bend, pyramid *self)
{
    const opening given = {vxg_job_input_image(job, input),
                           vxg_job_input_info(job, input + 2) ? vxg_job_input_image(job, input + 2)
                                                              : NULL,
                           vxg_job_input_image(job, 0), bend};
    vxg_image *made[3] = {0};
    vxg_status status = vxg_job_status(job);
    if (status == VXG_OK)
        status = compute_steps(job, build_survey, &given, given.mask || bend ? 3 : 2, made);
    if (status != VXG_OK)
        return status;
    self->values = made[1];
    self->mask = made[2];
    const double *found = vxg_image_read(made[0], VXG_F64);
    status = found ? check_survey(found, input ? "moving" : "fixed", &given) : vxg_last_status();
    if (found && status == VXG_OK)
        set_domain(self, found);
    vxg_image_unref(made[0]);
    return status;
}

vxg_status open_pyramids(vxg_job *job, vxg_object *bend, pyramid pair[2])
{
    pair[0] = pair[1] = (pyramid){0};
    vxg_job_stage(job, 0, 0);
    vxg_status status = open_pyramid(job, 0, NULL, pair);
    return status == VXG_OK ? open_pyramid(job, 1, bend, pair + 1) : status;
}

void close_pyramids(pyramid pair[2])
{
    for (int i = 0; i < 2; i++) {
        release_images(1, &pair[i].values);
        release_images(1, &pair[i].mask);
    }
}

/* ---- Cells ---- */

double edge_of(const pyramid *self, int axis)
{
    return (double)self->domain.size[axis] * self->domain.spacing[axis];
}

/* An axis of one voxel says nothing about the size of things. */
double extent_of(const pyramid *self)
{
    double volume = 1, axes = 0;
    for (int axis = 0; axis < self->domain.dimension; axis++) {
        volume *= self->domain.size[axis] > 1 ? edge_of(self, axis) : 1;
        axes += self->domain.size[axis] > 1;
    }
    return pow(volume, 1 / axes);
}

vxg_info cells_of(const pyramid *self, const double *counts)
{
    vxg_info cells = self->domain;
    const vxg_affine to_point = vxg_affine_index_to_point(&cells);
    double first[VXG_AXES] = {0};
    for (int axis = 0; axis < cells.dimension; axis++) {
        const int64_t count = cells.size[axis] > 1 ? larger((int64_t)round(counts[axis]), 1) : 1;
        const double voxels = (double)cells.size[axis] / (double)count;
        first[axis] = (voxels - 1) / 2;
        cells.spacing[axis] *= voxels;
        cells.size[axis] = count;
    }
    vxg_affine_apply(&to_point, first, cells.origin);
    cells.type = VXG_U8;
    return cells;
}

vxg_info even_cells_of(const pyramid *self, double count)
{
    /* A thin axis has one cell in any case, which leaves fewer for the others. */
    double counts[VXG_AXES] = {0}, edge = extent_of(self);
    for (int round = 0; round < 32; round++) {
        double total = 1;
        for (int axis = 0; axis < self->domain.dimension; axis++)
            total *= counts[axis] =
                self->domain.size[axis] > 1 ? fmax(edge_of(self, axis) / edge, 1.0) : 1;
        edge *= cbrt(total / count);
    }
    return cells_of(self, counts);
}

/* ---- Levels ---- */

VXG_BODY_F32(clamp_and_scale, (real lowest, real highest, real scale),
             { OUT(0, (fmin(fmax(IN(0), lowest), highest) - lowest) * scale); });

vxg_filter *add_level(vxg_job *job, const pyramid *self, double sigma, bool may_shrink)
{
    const vxg_info *grid = vxg_image_info(self->values);
    int64_t factors[VXG_AXES] = {0};
    double variances[VXG_AXES] = {0};
    bool shrinks = false;
    for (int axis = 0; axis < grid->dimension; axis++) {
        const double spacing = grid->spacing[axis];
        const double most =
            may_shrink ? fmin(1.5 * sigma / spacing, (double)grid->size[axis] / 8) : 1;
        const double factor = floor(fmax(most, 1.0));
        factors[axis] = (int64_t)factor;
        variances[axis] = sigma * sigma - (factor * factor - 1) * spacing * spacing / 12;
        shrinks |= factor > 1;
    }
    vxg_filter *level = add_image(job, self->values);
    if (self->scale) {
        level = vxg_job_add_body(job, VXG_TRAVERSAL(&clamp_and_scale), level);
        vxg_set_real(level, "lowest", self->lowest);
        vxg_set_real(level, "highest", self->highest);
        vxg_set_real(level, "scale", self->scale);
    }
    if (shrinks) {
        level = vxg_add(vxg_job_pipeline(job), "bin_shrink", level);
        vxg_set_integers(level, "shrink_factors", grid->dimension, factors);
    }
    if (sigma > 0) {
        level = vxg_add(vxg_job_pipeline(job), "discrete_gaussian", level);
        vxg_set_reals(level, "variance", grid->dimension, variances);
    }
    return level;
}

/* ---- Samples ---- */

/* From -1/2 to 1/2, by the finaliser of MurmurHash3. */
VXG_SHARED_SOURCE(
    scattering, VXG_INLINE double scatter(uint32_t bits) {
        bits = (bits ^ bits >> 16) * 0x85ebca6bU;
        bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
        return (int)(bits ^ bits >> 16) * (1 / 4294967296.0);
    });

VXG_BODY_F32(take_samples, (int seed, const double *centre, const double *jitter), {
    const uint32_t cell = (uint32_t)(INDEX(0) + SIZE(0) * (INDEX(1) + SIZE(1) * INDEX(2)));
    double point[VXG_AXES] = {0};
    int64_t nearest[VXG_AXES] = {0};
    FOR_AXES (axis)
        point[axis] = POINT(axis);
    FOR_AXES (along) {
        const double way =
            jitter[along] * scatter(3 * cell + (uint32_t)along + (uint32_t)seed * 0x9e3779b9U);
        FOR_AXES (axis)
            point[axis] += way * DIRECTION(axis, along);
    }
    FOR_AXES (axis) {
        OUT(2, axis, point[axis] - centre[axis]);
        nearest[axis] = COMPONENTS(2) ? (int)(POSITION_IN(2, point, axis) + 0.5) : 0;
    }
    OUT(0, SAMPLE(1, point).value);
    OUT(1, COMPONENTS(2) ? AT(2, nearest) : 1);
});

vxg_status describe_samples(vxg_job *job)
{
    vxg_job_output_info(job, SAMPLED_VECTORS)->components = vxg_job_input_info(job, 0)->dimension;
    return VXG_OK;
}

static const vxg_filter_type sampling_step = {
    PRIVATE_STEP("take_samples", 2, 3),
    .optional_inputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS({"seed", .kind = VXG_INTEGER}, {"centre", VXG_REAL, .flags = VXG_LIST},
                             {"jitter", VXG_REAL, .flags = VXG_LIST}),
    .generate_output_information = describe_samples,
    .traversal = VXG_TRAVERSAL(&take_samples, .source = scattering),
};

vxg_filter *add_sampling(vxg_job *job, const pyramid *self, vxg_filter *level,
                         const vxg_info *cells, int64_t seed)
{
    double jitter[VXG_AXES] = {0};
    for (int axis = 0; axis < cells->dimension; axis++)
        jitter[axis] = seed && self->domain.size[axis] > 1 ? cells->spacing[axis] : 0;
    vxg_filter *step =
        vxg_add_type(vxg_job_pipeline(job), &sampling_step, add_samples(job, *cells, NULL));
    vxg_connect(step, 1, level, 0);
    if (self->mask)
        vxg_connect(step, 2, add_image(job, self->mask), 0);
    vxg_set_integer(step, "seed", seed % INT32_MAX);
    vxg_set_reals(step, "centre", VXG_AXES, self->centre);
    vxg_set_reals(step, "jitter", VXG_AXES, jitter);
    return step;
}
