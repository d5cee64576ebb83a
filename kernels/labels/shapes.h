/* The steps of label_shape_statistics. All sums are of integers, and so exact. The perimeter is
 * Crofton's, from the ends of the label's stretches along 4 or 13 directions: see Lehmann and
 * Legland, "Efficient N-dimensional surface estimation using Crofton formula and run-length
 * encoding", Insight Journal, 2012. */
#include "inertia.h"
#include "label_map.h"

/* Directions are of one kind if they step along the same axes, whose bits less 1 number it. */
enum { KINDS = 7 };

typedef struct shape_tally {
    uint64_t count, sums[3], products[6], on_border, border_faces[3];
    uint64_t joints[KINDS];         /* pairs of neighbours within the label */
    uint64_t lowest[3], highest[3]; /* the former as complements */
} shape_tally;

typedef struct shapes {
    label_map map;
    label_space space;
    double voxel_volume, face_areas[3], crofton_weights[KINDS];
    shape_tally *tallies;

    int64_t *label, *count, *on_border, *box[6];
    double *size, *centroid[3], *perimeter_on_border, *radius, *sphere_perimeter, *ellipsoid[3];
    double *perimeter, *border_ratio, *roundness; /* NULL unless asked for */
    inertia_columns inertia;
} shapes;

VXG_INLINE void tally_moments(shape_tally *own, const int64_t index[3], uint64_t length)
{
    const uint64_t x = (uint64_t)index[0], y = (uint64_t)index[1], z = (uint64_t)index[2];
    const uint64_t steps = length * (length - 1) / 2, along = length * x + steps;
    own->count += length;
    own->sums[0] += along, own->sums[1] += length * y, own->sums[2] += length * z;
    own->products[0] += x * (along + steps) + steps * (2 * length - 1) / 3;
    own->products[1] += length * y * y, own->products[2] += length * z * z;
    own->products[3] += along * y, own->products[4] += along * z;
    own->products[5] += length * y * z;
}

VXG_INLINE void tally_extent(const shapes *self, shape_tally *own, const int64_t index[3],
                             int length)
{
    uint64_t on_border = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t first = (uint64_t)index[axis], last = first + (axis ? 0 : length - 1);
        own->lowest[axis] = ~first > own->lowest[axis] ? ~first : own->lowest[axis];
        own->highest[axis] = last > own->highest[axis] ? last : own->highest[axis];
        const int ends = (first == 0) + (last + 1 == (uint64_t)self->map.size[axis]);
        const uint64_t faces = axis < self->space.dimension ? ends * (axis ? length : 1) : 0;
        own->border_faces[axis] += faces;
        on_border += faces;
    }
    own->on_border += (uint64_t)least_of((int64_t)on_border, length);
}

/* The bits are more likely than the voxel to be in the cache. */
VXG_INLINE bool has_label(const label_map *map, int64_t voxel, uint64_t label)
{
    return (map->filled[voxel >> 6] >> (voxel & 63) & 1) && bits_at(map->images[0], voxel) == label;
}

/* With the row in which `voxel` faces the run's first. */
VXG_INLINE void join_rows(const label_map *map, uint64_t *straight, uint64_t *slanted,
                          int64_t voxel, int64_t x, int length, uint64_t label)
{
    const uint64_t same = voxels_with(map, 0, voxel, length, label);
    *straight += COUNT_BITS(same);
    *slanted += 2 * COUNT_BITS(same) - (same & 1) - (same >> (length - 1));
    *slanted += x > 0 && has_label(map, voxel - 1, label);
    *slanted += x + length < map->size[0] && has_label(map, voxel + length, label);
}

VXG_INLINE void tally_joints(const label_map *map, uint64_t joints[KINDS], label_run run,
                             const int64_t index[3], uint64_t label)
{
    const int64_t x = index[0], row = map->size[0], behind = run.voxel - row * map->size[1];
    joints[0] += run.length - 1 + (x > 0 && has_label(map, run.voxel - 1, label));
    if (index[1] > 0)
        join_rows(map, &joints[1], &joints[2], run.voxel - row, x, run.length, label);
    if (index[2] == 0)
        return;
    join_rows(map, &joints[3], &joints[4], behind, x, run.length, label);
    if (index[1] > 0)
        join_rows(map, &joints[5], &joints[6], behind - row, x, run.length, label);
    if (index[1] + 1 < map->size[1])
        join_rows(map, &joints[5], &joints[6], behind + row, x, run.length, label);
}

