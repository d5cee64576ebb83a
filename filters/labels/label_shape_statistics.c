/* A row for each label but the background. kernels/labels/shapes.h has the arithmetic. */
#include "grid/geometry.h"
#include "labels/shapes.h"
#include "pixel_values.h"

#include "kernels/labels/shapes.cu.h"
#include "kernels/labels/shapes.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

label_space space_of(const vxg_info *grid)
{
    label_space space = {.dimension = grid->dimension};
    for (int i = 0; i < grid->dimension; i++) {
        space.origin[i] = grid->origin[i];
        space.spacing[i] = fabs(grid->spacing[i]);
        for (int axis = 0; axis < grid->dimension; axis++)
            space.steps[i][axis] = grid->direction[i][axis] * grid->spacing[axis];
    }
    return space;
}

/* A line stands for a voxel's volume over the length of its step, and a direction for its share of
 * all directions. In 3-D that is the area of its Voronoi cells on the sphere, for cubic voxels. */
static void weigh_directions(shapes *self)
{
    static const double shares[2][3] = {{0.25, 0.25, 0},
                                        {0.09155578240952, 0.07396125575216, 0.07039127956464}};
    const label_space *space = &self->space;
    for (int axes = 1; axes < 1 << space->dimension; axes++) {
        double squares = 0;
        for (int axis = 0; axis < space->dimension; axis++)
            squares += (axes >> axis & 1) * space->spacing[axis] * space->spacing[axis];
        double share = shares[space->dimension - 2][COUNT_BITS((unsigned)axes) - 1];
        self->crofton_weights[axes - 1] =
            (space->dimension == 2 ? acos(-1.0) : 4) * share * self->voxel_volume / sqrt(squares);
    }
    for (int axis = 0; axis < space->dimension; axis++)
        self->face_areas[axis] = self->voxel_volume / space->spacing[axis];
}

inertia_columns add_inertia_columns(vxg_job *job, const label_map *map, const char *prefix)
{
    static const char *const ends[] = {"elongation", "flatness", "principal_moments",
                                       "principal_axes"};
    char names[4][32];
    for (int i = 0; i < 4; i++)
        snprintf(names[i], sizeof names[i], "%s%s", prefix, ends[i]);
    int axes = vxg_job_input_info(job, 0)->dimension;
    inertia_columns made = {.elongation = add_column(job, map, names[0], VXG_F64)};
    made.flatness = add_column(job, map, names[1], VXG_F64);
    add_numbered_columns(job, names[2], VXG_F64, map->rows, axes, (void *)made.moments);
    add_numbered_columns(job, names[3], VXG_F64, map->rows, axes * axes, (void *)made.axes);
    return made;
}

static void add_shape_columns(vxg_job *job, shapes *self)
{
    const label_map *map = &self->map;
    int axes = self->space.dimension;
    self->label = add_label_column(job, map);
    self->count = add_column(job, map, "number_of_pixels", VXG_I64);
    self->size = add_column(job, map, "physical_size", VXG_F64);
    add_axis_columns(job, "centroid", VXG_F64, map->rows, axes, (void *)self->centroid);
    add_numbered_columns(job, "bounding_box", VXG_I64, map->rows, 2 * axes, (void *)self->box);
    self->on_border = add_column(job, map, "number_of_pixels_on_border", VXG_I64);
    self->perimeter_on_border = add_column(job, map, "perimeter_on_border", VXG_F64);
    self->radius = add_column(job, map, "equivalent_spherical_radius", VXG_F64);
    self->sphere_perimeter = add_column(job, map, "equivalent_spherical_perimeter", VXG_F64);
    add_numbered_columns(job, "equivalent_ellipsoid_diameter", VXG_F64, map->rows, axes,
                         (void *)self->ellipsoid);
    self->inertia = add_inertia_columns(job, map, "");
    if (!vxg_job_integer(job, "compute_perimeter"))
        return;
    self->perimeter = add_column(job, map, "perimeter", VXG_F64);
    self->border_ratio = add_column(job, map, "perimeter_on_border_ratio", VXG_F64);
    self->roundness = add_column(job, map, "roundness", VXG_F64);
}

vxg_status tabulate_shapes(vxg_job *job, bool with_oriented_box, label_map *map)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    uint64_t background = bits_of_parameter(job, "background_value", grid->type);
    if (map_labels(job, 1, &background, map) != VXG_OK)
        return vxg_job_status(job);
    shapes self = {*map, space_of(grid), voxel_volume(grid),
                   .tallies = borrow(job, map->pieces, sizeof(shape_tally))};
    weigh_directions(&self);
    add_shape_columns(job, &self);
    RUN_STEP(job, shapes, tally_shapes, &self, map->pieces);
    merge_tallies(job, map, self.tallies,
                  (tally_layout){offsetof(shape_tally, lowest) / sizeof(uint64_t), .maxima = 6});
    RUN_STEP(job, shapes, report_shapes, &self, map->rows);
    if (vxg_job_integer(job, "compute_feret_diameter"))
        add_feret_diameter(job, map, self.box);
    if (with_oriented_box)
        add_oriented_box(job, map, &self.inertia);
    return fill_view(job, vxg_job_measurements(job), &(double){(double)map->rows});
}

vxg_status check_shapes(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    for (int axis = 0; axis < info->dimension; axis++) {
        double size = (double)info->size[axis];
        if ((double)vxg_info_samples(info) * size * size > 0x1p65)
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "axis %d has %" PRId64 " voxels, too many to sum their squares", axis,
                            info->size[axis]);
    }
    return check_label(job, "background_value");
}

static vxg_status tabulate(vxg_job *job)
{
    label_map map;
    return tabulate_shapes(job, vxg_job_integer(job, "compute_oriented_bounding_box"), &map);
}

const vxg_filter_type label_shape_statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_shape_statistics",
    .help = "Tabulates each label's size, place, surface, roundness and principal axes.",
    .inputs = 1,
    .flags = VXG_MAKES_TABLE,
    .types = VXG_INTEGER_TYPES,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters =
        PARAMETERS(SHAPE_PARAMETERS, {"compute_oriented_bounding_box", VXG_BOOLEAN, 0, "0",
                                      .help = "Adds the smallest box along the principal axes."}),
    .measurements = (const char *const[]){"number_of_labels", NULL},
    .generate_output_information = check_shapes,
    .generate_data = tabulate,
    .gpu_generate_data = tabulate,
    .example = "compute_feret_diameter=1 compute_oriented_bounding_box=1",
    .tolerance = 1e-14, /* cube roots */
};
