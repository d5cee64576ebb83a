/* The steps of label_surface_distances. The voxels of all surfaces are sorted into groups, two for
 * each label, and within those along Morton's curve. Boxes around ever longer stretches of that
 * list make one tree, in which each point looks for its nearest in the label's other group. */
#include "../labels/inertia.h"
#include "../labels/label_map.h"

enum { POINTS_IN_A_LEAF = 8, MOST_LEVELS = 32, MORTON_BITS = 10 };

enum {
    HAUSDORFF,
    PERCENTILE,
    POOLED_PERCENTILE,
    MEAN_DISTANCE,
    FROM_SOURCE,
    FROM_TARGET,
    SURFACE_DICE,
    SURFACE_MEASURES
};

typedef struct bounds {
    double low[3], high[3];
} bounds;

typedef struct surfaces {
    label_map map;
    label_space space;
    double morton_scales[3], fraction, tolerance;

    int64_t points;
    int64_t *points_before;   /* each run */
    uint64_t *keys;           /* the group in the upper half; below it a place on the curve */
    int64_t *voxels, *groups; /* the latter has each one's first point, and then the end */
    double *places;           /* three for each point */
    bounds *boxes;            /* each holds four of the level below */
    int64_t levels[MOST_LEVELS + 1]; /* where their boxes start */
    int32_t level;

    uint64_t *ranks; /* the group again; below it the distance in f32 */
    double *distances, *sums;
    int64_t *label, *counts[2];
    double *columns[SURFACE_MEASURES];
} surfaces;

VXG_INLINE int64_t first_from(const uint64_t *keys, int64_t low, int64_t end, uint64_t key)
{
    while (low < end) {
        const int64_t middle = (low + end) / 2;
        low = keys[middle] < key ? middle + 1 : low;
        end = keys[middle] < key ? end : middle;
    }
    return low;
}

VXG_INLINE uint64_t rank_of(int64_t group, double distance)
{
    const float rounded = (float)distance;
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return (uint64_t)group << 32 | bits;
}

/* ---- The tree ---- */

VXG_INLINE void count_points(const surfaces *self, int64_t run)
{
    self->points_before[run] = run_at(&self->map, run).length;
}

VXG_INLINE uint64_t spread_bits(uint64_t bits)
{
    bits = (bits | bits << 16) & 0x30000ff;
    bits = (bits | bits << 8) & 0x300f00f;
    bits = (bits | bits << 4) & 0x30c30c3;
    return (bits | bits << 2) & 0x9249249;
}

VXG_INLINE void list_points(const surfaces *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    for (int64_t which = runs.first; which < runs.end; which++) {
        const label_run run = run_at(&self->map, which);
        int64_t index[3];
        find_index(self->map.size, run.voxel, index);
        for (int64_t i = 0, point = self->points_before[which]; i < run.length; i++, index[0]++) {
            uint64_t key = (uint64_t)(2 * runs.row + run.image) << 32;
            for (int axis = 0; axis < 3; axis++)
                key |= spread_bits((uint64_t)((double)index[axis] * self->morton_scales[axis]))
                       << axis;
            self->keys[point + i] = key;
            self->voxels[point + i] = run.voxel + i;
        }
    }
}

VXG_INLINE void find_groups(const surfaces *self, int64_t group)
{
    self->groups[group] = first_from(self->keys, 0, self->points, (uint64_t)group << 32);
}

VXG_INLINE void place_points(const surfaces *self, int64_t point)
{
    int64_t index[3];
    find_index(self->map.size, self->voxels[point], index);
    const double at[3] = {(double)index[0], (double)index[1], (double)index[2]};
    for (int i = 0; i < 3; i++)
        self->places[3 * point + i] = coordinate_of(&self->space, i, at);
}

VXG_INLINE void build_boxes(const surfaces *self, int64_t box)
{
    const int level = self->level, fan = level ? 4 : POINTS_IN_A_LEAF;
    const int64_t below = level ? self->levels[level] - self->levels[level - 1] : self->points;
    bounds own = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int64_t part = box * fan; part < least_of(box * fan + fan, below); part++) {
        const bounds *inner = self->boxes + (level ? self->levels[level - 1] + part : 0);
        const double *low = level ? inner->low : self->places + 3 * part;
        const double *high = level ? inner->high : low;
        for (int i = 0; i < 3; i++) {
            own.low[i] = low[i] < own.low[i] ? low[i] : own.low[i];
            own.high[i] = high[i] > own.high[i] ? high[i] : own.high[i];
        }
    }
    self->boxes[self->levels[level] + box] = own;
}

/* ---- The search ---- */

typedef struct search {
    double place[3], best; /* a squared distance */
    int64_t first, end;    /* of the points to look at */
} search;

VXG_INLINE void search_leaf(const surfaces *self, search *own, int64_t leaf)
{
    const int64_t end = least_of((leaf + 1) * POINTS_IN_A_LEAF, own->end);
    for (int64_t point = most_of(leaf * POINTS_IN_A_LEAF, own->first); point < end; point++) {
        const double *place = self->places + 3 * point;
        const double x = place[0] - own->place[0], y = place[1] - own->place[1];
        const double z = place[2] - own->place[2], square = x * x + y * y + z * z;
        own->best = square < own->best ? square : own->best;
    }
}