VXG_INLINE void tally_shapes(const shapes *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    shape_tally own = {0};
    for (int64_t which = runs.first; which < runs.end; which++) {
        const label_run run = run_at(&self->map, which);
        int64_t index[3];
        find_index(self->map.size, run.voxel, index);
        prefetch_ahead(&self->map, self->map.images[0], which);
        tally_moments(&own, index, (uint64_t)run.length);
        tally_extent(self, &own, index, run.length);
        if (self->perimeter)
            tally_joints(&self->map, own.joints, run, index, bits_at(self->map.labels, which));
    }
    self->tallies[piece] = own;
}

/* Moving the sums to a voxel beside the centre is exact, even where they have wrapped. */
VXG_INLINE void find_moments(const shape_tally *all, double centre[3], double moments[6])
{
    const double count = (double)all->count;
    uint64_t near[3];
    double rest[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (double)all->sums[axis] / count;
        near[axis] = (uint64_t)centre[axis];
        rest[axis] = (double)(int64_t)(all->sums[axis] - near[axis] * all->count) / count;
    }
    for (int i = 0; i < 6; i++) {
        const int a = i < 3 ? i : i == 5, b = i < 3 ? i : 1 + (i > 3);
        const uint64_t moved = all->products[i] - near[a] * all->sums[b] - near[b] * all->sums[a] +
                               near[a] * near[b] * all->count;
        moments[i] = (double)(int64_t)moved / count - rest[a] * rest[b];
    }
}

VXG_INLINE void report_perimeters(const shapes *self, int64_t row, const shape_tally *all,
                                  double of_sphere)
{
    double on_border = 0, whole = 0;
    for (int axis = 0; axis < 3; axis++)
        on_border += (double)all->border_faces[axis] * self->face_areas[axis];
    self->perimeter_on_border[row] = on_border;
    self->sphere_perimeter[row] = of_sphere;
    if (!self->perimeter)
        return;
    for (int kind = 0; kind < KINDS; kind++) {
        const uint64_t stretches = (all->count << (COUNT_BITS(kind + 1) - 1)) - all->joints[kind];
        whole += (double)stretches * self->crofton_weights[kind];
    }
    self->perimeter[row] = whole;
    self->border_ratio[row] = on_border / whole;
    self->roundness[row] = of_sphere / whole;
}

VXG_INLINE void report_shapes(const shapes *self, int64_t row)
{
    const shape_tally *all = &self->tallies[first_piece(&self->map, row)];
    const int dimension = self->space.dimension;
    double centre[3], moments[6], matrix[3][3];
    find_moments(all, centre, moments);
    moments_in_space(&self->space, moments, matrix);
    const inertia own = inertia_of(matrix, dimension);
    report_inertia(&self->inertia, row, &own, dimension);

    const double pi = 3.14159265358979323846, size = (double)all->count * self->voxel_volume;
    const double radius = dimension == 2 ? sqrt(size / pi) : cbrt(size * (0.75 / pi));
    const double product = own.moments[0] * own.moments[1];
    const double mean_moment = dimension == 2 ? sqrt(product) : cbrt(product * own.moments[2]);
    self->label[row] = label_of_row(&self->map, row);
    self->count[row] = (int64_t)all->count;
    self->on_border[row] = (int64_t)all->on_border;
    self->size[row] = size;
    self->radius[row] = radius;
    for (int axis = 0; axis < 3 && axis < dimension; axis++) {
        self->centroid[axis][row] =
            self->space.origin[axis] + coordinate_of(&self->space, axis, centre);
        self->box[axis][row] = (int64_t)~all->lowest[axis];
        self->box[dimension + axis][row] = (int64_t)(all->highest[axis] - ~all->lowest[axis] + 1);
        self->ellipsoid[axis][row] = 2 * radius * root_of_ratio(own.moments[axis], mean_moment);
    }
    report_perimeters(self, row, all, dimension * size / radius);
}

#define SHAPE_STEPS(STEP) STEP(tally_shapes) STEP(report_shapes)
DEFINE_STEPS(shapes, SHAPE_STEPS)
