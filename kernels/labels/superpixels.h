/* The steps of slic. A cluster has a position and a value for each component, and competes for the
 * voxels within one cell's size of its rounded position. */
#include "../common/steps.h"

/* How many voxels of a row an item assigns, and sums. No result depends on either. */
enum { HOST_LANES = 16, DEVICE_LANES = 4, LANES = BY_PROCESSOR(HOST_LANES, DEVICE_LANES) };
enum { SUMMED = 64 };

/* Words that steps raise: how far any window has moved from its cell along each axis, and more. */
enum { DRIFT, LARGEST_VALUE = 3, NOTES };

typedef struct superpixels {
    samples image;
    int64_t size[3], voxels, components;
    int64_t cell[3], cells[3], start[3], clusters; /* `start` is where the first cell's centre is */
    double weights[3], spacing[3];
    uint64_t *notes;
    float *planes; /* of each component, with HOST_LANES spare values after each */

    const int64_t *first_windows;
    int64_t first_voxel[3]; /* whose value the first cluster starts with */
    double first_centre[3];
    bool perturbs;

    int64_t *windows; /* their centres */
    double *centres;  /* 3 + components for each cluster */
    uint64_t *sums;   /* the same in fixed point, and the count */
    double scale;     /* of the values there */
    double *moves;
    uint32_t *labels;

    const uint32_t *roots; /* of each voxel's fragment */
    uint64_t *fates;       /* of each root: its size, and then the root whose label it takes */
    uint8_t *is_new;
    uint32_t *numbers;
    int64_t smallest;
} superpixels;

VXG_INLINE float *plane_of(const superpixels *self, int64_t component)
{
    return self->planes + component * (self->voxels + HOST_LANES);
}

VXG_INLINE int64_t voxel_at(const superpixels *self, const int64_t index[3])
{
    return index[0] + self->size[0] * (index[1] + self->size[1] * index[2]);
}

/* Gives the length of an item's part of a row. */
VXG_INLINE int find_segment(const superpixels *self, int64_t item, int length, int64_t index[3])
{
    const int64_t size[3] = {(self->size[0] + length - 1) / length, self->size[1], self->size[2]};
    find_index(size, item, index);
    index[0] *= length;
    return (int)least_of(length, self->size[0] - index[0]);
}

/* ---- The start ---- */

VXG_INLINE void split_components(const superpixels *self, int64_t item)
{
    double largest = 0;
    for (int64_t i = 0; i < self->components; i++)
        for (int64_t voxel = item * LANES; voxel < item * LANES + LANES; voxel++) {
            const float value = voxel < self->voxels
                                    ? (float)real_at(self->image, voxel * self->components + i)
                                    : 0;
            largest = value != value ? INFINITY : fabsf(value) > largest ? fabsf(value) : largest;
            if (voxel < self->voxels + HOST_LANES)
                plane_of(self, i)[voxel] = value;
        }
    atomic_raise(&self->notes[LARGEST_VALUE], ordered_bits(largest));
}

VXG_INLINE double squared_gradient(const superpixels *self, const int64_t index[3])
{
    const int64_t voxel = voxel_at(self, index);
    double sum = 0;
    for (int64_t axis = 0, stride = 1; axis < 3; stride *= self->size[axis++])
        for (int64_t i = 0; i < self->components; i++) {
            const float *at = plane_of(self, i) + voxel;
            const double slope = ((double)at[index[axis] + 1 < self->size[axis] ? stride : 0] -
                                  at[index[axis] > 0 ? -stride : 0]) /
                                 (2 * self->spacing[axis]);
            sum += slope * slope;
        }
    return sum;
}

/* Goes to the neighbour with the least gradient, so that no cluster starts on an edge. */
VXG_INLINE void perturb(const superpixels *self, int64_t index[3])
{
    const int64_t middle[3] = {index[0], index[1], index[2]};
    double least = INFINITY;
    for (int way = 0; way < 27; way++) {
        const int64_t at[3] = {middle[0] + way % 3 - 1, middle[1] + way / 3 % 3 - 1,
                               middle[2] + way / 9 - 1};
        bool is_inside = true;
        for (int axis = 0; axis < 3; axis++)
            is_inside &= at[axis] >= 0 && at[axis] < self->size[axis];
        const double steepness = is_inside ? squared_gradient(self, at) : INFINITY;
        for (int axis = 0; axis < 3 && steepness < least; axis++)
            index[axis] = at[axis];
        least = steepness < least ? steepness : least;
    }
}

