/* Meyer's flooding from markers, as a rule for one voxel that the host and the kernel share.
 *
 * Water reaches a voxel at a time: the level that it has then, and the steps that it has gone at
 * that level. So plateaus fill breadth first. A voxel takes the label of the neighbour that was wet
 * first. With lines, it becomes a line instead if an earlier neighbour has another label, and
 * passes no water on. Of equal times, the earlier is that whose water rose to this level from the
 * lower one, its origin, and then that with the smaller label.
 *
 * Each voxel depends only on earlier ones, so the rule has one solution. */
#ifndef KERNELS_FLOOD_H
#define KERNELS_FLOOD_H

#include "../reconstruction/relief.h"

/* From this step on, water forgets its origin, and higher voxels cannot tell its steps. So a
 * plateau that only one label enters need not be walked any further. */
#define FAR_STEPS 32U
/* The steps of a voxel there. */
#define UNCOUNTED 0x7FFFFFFFU
/* A bit of the steps: the voxel has no water. */
#define DRY 0x80000000U

/* A line and a dry voxel have the label 0. */
typedef struct __attribute__((aligned(16))) water {
    uint64_t time; /* the level, then the steps */
    uint64_t rank; /* the origin, then the label */
} water;

typedef struct flood {
    relief_grid grid;
    int has_lines;
    uint32_t *heights;
    uint32_t *labels; /* the markers, and in the end the result */
    water *waters;

    /* For the device's first guess. */
    const uint32_t *levels, *sinks;

    /* To replace wide keys by their ranks. */
    const uint64_t *sorted;
    const uint32_t *order;
    uint32_t *ranks, *ranked;
    uint64_t *values; /* of each rank */
    uint64_t *wide_labels;
} flood;

#ifdef __cplusplus
#define FOR_NEIGHBOURS(k) _Pragma("unroll") for (int k = 0; k < NEIGHBOURS; k++)
#else
#define FOR_NEIGHBOURS(k)                                                                          \
    _Pragma("GCC unroll 6") for (int k = 0; (k) < self->grid.neighbours; (k)++)
#endif

VXG_INLINE uint64_t pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

VXG_INLINE uint32_t level_of(water at)
{
    return (uint32_t)(at.time >> 32);
}

VXG_INLINE uint32_t steps_of(water at)
{
    return (uint32_t)at.time;
}

VXG_INLINE uint32_t label_of(water at)
{
    return (uint32_t)at.rank;
}

VXG_INLINE bool is_earlier(water one, water other)
{
    return (one.time < other.time) | ((one.time == other.time) & (one.rank < other.rank));
}

VXG_INLINE bool has_neighbour(const flood *self, unsigned borders, int k)
{
    return !(borders & self->grid.barriers[k]);
}

/* Beyond the border, it has no label. */
VXG_INLINE water water_beside(const flood *self, uint32_t voxel, unsigned borders, int k)
{
    const bool is_there = has_neighbour(self, borders, k);
    water found = self->waters[voxel + (is_there ? self->grid.offsets[k] : 0)];
    found.rank = is_there ? found.rank : 0;
    return found;
}

/* What a voxel that is no marker gets from its neighbours, lines aside. */
VXG_INLINE water arrival(const flood *self, uint32_t voxel, unsigned borders, uint32_t height)
{
    water first = {~(uint64_t)0, 0};
    FOR_NEIGHBOURS (k) {
        water from = water_beside(self, voxel, borders, k);
        const uint32_t steps = steps_of(from);
        from.time -= (level_of(from) < height) & (steps > FAR_STEPS) ? steps - FAR_STEPS : 0;
        const bool wins = (label_of(from) != 0) & is_earlier(from, first);
        first.time = wins ? from.time : first.time;
        first.rank = wins ? from.rank : first.rank;
    }
    if (label_of(first) && level_of(first) < height) {
        first.rank = pair(level_of(first), label_of(first));
        first.time = pair(height, 0);
    } else if (steps_of(first) < UNCOUNTED) {
        first.time++;
        first.rank = steps_of(first) < FAR_STEPS ? first.rank : label_of(first);
    }
    return first;
}

/* Whether a neighbour that is earlier than `limit` has another label than this. */
VXG_INLINE bool meets_another(const flood *self, uint32_t voxel, unsigned borders, uint32_t label,
                              water limit)
{
    bool meets = false;
    FOR_NEIGHBOURS (k) {
        const water other = water_beside(self, voxel, borders, k);
        meets |= (label_of(other) != 0) & (label_of(other) != label) & is_earlier(other, limit);
    }
    return meets;
}

/* The rank of 0 is 0, and no other value has that. */
VXG_INLINE void give_rank(const flood *self, uint32_t index)
{
    self->ranked[self->order[index]] = self->ranks[index];
    if (self->ranks[index] != (index ? self->ranks[index - 1] : 0))
        self->values[self->ranks[index]] = self->sorted[index];
}

/* X(name, what it does for item i). With lines, all markers are wet before any other voxel. */
#define FLOOD_PASSES(X)                                                                            \
    X(MARK_RANKS, self->ranks[i] = self->sorted[i] != (i ? self->sorted[i - 1] : 0))               \
    X(GIVE_RANKS, give_rank(self, i))                                                              \
    X(SINK_MARKERS, self->heights[i] = self->labels[i] ? 0 : self->heights[i])                     \
    X(TAKE_LABELS, self->labels[i] = label_of(self->waters[i]))                                    \
    X(WIDEN_LABELS, self->wide_labels[i] = self->labels[i] ? self->values[self->labels[i]] : 0)

#define FLOOD_PASS_NAME(name, work) name,
typedef enum flood_pass { FLOOD_PASSES(FLOOD_PASS_NAME) } flood_pass;

/* ---- The device's lists of voxels to look at ---- */

enum { FLOOD_BLOCK = 256, PROGRESS_RECORDS = 3 };

typedef struct flood_progress {
    uint32_t count, round;
    uint32_t list, later_list; /* of the three; the other takes the next round's voxels */
    uint32_t is_drying, is_new_phase, is_done;
} flood_progress;

typedef struct flood_lists {
    uint32_t *lists[3];
    uint32_t *rounds;         /* the last one for which each voxel was listed */
    uint8_t *is_put_off;      /* whether it is in the list for the next phase */
    flood_progress *progress; /* at the start of each launch, in a ring */
    uint32_t *later_count;
} flood_lists;

#endif
