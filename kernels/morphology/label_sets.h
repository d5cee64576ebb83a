/* Dilation and erosion of all labels at once by an ellipsoid, one axis after another: Beare and
 * Jackway, "Parallel algorithms via scaled paraboloid structuring functions for spatially-variant
 * and label-set dilations and erosions", DICTA 2011. Each voxel has a height, from 0 to `full`. In
 * a dilation that falls with the squared distance from a label, and in an erosion it rises with
 * that from another value. */
#include "../common/steps.h"

/* An item is a strip of so many voxels, side by side in memory. */
enum { HOST_STRIP = 256, STRIP = BY_PROCESSOR(HOST_STRIP, 1) };
#define LANE(i) BY_PROCESSOR(i, 0)

typedef struct label_sets {
    samples from, to;
    const float *before; /* NULL in the first pass */
    float *after;        /* NULL in the last */
    int64_t size[3];     /* the strips in a row, the voxels along the axis, and the rest */
    int64_t row;         /* the voxels in a row: a line along x, or else all between two steps */
    int64_t reach;
    float weight, full; /* k steps change a height by weight * k * k */
    bool is_along_x;
} label_sets;

typedef struct strip {
    int64_t first, position, stride;
    int count;
} strip;

VXG_INLINE strip find_strip(const label_sets *self, int64_t item)
{
    int64_t index[3];
    find_index(self->size, item, index);
    const int64_t x = index[0] * STRIP;
    const strip found = {(index[2] * self->size[1] + index[1]) * self->row + x,
                         self->is_along_x ? x : index[1], self->is_along_x ? 1 : self->row,
                         BY_PROCESSOR((int)least_of(STRIP, self->row - x), 1)};
    return found;
}

/* The voxels of a strip from which so many steps stay in the image. */
VXG_INLINE void find_inside(const label_sets *self, strip voxels, int64_t steps, int *from,
                            int *end)
{
    const int64_t target = voxels.position + steps;
    *from = self->is_along_x ? (int)most_of(-target, 0) : 0;
    *end = self->is_along_x ? (int)least_of(self->size[1] - target, voxels.count)
           : target >= 0 && target < self->size[1] ? voxels.count
                                                   : 0;
}

VXG_INLINE void keep_heights(const label_sets *self, strip voxels, const float *heights)
{
    IN_LANES()
    for (int i = 0; i < voxels.count; i++)
        self->after[voxels.first + i] = heights[i];
}

/* Of equal heights, a voxel's own wins, then the nearest before it, and then the nearest after. */
VXG_INLINE void dilate_strip(const label_sets *self, int64_t item, samples from, samples to,
                             bool is_first)
{
    const strip voxels = find_strip(self, item);
    float best[STRIP];
    int32_t choice[STRIP];
    IN_LANES()
    for (int i = 0; i < voxels.count; i++) {
        const int64_t at = voxels.first + i;
        best[i] = is_first ? (float)(bits_at(from, at) != 0) * self->full : self->before[at];
        choice[i] = 0;
    }
    for (int32_t turn = 1; turn <= 2 * self->reach; turn++) {
        const int32_t steps = turn <= self->reach ? -turn : turn - (int32_t)self->reach;
        const float fall = self->weight * (float)steps * (float)steps;
        const int64_t other = voxels.first + steps * voxels.stride;
        int start, end;
        find_inside(self, voxels, steps, &start, &end);
        IN_LANES()
        for (int i = start; i < end; i++) {
            const float height = (is_first ? (float)(bits_at(from, other + i) != 0) * self->full
                                           : self->before[other + i]) -
                                 fall;
            const int32_t wins = -(int32_t)(height > best[LANE(i)]);
            choice[LANE(i)] = (steps & wins) | (choice[LANE(i)] & ~wins);
            best[LANE(i)] = height > best[LANE(i)] ? height : best[LANE(i)];
        }
    }
    for (int i = 0; i < voxels.count; i++)
        put_bits(to, voxels.first + i, bits_at(from, voxels.first + i + choice[i] * voxels.stride));
    if (self->after)
        keep_heights(self, voxels, best);
}

VXG_INLINE void erode_strip(const label_sets *self, int64_t item, samples from, samples to,
                            bool is_first)
{
    const strip voxels = find_strip(self, item);
    float best[STRIP];
    IN_LANES()
    for (int i = 0; i < voxels.count; i++)
        best[i] = self->full;
    for (int32_t steps = (int32_t)-self->reach; steps <= self->reach; steps++) {
        const float rise = steps ? self->weight * (float)steps * (float)steps : 0;
        const int64_t other = voxels.first + steps * voxels.stride;
        int start, end;
        find_inside(self, voxels, steps, &start, &end);
        IN_LANES()
        for (int i = start; i < end; i++) {
            const bool is_same = bits_at(from, other + i) == bits_at(from, voxels.first + i);
            const float height =
                (float)is_same * (is_first ? self->full : self->before[other + i]) + rise;
            best[LANE(i)] = height < best[LANE(i)] ? height : best[LANE(i)];
        }
    }
    if (self->after) {
        keep_heights(self, voxels, best);
        return;
    }
    IN_LANES()
    for (int i = 0; i < voxels.count; i++)
        put_bits(to, voxels.first + i,
                 bits_at(from, voxels.first + i) & -(uint64_t)(best[i] == self->full));
}

/* Vector code needs a copy of a function for each size of label. */
#define FOR_SIZE(function, bytes)                                                                  \
    if (self->from.size == (bytes)) {                                                              \
        const samples from = {self->from.memory, bytes, false, false},                             \
                      to = {self->to.memory, bytes, false, false};                                 \
        if (self->before)                                                                          \
            function(self, item, from, to, false);                                                 \
        else                                                                                       \
            function(self, item, from, to, true);                                                  \
    }
#define FOR_ALL_SIZES(function)                                                                    \
    FOR_SIZE(function, 1) FOR_SIZE(function, 2) FOR_SIZE(function, 4) FOR_SIZE(function, 8)

VXG_INLINE void dilate_labels(const label_sets *self, int64_t item){FOR_ALL_SIZES(dilate_strip)}

VXG_INLINE void erode_labels(const label_sets *self, int64_t item){FOR_ALL_SIZES(erode_strip)}

#define LABEL_SET_STEPS(STEP) STEP(dilate_labels) STEP(erode_labels)
DEFINE_STEPS(label_sets, LABEL_SET_STEPS)