VXG_INLINE void open_window(const superpixels *self, int64_t cluster, const int64_t centre[3])
{
    int64_t cell[3];
    find_index(self->cells, cluster, cell);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t drift = centre[axis] - self->start[axis] - cell[axis] * self->cell[axis];
        self->windows[3 * cluster + axis] = centre[axis];
        atomic_raise(&self->notes[DRIFT + axis], (uint64_t)most_of(drift, -drift));
    }
    for (int64_t i = 0; i < 4 + self->components; i++)
        self->sums[cluster * (4 + self->components) + i] = 0;
}

VXG_INLINE void start_clusters(const superpixels *self, int64_t cluster)
{
    double *centre = self->centres + cluster * (3 + self->components);
    int64_t cell[3], window[3], source[3];
    find_index(self->cells, cluster, cell);
    for (int axis = 0; axis < 3; axis++)
        window[axis] = self->first_windows[3 * cluster + axis];
    if (self->perturbs)
        perturb(self, window);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t way = cell[axis] * self->cell[axis];
        source[axis] = self->perturbs ? window[axis] : self->first_voxel[axis] + way;
        centre[axis] =
            self->perturbs ? (double)window[axis] : self->first_centre[axis] + (double)way;
    }
    for (int64_t i = 0; i < self->components; i++)
        centre[3 + i] = plane_of(self, i)[voxel_at(self, source)];
    self->moves[cluster] = 0;
    open_window(self, cluster, window);
}

VXG_INLINE void label_by_cell(const superpixels *self, int64_t item)
{
    int64_t index[3], cell[3];
    const int length = find_segment(self, item, LANES, index);
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = index[axis] - self->start[axis] + (self->cell[axis] - 1) / 2;
    for (int axis = 1; axis < 3; axis++)
        cell[axis] = least_of(most_of(cell[axis], 0) / self->cell[axis], self->cells[axis] - 1);
    for (int lane = 0; lane < length; lane++)
        self->labels[voxel_at(self, index) + lane] =
            (uint32_t)(least_of((uint32_t)most_of(cell[0] + lane, 0) / (uint32_t)self->cell[0],
                                self->cells[0] - 1) +
                       self->cells[0] * (cell[1] + self->cells[1] * cell[2]));
}

/* ---- An iteration ---- */

/* The differences are taken in f64 and summed in f32, as in ITK. */
VXG_INLINE void compete(const superpixels *self, int64_t cluster, const int64_t index[3],
                        float best[LANES], uint32_t labels[LANES])
{
    const int64_t *window = self->windows + 3 * cluster;
    const int64_t from = window[0] - self->cell[0] - index[0], to = from + 2 * self->cell[0];
    if (to < 0 || from >= LANES ||
        most_of(window[1] - index[1], index[1] - window[1]) > self->cell[1] ||
        most_of(window[2] - index[2], index[2] - window[2]) > self->cell[2])
        return;
    const double *centre = self->centres + cluster * (3 + self->components);
    float squares[LANES] = {0};
    for (int64_t i = 0; i < self->components; i++) {
        const float *values = plane_of(self, i) + voxel_at(self, index);
        IN_LANES(simdlen(16))
        for (int lane = 0; lane < LANES; lane++) {
            const float difference = (float)(centre[3 + i] - values[lane]);
            squares[lane] += difference * difference;
        }
    }
    const float y = (float)((centre[1] - (double)index[1]) * self->weights[1]);
    const float z = (float)((centre[2] - (double)index[2]) * self->weights[2]);
    const double ahead = centre[0] - (double)index[0];
    const int first = (int)most_of(from, 0), last = (int)least_of(to, LANES);
    IN_LANES(simdlen(16))
    for (int lane = 0; lane < LANES; lane++) {
        const float x = (float)((ahead - lane) * self->weights[0]);
        const float distance = squares[lane] + (x * x + y * y + z * z);
        const bool wins = (lane >= first) & (lane <= last) & (distance < best[lane]);
        best[lane] = wins ? distance : best[lane];
        labels[lane] = wins ? (uint32_t)cluster : labels[lane];
    }
}

