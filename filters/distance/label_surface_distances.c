/* A label's surface is its voxels that share a face with another label or with the image's border.
 * Distances run between the centres of such voxels. docs/measuring-labels.md has the definitions.
 */
#include "grid/geometry.h"
#include "labels/shapes.h"

#include <voxgraft/body.h>

#include "kernels/distance/surfaces.cu.h"
#include "kernels/distance/surfaces.h"

#define SURFACE_PARAMETERS                                                                         \
    PARAMETERS({"percentile", VXG_REAL, 0, "95", "[0, 100]",                                       \
                .help = "For the two columns that leave out the farthest voxels."},                \
               {"tolerance", VXG_REAL, 0, "1", "[0, inf)",                                         \
                .help = "The longest distance that counts as a match in surface_dice, in mm."})

/* An axis of one voxel has no border, but a lone voxel is all border. */
VXG_BODY(keep_surface, (bool is_lone), {
    const int64_t label = IN_INTEGER(0);
    int64_t differences = is_lone;
    FOR_AXES (axis) {
        const int64_t across =
            (IN_INTEGER(0, STEP(axis)) ^ label) | (IN_INTEGER(0, -STEP(axis)) ^ label);
        differences |= SIZE(axis) > 1 ? across : 0;
    }
    OUT_INTEGER(0, differences ? label : 0);
});

static vxg_status note_size(vxg_job *job)
{
    return vxg_job_set_value(job, "is_lone", vxg_info_samples(vxg_job_input_info(job, 0)) == 1);
}

static const vxg_filter_type label_surfaces = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_surfaces",
    .help = "Makes all but the labels' outermost voxels 0.",
    .inputs = 1,
    .outputs = 1,
    .generate_output_information = note_size,
    .traversal = VXG_TRAVERSAL(&keep_surface, .radius = {1, 1, 1}, .border = VXG_BORDER_ZERO),
};

/* At right angles the spacings alone give the distances, without the round-off of the direction. */
static void measure_grid(const vxg_info *grid, surfaces *self)
{
    label_space *space = &self->space;
    *space = space_of(grid);
    double extent = 0;
    for (int i = 0; !is_sheared(grid) && i < 9; i++)
        space->steps[i / 3][i % 3] = i / 3 == i % 3 ? space->spacing[i / 3] : 0;
    for (int axis = 0; axis < 3; axis++)
        extent = fmax(extent, (double)grid->size[axis] * space->spacing[axis]);
    for (int axis = 0; axis < 3; axis++)
        self->morton_scales[axis] = space->spacing[axis] / extent * ((1 << MORTON_BITS) - 1);
}

static void plant_tree(vxg_job *job, surfaces *self)
{
    const label_map *map = &self->map;
    const vxg_view *keys = vxg_job_scratch(job, VXG_U64, self->points);
    const vxg_view *voxels = vxg_job_scratch(job, VXG_I64, self->points);
    self->keys = memory_in(keys);
    self->voxels = memory_in(voxels);
    self->groups = borrow(job, 2 * map->rows + 1, sizeof(int64_t));
    self->places = borrow(job, 3 * self->points, sizeof(double));
    RUN_STEP(job, surfaces, list_points, self, map->pieces);
    vxg_job_sort(job, VXG_RISING, keys, voxels, keys, voxels, NULL);
    RUN_STEP(job, surfaces, find_groups, self, 2 * map->rows + 1);
    RUN_STEP(job, surfaces, place_points, self, self->points);
    int levels = 0;
    for (int64_t boxes = parts(self->points, POINTS_IN_A_LEAF); boxes > 1;
         boxes = parts(boxes, 4)) {
        self->levels[levels + 1] = self->levels[levels] + boxes;
        levels++;
    }
    self->boxes = borrow(job, self->levels[levels], sizeof(bounds));
    for (int level = 0; level < levels; self->level = ++level)
        RUN_STEP(job, surfaces, build_boxes, self, self->levels[level + 1] - self->levels[level]);
}

static vxg_status tabulate(vxg_job *job)
{
    static const char *const names[SURFACE_MEASURES] = {
        "hausdorff_distance",    "percentile_hausdorff_distance", "pooled_percentile_distance",
        "mean_surface_distance", "mean_distance_from_source",     "mean_distance_from_target",
        "surface_dice"};
    surfaces self = {.fraction = vxg_job_real(job, "percentile") / 100,
                     .tolerance = vxg_job_real(job, "tolerance")};
    const label_map *map = &self.map;
    measure_grid(vxg_job_input_info(job, 0), &self);
    if (map_labels(job, 2, &(uint64_t){0}, &self.map) != VXG_OK)
        return vxg_job_status(job);
    if (map->rows > INT32_MAX)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "there are more than %d labels", INT32_MAX);
    self.label = add_label_column(job, map);
    self.counts[0] = add_column(job, map, "source_surface_count", VXG_I64);
    self.counts[1] = add_column(job, map, "target_surface_count", VXG_I64);
    for (int i = 0; i < SURFACE_MEASURES; i++)
        self.columns[i] = add_column(job, map, names[i], VXG_F64);
    if (map->rows == 0)
        return vxg_job_status(job);

    const vxg_view *before = vxg_job_scratch(job, VXG_I64, map->runs);
    const vxg_view *count = vxg_job_scratch(job, VXG_I64, 1);
    self.points_before = memory_in(before);
    RUN_STEP(job, surfaces, count_points, &self, map->runs);
    vxg_job_scan(job, VXG_EXCLUSIVE, before, before, count);
    self.points = fetch_count(job, count);
    plant_tree(job, &self);

    const vxg_view *ranks = vxg_job_scratch(job, VXG_U64, self.points);
    const vxg_view *distances = vxg_job_scratch(job, VXG_F64, self.points);
    const vxg_view *sums = vxg_job_scratch(job, VXG_F64, self.points);
    self.ranks = memory_in(ranks);
    self.distances = memory_in(distances);
    self.sums = memory_in(sums);
    RUN_STEP(job, surfaces, find_nearest, &self, self.points);
    vxg_job_sort(job, VXG_RISING, ranks, distances, ranks, distances, NULL);
    vxg_job_scan(job, VXG_INCLUSIVE, distances, sums, NULL);
    return RUN_STEP(job, surfaces, report_surfaces, &self, map->rows);
}

static const vxg_filter_type surface_table = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "surface_table",
    .help = "Tabulates the distances between the voxels of each label in two images.",
    .inputs = 2,
    .flags = VXG_MAKES_TABLE,
    .parameters = SURFACE_PARAMETERS,
    .generate_data = tabulate,
    .gpu_generate_data = tabulate,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_add_type(inner, &label_surfaces, vxg_job_source(job, 0));
    vxg_filter *target = vxg_add_type(inner, &label_surfaces, vxg_job_source(job, 1));
    vxg_filter *table = vxg_add_type(inner, &surface_table, source);
    vxg_connect(table, 1, target, 0);
    vxg_job_forward(job, "percentile", table, "percentile");
    return vxg_job_forward(job, "tolerance", table, "tolerance");
}

const vxg_filter_type label_surface_distances_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_surface_distances",
    .help = "Tabulates each label's Hausdorff distance, its percentile, the mean surface distance "
            "and the surface Dice against in1.",
    .inputs = 2,
    .flags = VXG_MAKES_TABLE,
    .types = VXG_INTEGER_TYPES,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters = SURFACE_PARAMETERS,
    .generate_pipeline = generate_pipeline,
    .example = TWO_RATERS,
};
