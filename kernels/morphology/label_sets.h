/* Dilation and erosion of all labels at once by an ellipsoid, one axis after another: Beare and
 * Jackway, "Parallel algorithms via scaled paraboloid structuring functions for spatially-variant
 * and label-set dilations and erosions", DICTA 2011. Each voxel has a height, from 0 to `full`. In
 * a dilation that falls with the squared distance from a label, and in an erosion it rises with
 * that from another value. */
#include "../common/steps.h"

/* An item is a strip of so many voxels, side by side in memory. It may span several rows. */
enum { HOST_STRIP = 512, STRIP = BY_PROCESSOR(HOST_STRIP, 1), FURTHEST_REACH = 1 << 29 };
#define LANE(i) BY_PROCESSOR(i, 0)

typedef struct label_sets {
    samples from, to;
    const float *before; /* NULL in the first pass */
    float *after;        /* NULL in the last */
    int64_t size[3];     /* the stride of the axis, its length, and the image's voxels */
    int32_t reach;
    float weight, full; /* k steps change a height by weight * k * k */
} label_sets;

typedef struct strip {
    int64_t first;
    int count;
    int32_t room[2][STRIP]; /* the steps from each voxel to either end of the axis */
    float height[STRIP];
} strip;

VXG_INLINE void find_strip(const label_sets *self, int64_t item, strip *found)
{
    found->first = item * STRIP;
    found->count = BY_PROCESSOR((int)least_of(STRIP, self->size[2] - found->first), 1);
    const int slope = self->size[0] == 1;
    for (int start = 0, end = 0; start < found->count; start = end) {
        int64_t index[3];
        find_index(self->size, found->first + start, index);
        const int64_t run = slope ? self->size[1] - index[1] : self->size[0] - index[0];
        end = BY_PROCESSOR((int)least_of(start + run, found->count), 1);
        const int32_t back = (int32_t)least_of(index[1], FURTHEST_REACH + STRIP);
        const int32_t ahead =
            (int32_t)least_of(self->size[1] - 1 - index[1], FURTHEST_REACH + STRIP);
        IN_LANES()
        for (int i = start; i < end; i++) {
            found->room[0][i] = back + slope * (i - start);
            found->room[1][i] = ahead - slope * (i - start);
        }
    }
}

/* The voxels that lie so many steps from a strip's. Those from `start` to `end` can be read. */
typedef struct shifted {
    int64_t first;
    int start, end, side;
    int32_t distance;
    float change;
} shifted;

VXG_INLINE shifted shift(const label_sets *self, const strip *voxels, int32_t steps)
{
    const int64_t first = voxels->first + steps * self->size[0];
    const shifted others = {first,
                            (int)least_of(most_of(-first, 0), voxels->count),
                            (int)most_of(least_of(self->size[2] - first, voxels->count), 0),
                            steps > 0,
                            steps > 0 ? steps : -steps,
                            self->weight * (float)steps * (float)steps};
    return others;
}

VXG_INLINE bool is_inside(const strip *voxels, shifted others, int i)
{
    /* A kernel keeps an array in registers only if its indices are constants. */
    (void)i;
    return others.distance <= BY_PROCESSOR(voxels->room[others.side][i],
                                           others.side ? voxels->room[1][0] : voxels->room[0][0]);
}

VXG_INLINE void keep_heights(const label_sets *self, const strip *voxels)
{
    IN_LANES()
    for (int i = 0; i < voxels->count; i++)
        self->after[voxels->first + i] = voxels->height[i];
}

VXG_INLINE float label_height(const label_sets *self, samples from, int64_t voxel, bool is_first)
{
    return is_first ? (float)(bits_at(from, voxel) != 0) * self->full : self->before[voxel];
}

/* Of equal heights, a voxel's own wins, then the nearest before it, and then the nearest after. */
VXG_INLINE void dilate_strip(const label_sets *self, strip *voxels, samples from, samples to,
                             bool is_first)
{
    int32_t choice[STRIP];
    IN_LANES()
    for (int i = 0; i < voxels->count; i++) {
        voxels->height[i] = label_height(self, from, voxels->first + i, is_first);
        choice[i] = 0;
    }
    for (int32_t turn = 1; turn <= 2 * self->reach; turn++) {
        const int32_t steps = turn <= self->reach ? -turn : turn - self->reach;
        const shifted others = shift(self, voxels, steps);
        IN_LANES()
        for (int i = others.start; i < others.end; i++) {
            const float height =
                label_height(self, from, others.first + i, is_first) - others.change;
            const float best = voxels->height[LANE(i)];
            const int32_t wins = -(int32_t)(is_inside(voxels, others, i) & (height > best));
            choice[LANE(i)] = (steps & wins) | (choice[LANE(i)] & ~wins);
            voxels->height[LANE(i)] = wins ? height : best;
        }
    }
    for (int i = 0; i < voxels->count; i++)
        put_bits(to, voxels->first + i,
                 bits_at(from, voxels->first + i + choice[i] * self->size[0]));
    if (self->after)
        keep_heights(self, voxels);
}

VXG_INLINE void erode_strip(const label_sets *self, strip *voxels, samples from, samples to,
                            bool is_first)
{
    IN_LANES()
    for (int i = 0; i < voxels->count; i++)
        voxels->height[i] = is_first ? self->full : self->before[voxels->first + i];
    for (int32_t turn = 1; turn <= 2 * self->reach; turn++) {
        const shifted others =
            shift(self, voxels, turn <= self->reach ? -turn : turn - self->reach);
        IN_LANES()
        for (int i = others.start; i < others.end; i++) {
            const bool is_same =
                bits_at(from, others.first + i) == bits_at(from, voxels->first + i);
            const float height =
                (float)is_same * (is_first ? self->full : self->before[others.first + i]) +
                others.change;
            const float best = voxels->height[LANE(i)];
            voxels->height[LANE(i)] =
                is_inside(voxels, others, i) & (height < best) ? height : best;
        }
    }
    if (self->after) {
        keep_heights(self, voxels);
        return;
    }
    IN_LANES()
    for (int i = 0; i < voxels->count; i++) {
        const uint64_t label = bits_at(from, voxels->first + i);
        put_bits(to, voxels->first + i, voxels->height[i] == self->full ? label : 0);
    }
}

/* Vector code needs a copy of a function for each size of label, and for the first pass. */
#define FOR_SIZE(function, bytes)                                                                  \
    do {                                                                                           \
        const samples from = {self->from.memory, bytes, false, false};                             \
        const samples to = {self->to.memory, bytes, false, false};                                 \
        if (self->from.size == (bytes) && self->before)                                            \
            function(self, &voxels, from, to, false);                                              \
        else if (self->from.size == (bytes))                                                       \
            function(self, &voxels, from, to, true);                                               \
    } while (0)
#define DEFINE_PASS(name, function)                                                                \
    VXG_INLINE void name(const label_sets *self, int64_t item)                                     \
    {                                                                                              \
        strip voxels;                                                                              \
        find_strip(self, item, &voxels);                                                           \
        FOR_SIZE(function, 1);                                                                     \
        FOR_SIZE(function, 2);                                                                     \
        FOR_SIZE(function, 4);                                                                     \
        FOR_SIZE(function, 8);                                                                     \
    }

DEFINE_PASS(dilate_labels, dilate_strip)
DEFINE_PASS(erode_labels, erode_strip)

#define LABEL_SET_STEPS(STEP) STEP(dilate_labels) STEP(erode_labels)
DEFINE_STEPS(label_sets, LABEL_SET_STEPS)