/* A voxel that lies in no window keeps its label. */
VXG_INLINE void assign_voxels(const superpixels *self, int64_t item)
{
    int64_t index[3], low[3], high[3];
    const int length = find_segment(self, item, LANES, index);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t reach = self->cell[axis] + (int64_t)self->notes[DRIFT + axis];
        const int64_t from = index[axis] - self->start[axis], to = from + (axis ? 0 : length - 1);
        low[axis] =
            (uint32_t)most_of(from - reach + self->cell[axis] - 1, 0) / (uint32_t)self->cell[axis];
        high[axis] = least_of((uint32_t)most_of(to + reach, 0) / (uint32_t)self->cell[axis],
                              self->cells[axis] - 1);
    }
    float best[LANES];
    uint32_t labels[LANES];
    for (int lane = 0; lane < LANES; lane++)
        best[lane] = INFINITY, labels[lane] = 0;
    for (int64_t z = low[2]; z <= high[2]; z++)
        for (int64_t y = low[1]; y <= high[1]; y++)
            for (int64_t x = low[0]; x <= high[0]; x++)
                compete(self, x + self->cells[0] * (y + self->cells[1] * z), index, best, labels);
    uint32_t *out = self->labels + voxel_at(self, index);
    for (int lane = 0; lane < LANES; lane++)
        if (lane < length && best[lane] < INFINITY)
            out[lane] = labels[lane];
}

VXG_INLINE uint64_t voxels_of(const uint32_t *labels, int count, uint32_t label)
{
    uint32_t found = 0;
    IN_LANES(reduction(| : found))
    for (int i = 0; i < count; i++)
        found |= (uint32_t)(labels[i] == label) << i;
    return found;
}

/* Takes the segment's labels one after another, as a mask of the voxels that are left. */
VXG_INLINE void sum_clusters(const superpixels *self, int64_t item)
{
    int64_t index[3];
    const int length = find_segment(self, item, SUMMED, index);
    const uint32_t *labels = self->labels + voxel_at(self, index);
    for (uint64_t left = ~(uint64_t)0 >> (64 - length); left;) {
        const uint32_t label = labels[LOWEST_BIT(left)];
        const uint64_t own = voxels_of(labels, length < 32 ? length : 32, label) |
                             voxels_of(labels + least_of(length, 32), length - 32, label) << 32;
        uint64_t count = 0, along = 0;
        for (uint64_t rest = own; rest; rest &= rest - 1)
            count++, along += (uint64_t)LOWEST_BIT(rest);
        left &= ~own;
        uint64_t *sums = self->sums + label * (4 + self->components);
        for (int axis = 0; axis < 3; axis++)
            atomic_add(&sums[axis], count * (uint64_t)index[axis] + (axis ? 0 : along));
        for (int64_t i = 0; i < self->components; i++) {
            const float *values = plane_of(self, i) + voxel_at(self, index);
            int64_t sum = 0;
            for (uint64_t rest = own; rest; rest &= rest - 1)
                sum += (int64_t)(values[LOWEST_BIT(rest)] * self->scale);
            atomic_add(&sums[3 + i], (uint64_t)sum);
        }
        atomic_add(&sums[3 + self->components], count);
    }
}

/* A cluster without voxels stays. */
VXG_INLINE void move_clusters(const superpixels *self, int64_t cluster)
{
    double *centre = self->centres + cluster * (3 + self->components), move = 0;
    const uint64_t *sums = self->sums + cluster * (4 + self->components);
    const double count = (double)sums[3 + self->components];
    for (int64_t i = 0; count > 0 && i < 3 + self->components; i++) {
        const double mean = (double)(int64_t)sums[i] / (i < 3 ? 1 : self->scale) / count;
        const double step = (mean - centre[i]) * (i < 3 ? self->weights[i] : 1);
        move += step * step;
        centre[i] = mean;
    }
    self->moves[cluster] = move;
    const int64_t window[3] = {(int64_t)(centre[0] + 0.5), (int64_t)(centre[1] + 0.5),
                               (int64_t)(centre[2] + 0.5)};
    open_window(self, cluster, window);
}