VXG_INLINE bool may_be_nearer(const surfaces *self, const search *own, int level, int64_t leaf)
{
    if (leaf * POINTS_IN_A_LEAF >= own->end ||
        (leaf + ((int64_t)1 << 2 * level)) * POINTS_IN_A_LEAF <= own->first)
        return false;
    const bounds *box = &self->boxes[self->levels[level] + (leaf >> 2 * level)];
    double square = 0;
    for (int i = 0; i < 3; i++) {
        const double before = box->low[i] - own->place[i], after = own->place[i] - box->high[i];
        const double wider = before > after ? before : after, gap = wider > 0 ? wider : 0;
        square += gap * gap;
    }
    return square < own->best;
}

/* Depth first, and without a stack: a box is known by its level and its first leaf. */
VXG_INLINE void search_box(const surfaces *self, search *own, int top, int64_t box)
{
    int level = top;
    for (int64_t leaf = box << 2 * top; leaf < (box + 1) << 2 * top;) {
        const bool enters = may_be_nearer(self, own, level, leaf);
        if (enters && level > 0) {
            level--;
            continue;
        }
        if (enters)
            search_leaf(self, own, leaf);
        leaf += (int64_t)1 << 2 * level;
        level = (int)least_of(LOWEST_BIT((uint64_t)leaf) / 2, top);
    }
}

/* Starts at the point's own place on the curve, and climbs from there. */
VXG_INLINE void find_nearest(const surfaces *self, int64_t point)
{
    const uint64_t key = self->keys[point] ^ (uint64_t)1 << 32;
    const double *place = self->places + 3 * point;
    search own = {{place[0], place[1], place[2]},
                  INFINITY,
                  self->groups[key >> 32],
                  self->groups[(key >> 32) + 1]};
    if (own.first < own.end) {
        const int64_t leaf = first_from(self->keys, own.first, own.end - 1, key) / POINTS_IN_A_LEAF;
        const int64_t apart = own.first / POINTS_IN_A_LEAF ^ (own.end - 1) / POINTS_IN_A_LEAF;
        search_leaf(self, &own, leaf);
        for (int level = 0; own.best > 0 && apart >> 2 * level; level++)
            for (int sibling = 1; sibling < 4; sibling++)
                search_box(self, &own, level, (leaf >> 2 * level) ^ sibling);
    }
    /* The table has infinities for a label that one image lacks, but the sums must not. */
    self->distances[point] = own.first < own.end ? sqrt(own.best) : 0;
    self->ranks[point] = rank_of((int64_t)(self->keys[point] >> 32), self->distances[point]);
}

/* ---- The table. Each group's distances are sorted. ---- */

/* The distance of that rank among two groups, of which the second may be empty. */
VXG_INLINE double ranked(const double *one, int64_t in_one, const double *other, int64_t in_other,
                         int64_t rank)
{
    int64_t low = most_of(rank - in_other, 0), high = least_of(rank, in_one);
    while (low < high) {
        const int64_t taken = (low + high) / 2;
        const bool takes_more = one[taken] < other[rank - taken - 1];
        low = takes_more ? taken + 1 : low;
        high = takes_more ? high : taken;
    }
    return fmin(low < in_one ? one[low] : INFINITY,
                rank - low < in_other ? other[rank - low] : INFINITY);
}

/* Interpolated, as NumPy does. */
VXG_INLINE double percentile_of(const double *one, int64_t in_one, const double *other,
                                int64_t in_other, double fraction)
{
    const double place = fraction * (double)(in_one + in_other - 1);
    const double below = ranked(one, in_one, other, in_other, (int64_t)floor(place));
    const double above = ranked(one, in_one, other, in_other, (int64_t)ceil(place));
    return below + (above - below) * (place - floor(place));
}

VXG_INLINE void report_surfaces(const surfaces *self, int64_t row)
{
    const int64_t *starts = self->groups + 2 * row;
    const int64_t counts[2] = {starts[1] - starts[0], starts[2] - starts[1]};
    const double *lists[2] = {self->distances + starts[0], self->distances + starts[1]};
    const double all = (double)(counts[0] + counts[1]);
    double found[SURFACE_MEASURES] = {0};
    for (int side = 0; side < 2 && counts[0] && counts[1]; side++) {
        const int64_t first = starts[side], end = starts[side + 1];
        const double farthest = self->distances[end - 1];
        const double sum = farthest ? self->sums[end - 1] - (first ? self->sums[first - 1] : 0) : 0;
        const uint64_t beyond = rank_of(2 * row + side, self->tolerance) + 1;
        found[HAUSDORFF] = fmax(found[HAUSDORFF], farthest);
        found[PERCENTILE] = fmax(found[PERCENTILE], percentile_of(lists[side], counts[side],
                                                                  lists[side], 0, self->fraction));
        found[FROM_SOURCE + side] = sum / (double)counts[side];
        found[MEAN_DISTANCE] += sum;
        found[SURFACE_DICE] += (double)(first_from(self->ranks, first, end, beyond) - first);
    }
    found[POOLED_PERCENTILE] =
        percentile_of(lists[0], counts[0], lists[1], counts[1], self->fraction);
    found[MEAN_DISTANCE] /= all;
    found[SURFACE_DICE] /= all;
    self->label[row] = label_of_row(&self->map, row);
    self->counts[0][row] = counts[0], self->counts[1][row] = counts[1];
    for (int i = 0; i < SURFACE_MEASURES; i++)
        self->columns[i][row] = i == SURFACE_DICE || (counts[0] && counts[1]) ? found[i] : INFINITY;
}

#define SURFACE_STEPS(STEP)                                                                        \
    STEP(count_points)                                                                             \
    STEP(list_points)                                                                              \
    STEP(find_groups) STEP(place_points) STEP(build_boxes) STEP(find_nearest) STEP(report_surfaces)
DEFINE_STEPS(surfaces, SURFACE_STEPS)
