/* The deformable stage's pyramid. The moving image is resampled once, onto the fixed grid with a
 * margin, so the levels need not know what kind of transform came before. */
#include "registration/deformable.h"

#include <voxgraft/affine.h>

enum { FEWEST_VOXELS = 2000 }; /* in a level */

/* ---- Intensities ---- */

VXG_BODY_F32(sum_powers, (double first, vxg_sums powers), {
    const double weight = !COMPONENTS(1) || IN(1) != 0, value = IN(0) - first;
    SUM(powers + 0, weight);
    SUM(powers + 1, weight * value);
    SUM(powers + 2, weight * value * value);
});

static vxg_status build_powers(vxg_job *job, const void *data, vxg_filter **results)
{
    const pyramid *given = data;
    vxg_filter *step = vxg_job_add_body(
        job, VXG_TRAVERSAL(&sum_powers, .sums = 3, .bins = 3, .output_type = VXG_F64),
        add_image(job, given->values), add_image(job, given->mask));
    vxg_set_real(step, "first", given->lowest);
    results[0] = add_download(job, step, 0);
    return vxg_job_status(job);
}

/* Outliers would crowd all other values into a few bins, so the range ends at 4 deviations. */
static vxg_status find_intensities(vxg_job *job, const pyramid *given, struct intensities *found)
{
    vxg_image *listed = NULL;
    const double *powers = compute_steps(job, build_powers, given, 1, &listed) == VXG_OK
                               ? vxg_image_read(listed, VXG_F64)
                               : NULL;
    if (powers) {
        const double mean = powers[1] / powers[0];
        found->mean = given->lowest + mean;
        found->scale = 1 / sqrt(powers[2] / powers[0] - mean * mean);
        found->range[0] = fmax((given->lowest - found->mean) * found->scale, -4);
        found->range[1] = fmin((given->highest - found->mean) * found->scale, 4);
    }
    vxg_image_unref(listed);
    return powers ? VXG_OK : vxg_last_status();
}

/* ---- The finest level ---- */

static int64_t margin_along(const vxg_info *grid, int axis)
{
    return grid->size[axis] > 1 ? grid->size[axis] / 12 + 2 : 0;
}

/* The part of the fixed grid around its mask. It starts at a node. */
static vxg_info grid_around_mask(const pyramid *fixed)
{
    vxg_info grid = *vxg_image_info(fixed->values);
    const vxg_affine to_index = vxg_affine_point_to_index(&grid),
                     to_point = vxg_affine_index_to_point(&grid);
    double first[VXG_AXES];
    vxg_affine_apply(&to_index, fixed->domain.origin, first);
    for (int axis = 0; axis < grid.dimension; axis++) {
        const int64_t margin = margin_along(&fixed->domain, axis), inside = llround(first[axis]);
        const int64_t start = larger(inside - margin, 0) / 2 * 2;
        grid.size[axis] =
            smaller(inside + fixed->domain.size[axis] + margin, grid.size[axis]) - start;
        first[axis] = (double)start;
    }
    vxg_affine_apply(&to_point, first, grid.origin);
    return grid;
}

vxg_info with_margins(vxg_info grid, double *margins)
{
    const vxg_affine to_point = vxg_affine_index_to_point(&grid);
    double corner[VXG_AXES] = {0};
    for (int axis = 0; axis < grid.dimension; axis++) {
        margins[axis] = (double)margin_along(&grid, axis);
        corner[axis] = -margins[axis];
        grid.size[axis] += 2 * margin_along(&grid, axis);
    }
    vxg_affine_apply(&to_point, corner, grid.origin);
    return grid;
}

typedef struct alignment {
    const pyramid *given;
    const struct intensities *intensities;
    vxg_info grid;
    vxg_object *transform;
    const char *interpolator;
} alignment;

static vxg_filter *add_aligned(vxg_job *job, const alignment *self, vxg_filter *image)
{
    vxg_filter *aligned = vxg_add(vxg_job_pipeline(job), "resample", image);
    vxg_connect(aligned, 1, add_samples(job, self->grid, NULL), 0);
    if (self->transform)
        vxg_set_object(aligned, "transform", self->transform);
    return aligned;
}