/* ---- Connectivity. A large fragment at its cluster's centre keeps the label, and any other large
 * one gets a new one. A small one takes that of the voxel before its first. ---- */

#define KEEPS_LABEL ((uint64_t)1 << 63)

VXG_INLINE void size_fragments(const superpixels *self, int64_t item)
{
    const int64_t end = least_of((item + 1) * SUMMED, self->voxels);
    for (int64_t first = item * SUMMED, voxel = first + 1; first < end; voxel++)
        if (voxel == end || self->roots[voxel] != self->roots[first]) {
            atomic_add(&self->fates[self->roots[first]], (uint64_t)(voxel - first));
            first = voxel;
        }
}

/* The centre, or else the first voxel within half a cell, that has the cluster's label; or -1. */
VXG_INLINE int64_t find_heart(const superpixels *self, int64_t cluster)
{
    const int64_t *window = self->windows + 3 * cluster;
    if (self->labels[voxel_at(self, window)] == cluster)
        return voxel_at(self, window);
    int64_t low[3], high[3], at[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = most_of(window[axis] - self->cell[axis] / 2, 0);
        high[axis] = least_of(window[axis] + self->cell[axis] / 2, self->size[axis] - 1);
    }
    for (at[2] = low[2]; at[2] <= high[2]; at[2]++)
        for (at[1] = low[1]; at[1] <= high[1]; at[1]++)
            for (at[0] = low[0]; at[0] <= high[0]; at[0]++)
                if (self->labels[voxel_at(self, at)] == cluster)
                    return voxel_at(self, at);
    return -1;
}

VXG_INLINE void keep_hearts(const superpixels *self, int64_t cluster)
{
    const int64_t heart = find_heart(self, cluster);
    if (heart >= 0 && (int64_t)self->fates[self->roots[heart]] >= self->smallest)
        self->fates[self->roots[heart]] |= KEEPS_LABEL;
}

VXG_INLINE void decide_fates(const superpixels *self, int64_t voxel)
{
    self->is_new[voxel] = 0;
    if (self->roots[voxel] != voxel)
        return;
    const uint64_t fate = self->fates[voxel];
    if (fate >= (uint64_t)self->smallest || voxel == 0) {
        self->is_new[voxel] = !(fate & KEEPS_LABEL);
        self->fates[voxel] = (uint64_t)voxel;
        return;
    }
    int64_t index[3];
    find_index(self->size, voxel, index);
    const int64_t back = index[0] ? 1 : self->size[0] * (index[1] ? 1 : self->size[1]);
    self->fates[voxel] = self->roots[voxel - back];
}

/* Storing each step lets the items on a long chain leap over each other. */
VXG_INLINE void follow_fates(const superpixels *self, int64_t voxel)
{
    if (self->roots[voxel] != voxel)
        return;
    for (uint64_t heir = atomic_read(&self->fates[voxel]), next = 0;
         (next = atomic_read(&self->fates[heir])) != heir; heir = next)
        atomic_write(&self->fates[voxel], next);
}

VXG_INLINE void relabel_fragments(const superpixels *self, int64_t voxel)
{
    const uint64_t heir = self->fates[self->roots[voxel]];
    if (self->is_new[heir])
        self->labels[voxel] = (uint32_t)self->clusters + self->numbers[heir];
    else if (heir != self->roots[voxel])
        self->labels[voxel] = self->labels[heir];
}

#define SUPERPIXEL_STEPS(STEP)                                                                     \
    STEP(split_components)                                                                         \
    STEP(start_clusters)                                                                           \
    STEP(label_by_cell)                                                                            \
    STEP(assign_voxels)                                                                            \
    STEP(sum_clusters)                                                                             \
    STEP(move_clusters)                                                                            \
    STEP(size_fragments)                                                                           \
    STEP(keep_hearts) STEP(decide_fates) STEP(follow_fates) STEP(relabel_fragments)
DEFINE_STEPS(superpixels, SUPERPIXEL_STEPS)
