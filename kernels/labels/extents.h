/* How far labels reach: the steps for Feret's diameter and for the oriented box. */
#include "inertia.h"
#include "label_map.h"

typedef struct extents {
    label_map map;
    label_space space;

    int64_t *box[6];
    /* For each row, the end of a run that is farthest from the box's centre: its number, under the
     * leading bits of its squared distance. */
    uint64_t *farthest;
    /* For both ends of each run: whether it may be a corner of the convex hull, and then how many
     * such come before it. One more follows the last. */
    int64_t *corners_before;
    int64_t *rows_of_corners;
    double *corners[3], *diameter;

    uint64_t *reaches; /* 6 for each piece: along each principal axis, and against it */
    double *axes[9];
    double *box_size[3], *box_origin[3], *box_direction[9], *box_vertices[24];
} extents;

VXG_INLINE void find_end(const extents *self, int64_t run, int side, double point[3])
{
    const label_run own = run_at(&self->map, run);
    int64_t index[3];
    find_index(self->map.size, own.voxel, index);
    const double place[3] = {(double)(index[0] + (side ? own.length - 1 : 0)), (double)index[1],
                             (double)index[2]};
    for (int i = 0; i < 3; i++)
        point[i] = coordinate_of(&self->space, i, place);
}

/* ---- Feret's diameter: all pairs, of the few voxels that can be its ends ---- */

enum { BITS_OF_AN_END = 40 };

VXG_INLINE double square_to_end(const extents *self, const double from[3], int64_t end)
{
    double to[3];
    find_end(self, end / 2, (int)(end % 2), to);
    const double x = to[0] - from[0], y = to[1] - from[1], z = to[2] - from[2];
    return x * x + y * y + z * z;
}

VXG_INLINE void find_centre(const extents *self, int64_t row, double centre[3])
{
    const int dimension = self->space.dimension;
    double place[3] = {0, 0, 0};
    for (int axis = 0; axis < 3 && axis < dimension; axis++)
        place[axis] = (double)(2 * self->box[axis][row] + self->box[dimension + axis][row] - 1) / 2;
    for (int i = 0; i < 3; i++)
        centre[i] = coordinate_of(&self->space, i, place);
}

/* The bits of positive doubles rise with them. */
VXG_INLINE void raise_diameter(const extents *self, int64_t row, double square)
{
    atomic_raise((uint64_t *)&self->diameter[row], ordered_bits(sqrt(square)) << 1 >> 1);
}

VXG_INLINE void find_farthest(const extents *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    if (piece == first_piece(&self->map, runs.row))
        self->diameter[runs.row] = 0;
    double centre[3];
    find_centre(self, runs.row, centre);
    uint64_t most = 0;
    for (int64_t end = 2 * runs.first; end < 2 * runs.end; end++) {
        const uint64_t bits = ordered_bits(square_to_end(self, centre, end));
        const uint64_t key = (bits & ~lowest_bits(BITS_OF_AN_END)) | (uint64_t)end;
        most = key > most ? key : most;
    }
    atomic_raise(&self->farthest[runs.row], most);
}

VXG_INLINE void measure_from_farthest(const extents *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    const int64_t farthest = (int64_t)(self->farthest[runs.row] & lowest_bits(BITS_OF_AN_END));
    double from[3], longest = 0;
    find_end(self, farthest / 2, (int)(farthest % 2), from);
    for (int64_t end = 2 * runs.first; end < 2 * runs.end; end++) {
        const double square = square_to_end(self, from, end);
        longest = square > longest ? square : longest;
    }
    raise_diameter(self, runs.row, longest);
}

/* The label lies in a ball. To beat the diameter so far, an end must be near enough to its rim. */
VXG_INLINE void mark_outer_ends(const extents *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    const double radius =
        sqrt(ordered_value(self->farthest[runs.row] | lowest_bits(BITS_OF_AN_END)));
    const double least = self->diameter[runs.row] * (1 - 1e-9) - radius;
    double centre[3];
    find_centre(self, runs.row, centre);
    for (int64_t end = 2 * runs.first; end < 2 * runs.end; end++)
        self->corners_before[end] = !(square_to_end(self, centre, end) < least * fabs(least));
}

/* A voxel between two others of its label is no corner. */
VXG_INLINE bool lies_between_neighbours(const label_map *map, int64_t voxel, const int64_t index[3],
                                        uint64_t label)
{
    for (int way = 14; way < 27; way++) {
        const int steps[3] = {way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1};
        bool has_both = true;
        for (int axis = 0; axis < 3; axis++)
            has_both &= !steps[axis] || (index[axis] > 0 && index[axis] + 1 < map->size[axis]);
        const int64_t offset = steps[0] + map->size[0] * (steps[1] + map->size[1] * steps[2]);
        if (has_both && bits_at(map->images[0], voxel + offset) == label &&
            bits_at(map->images[0], voxel - offset) == label)
            return true;
    }
    return false;
}