VXG_BODY_F32(standardize, (double mean, double scale), { OUT(0, (IN(0) - mean) * scale); });

static vxg_status build_aligned(vxg_job *job, const void *data, vxg_filter **results)
{
    const alignment *self = data;
    vxg_filter *values =
        vxg_job_add_body(job, VXG_TRAVERSAL(&standardize), add_image(job, self->given->values));
    vxg_set_real(values, "mean", self->intensities->mean);
    vxg_set_real(values, "scale", self->intensities->scale);
    results[0] = add_aligned(job, self, values);
    vxg_set_integer(results[0], "antialias",
                    mean_spacing(&self->grid) >
                        1.5 * mean_spacing(vxg_image_info(self->given->values)));
    vxg_set_text(results[0], "interpolator", self->interpolator);
    vxg_set_real(results[0], "default_pixel_value", NAN);
    if (self->given->mask)
        results[1] = add_aligned(job, self, add_image(job, self->given->mask));
    return vxg_job_status(job);
}

static vxg_status align(vxg_job *job, const alignment *plan, int input, level *finest)
{
    vxg_image *made[2] = {0};
    const vxg_status status =
        compute_steps(job, build_aligned, plan, plan->given->mask ? 2 : 1, made);
    finest->images[input] = made[0];
    finest->images[FIXED_MASK + input] = made[1];
    return status;
}

/* ---- Coarser levels ---- */

/* Takes every second voxel along an axis, after a binomial filter over those that count. */
VXG_BODY_F32(halve, (int along), {
    real sum = 0, weights = 0, middle = 0;
    FOR_FIRST (i, 5) {
        const int tap = i - 2;
        int64_t index[VXG_AXES] = {0};
        FOR_AXES (axis)
            index[axis] = axis == along ? 2 * INDEX(axis) + tap : INDEX(axis);
        const real value = AT(0, index), weight = tap == 0 ? 6 : tap * tap == 1 ? 4 : 1;
        middle = tap == 0 ? value : middle;
        sum += value == value ? weight * value : 0;
        weights += value == value ? weight : 0;
    }
    OUT(0, middle == middle ? sum / weights : middle);
});

static vxg_status describe_halved(vxg_job *job)
{
    vxg_info *grid = vxg_job_output_info(job, 0);
    const int64_t axis = vxg_job_integer(job, "along");
    grid->size[axis] = parts(grid->size[axis], 2);
    grid->spacing[axis] *= 2;
    return VXG_OK;
}

typedef struct halving {
    vxg_image *image;
    unsigned axes;
} halving;

static vxg_status build_halved(vxg_job *job, const void *data, vxg_filter **results)
{
    static const vxg_parameter along[] = {{"along", VXG_INTEGER, .help = NULL}, {0}};
    static const vxg_traversal traversal = {.body = &halve};
    static const vxg_filter_type step = {PRIVATE_STEP("halve", 1, 1), .parameters = along,
                                         .generate_output_information = describe_halved,
                                         .traversal = &traversal};
    const halving *self = data;
    *results = add_image(job, self->image);
    for (int axis = 2; axis >= 0; axis--)
        if (self->axes >> axis & 1) {
            *results = vxg_add_type(vxg_job_pipeline(job), &step, *results);
            vxg_set_integer(*results, "along", axis);
        }
    return vxg_job_status(job);
}

/* The set of axes to halve next: the finest, so that voxels become cubes. Empty after the last. */
static unsigned axes_to_halve(const vxg_info *grid)
{
    double finest = INFINITY, voxels = 1;
    unsigned axes = 0;
    for (int axis = 0; axis < grid->dimension; axis++)
        if (grid->size[axis] >= 8)
            finest = fmin(finest, grid->spacing[axis]);
    for (int axis = 0; axis < grid->dimension; axis++) {
        const bool halves = grid->size[axis] >= 8 && grid->spacing[axis] < 1.5 * finest;
        axes |= (unsigned)halves << axis;
        voxels *= (double)grid->size[axis] / (halves ? 2 : 1);
    }
    return voxels >= FEWEST_VOXELS ? axes : 0;
}

static vxg_status halve_level(vxg_job *job, const level *finer, unsigned axes, level *made)
{
    vxg_status status = VXG_OK;
    for (int axis = 0; axis < 3; axis++)
        made->margins[axis] = finer->margins[axis] / (axes >> axis & 1 ? 2 : 1);
    for (int i = 0; status == VXG_OK && i < LEVEL_IMAGES; i++)
        if (finer->images[i])
            status = compute_steps(job, build_halved, &(halving){finer->images[i], axes}, 1,
                                   made->images + i);
    return status;
}

vxg_status open_levels(vxg_job *job, const pyramid pair[2], vxg_object *start, bool shares_factors,
                       levels *self)
{
    *self = (levels){.count = 1};
    struct intensities *found = self->intensities;
    const vxg_info grid = grid_around_mask(pair + FIXED);
    const alignment fixed = {pair + FIXED, found, grid, NULL, "nearest_neighbor"};
    const alignment moving = {pair + MOVING, found + !shares_factors,
                              with_margins(grid, self->at->margins), start, "bspline"};
    if (find_intensities(job, pair + FIXED, found + FIXED) != VXG_OK ||
        find_intensities(job, pair + MOVING, found + MOVING) != VXG_OK ||
        align(job, &fixed, FIXED, self->at) != VXG_OK ||
        align(job, &moving, MOVING, self->at) != VXG_OK)
        return vxg_last_status();
    for (level *last = self->at; self->count < MOST_LEVELS; last++) {
        const unsigned axes = axes_to_halve(vxg_image_info(last->images[FIXED]));
        if (!axes)
            break;
        if (halve_level(job, last, axes, self->at + self->count++) != VXG_OK)
            return vxg_last_status();
    }
    return VXG_OK;
}

void close_levels(levels *self)
{
    for (int i = 0; i < self->count; i++)
        release_images(LEVEL_IMAGES, self->at[i].images);
}

/* ---- What a pass reads ---- */

VXG_BODY_F32(leave_out, (), { OUT(0, IN(1) >= 0.5F ? IN(0) : NAN); });

static vxg_filter *add_masked(vxg_job *job, const level *self, int input)
{
    vxg_filter *image = add_image(job, self->images[input]),
               *mask = add_image(job, self->images[FIXED_MASK + input]);
    return mask ? vxg_job_add_body(job, VXG_TRAVERSAL(&leave_out), image, mask) : image;
}

vxg_filter *add_moving(vxg_job *job, const level *self)
{
    return add_masked(job, self, MOVING);
}

vxg_info nodes_for(const vxg_info *grid)
{
    vxg_info nodes = *grid;
    for (int axis = 0; axis < grid->dimension; axis++) {
        nodes.size[axis] = grid->size[axis] / 2 + 1;
        nodes.spacing[axis] *= 2;
    }
    return nodes;
}

VXG_BODY_F32(gather_cells, (), {
    FOR_CORNERS (corner)
    {
        int64_t index[VXG_AXES] = {0};
        bool is_inside = true;
        FOR_AXES (axis) {
    index[axis] = 2 * INDEX(axis) + (corner >> axis & 1);
    is_inside &= index[axis] < INPUT_SIZE(1, axis);
        }
        const real value = AT(1, index);
        OUT(0, corner, is_inside ? value : NAN);
}
});

vxg_filter *add_cells(vxg_job *job, const level *self)
{
    const vxg_info nodes = nodes_for(vxg_image_info(self->images[FIXED]));
    vxg_filter *grid = add_samples(job, nodes, NULL), *fixed = add_masked(job, self, FIXED);
    return vxg_job_add_body(job, VXG_TRAVERSAL(&gather_cells, .components = 1 << nodes.dimension),
                            grid, fixed);
}