VXG_INLINE bool may_be_corner(const label_map *map, int64_t run, int side)
{
    const label_run own = run_at(map, run);
    const int64_t voxel = own.voxel + (side ? own.length - 1 : 0), beside = run + 2 * side - 1;
    const uint64_t label = bits_at(map->labels, run);
    int64_t index[3];
    find_index(map->size, voxel, index);
    if (beside >= 0 && beside < map->runs && bits_at(map->labels, beside) == label &&
        (uint64_t)(run_at(map, beside).voxel - (voxel - index[0])) < (uint64_t)map->size[0])
        return false;
    return !lies_between_neighbours(map, voxel, index, label);
}

VXG_INLINE void mark_corners(const extents *self, int64_t end)
{
    self->corners_before[end] = end < 2 * self->map.runs && self->corners_before[end] &&
                                may_be_corner(&self->map, end / 2, (int)(end % 2));
}

VXG_INLINE void list_corners(const extents *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    for (int64_t end = 2 * runs.first; end < 2 * runs.end; end++) {
        const int64_t corner = self->corners_before[end];
        if (self->corners_before[end + 1] == corner)
            continue;
        double point[3];
        find_end(self, end / 2, (int)(end % 2), point);
        for (int i = 0; i < 3; i++)
            self->corners[i][corner] = point[i];
        self->rows_of_corners[corner] = runs.row;
    }
}

VXG_INLINE void measure_from_corners(const extents *self, int64_t corner)
{
    const int64_t row = self->rows_of_corners[corner];
    const int64_t end = self->corners_before[2 * end_of_row(&self->map, row)];
    const double *xs = self->corners[0], *ys = self->corners[1], *zs = self->corners[2];
    double longest = 0;
    IN_LANES(reduction(max : longest))
    for (int64_t other = corner + 1; other < end; other++) {
        const double x = xs[other] - xs[corner], y = ys[other] - ys[corner];
        const double z = zs[other] - zs[corner], square = x * x + y * y + z * z;
        longest = square > longest ? square : longest;
    }
    raise_diameter(self, row, longest);
}

/* ---- The oriented box ---- */

VXG_INLINE double axis_part(const extents *self, int64_t row, int axis, int coordinate)
{
    const int dimension = self->space.dimension;
    return axis < dimension && coordinate < dimension
               ? self->axes[axis * dimension + coordinate][row]
               : 0;
}

VXG_INLINE void tally_reaches(const extents *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    for (int axis = 0; axis < 3; axis++) {
        const double along[3] = {axis_part(self, runs.row, axis, 0),
                                 axis_part(self, runs.row, axis, 1),
                                 axis_part(self, runs.row, axis, 2)};
        double most = -INFINITY, least = INFINITY;
        for (int64_t end = 2 * runs.first; end < 2 * runs.end; end++) {
            double point[3];
            find_end(self, end / 2, (int)(end % 2), point);
            const double reach = along[0] * point[0] + along[1] * point[1] + along[2] * point[2];
            most = reach > most ? reach : most;
            least = reach < least ? reach : least;
        }
        self->reaches[6 * piece + axis] = ordered_bits(most);
        self->reaches[6 * piece + 3 + axis] = ordered_bits(-least);
    }
}

/* The box holds whole voxels. The highest bit of a vertex's number is for the first axis. */
VXG_INLINE void report_boxes(const extents *self, int64_t row)
{
    const uint64_t *reaches = self->reaches + 6 * first_piece(&self->map, row);
    const int dimension = self->space.dimension;
    double ends[3][2];
    for (int axis = 0; axis < dimension; axis++) {
        double margin = 0;
        for (int along = 0; along < 3; along++)
            margin += fabs(axis_part(self, row, axis, 0) * self->space.steps[0][along] +
                           axis_part(self, row, axis, 1) * self->space.steps[1][along] +
                           axis_part(self, row, axis, 2) * self->space.steps[2][along]);
        ends[axis][0] = -ordered_value(reaches[3 + axis]) - margin / 2;
        ends[axis][1] = ordered_value(reaches[axis]) + margin / 2;
        self->box_size[axis][row] = ends[axis][1] - ends[axis][0];
    }
    for (int i = 0; i < dimension * dimension; i++)
        self->box_direction[i][row] = self->axes[i][row];
    for (int i = 0; i < dimension << dimension; i++) {
        double coordinate = self->space.origin[i % dimension];
        for (int axis = 0; axis < dimension; axis++)
            coordinate += axis_part(self, row, axis, i % dimension) *
                          ends[axis][i / dimension >> (dimension - 1 - axis) & 1];
        self->box_vertices[i][row] = coordinate;
        if (i < dimension)
            self->box_origin[i][row] = coordinate;
    }
}

#define EXTENT_STEPS(STEP)                                                                         \
    STEP(find_farthest)                                                                            \
    STEP(measure_from_farthest)                                                                    \
    STEP(mark_outer_ends)                                                                          \
    STEP(mark_corners)                                                                             \
    STEP(list_corners) STEP(measure_from_corners) STEP(tally_reaches) STEP(report_boxes)
DEFINE_STEPS(extents, EXTENT_STEPS)
