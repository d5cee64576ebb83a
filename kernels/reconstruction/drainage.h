/* How high water stands in a relief from which it can leave only by certain outlets. That is a
 * reconstruction by erosion, and it follows the minimum spanning forest, which Boruvka's algorithm
 * finds in a few rounds whatever the shape of the paths.
 *
 * Each voxel first slides to the bottom of its basin. Basins then join into lakes: in a round, each
 * lake rises to its lowest pass, and spills into what lies behind that. So their number halves at
 * least. A lake that spills into an outlet is drained, and its level is final.
 *
 * A place is LIVE and the number of a basin or lake, or else a voxel. In the end every place is the
 * voxel of a sink. A lake has the number of one of its basins. */
#ifndef KERNELS_DRAINAGE_H
#define KERNELS_DRAINAGE_H

#include "relief.h"

#define LIVE 0x80000000U
#define NOTHING (~(uint64_t)0)

typedef enum outlet_kind {
    NO_OUTLETS,
    AT_BORDER, /* these three kinds are voxels, which drain at their own height */
    AT_SEED,
    AT_MARKERS, /* those that are not 0 in `markers`, which are u32 */
    AT_LEVELS,  /* each voxel drains at the key in `markers` */
    AT_DEPTH    /* each voxel drains a float's `depth`, and `steps` keys, above itself */
} outlet_kind;

/* The counters never restart, so the host looks at their changes. */
enum { BASINS, LAKES, UNFINISHED, SLOPES, GATHERED, JOINED_SEEDS, COUNTERS };

typedef struct drainage {
    relief_grid grid;
    key_code code;
    const void *keys, *markers;
    outlet_kind outlets;
    uint32_t seeds[2], seed_values[2];
    uint64_t steps, last_key;
    double depth;
    uint32_t area; /* unless 0, a lake is a sink once it covers so many voxels */

    uint32_t *counters;
    uint32_t *places; /* of each voxel */
    /* For each basin: */
    uint32_t *bottoms;
    uint32_t *lakes, *next_lakes;
    uint64_t *levels, *outlet_levels;
    /* For each lake: its lowest pass, and the voxel that stands for what lies behind. With narrow
     * keys one word holds both. Wide keys need a second search, for the voxel. */
    uint64_t *passes, *behind;
    uint32_t *areas;

    void *results;       /* keys, which may be `keys` */
    uint32_t *gathered;  /* the lake of each result */
    double *measurement; /* whether the relief is flat */
    int is_flat_minimum;
    uint64_t *deepest; /* the inverted bits of a double */
} drainage;

/* ---- Basins ---- */

VXG_INLINE bool is_outlet(const drainage *self, uint32_t voxel, unsigned borders)
{
    return self->outlets == AT_BORDER ? borders != 0
           : self->outlets == AT_SEED
               ? voxel == self->seeds[0]
               : self->outlets == AT_MARKERS && ((const uint32_t *)self->markers)[voxel] != 0;
}

VXG_INLINE uint32_t new_basin(const drainage *self, uint32_t bottom)
{
    const uint32_t basin = SHARED_ADD(self->counters[BASINS], 1U);
    self->bottoms[basin] = bottom;
    return LIVE | basin;
}

/* Of equal heights, the voxel that comes first counts as the lower. */
VXG_INLINE void slide(const drainage *self, bool is_wide, uint32_t voxel)
{
    const unsigned borders = borders_at(&self->grid, voxel);
    const uint64_t own = key_at(self->keys, is_wide, voxel);
    uint64_t lowest = own;
    uint32_t place = voxel;
    for (int k = 0; k < self->grid.neighbours; k++) {
        const uint32_t other =
            voxel + (borders & self->grid.barriers[k] ? 0 : self->grid.offsets[k]);
        const uint64_t key = key_at(self->keys, is_wide, other);
        place = key < lowest || (key == lowest && other < place) ? other : place;
        lowest = key < lowest ? key : lowest;
    }
    if (lowest < own && !SHARED_LOAD(self->counters[SLOPES]))
        SHARED_STORE(self->counters[SLOPES], 1U);
    self->places[voxel] = is_outlet(self, voxel, borders) ? voxel
                          : place == voxel                ? new_basin(self, voxel)
                                                          : place;
}

/* Shortens a chain whose links have `tag` in their top bit. It ends at one without, or in a loop.
 * A long chain takes several passes, in each of which it shrinks by a factor. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the atomics write it. */
VXG_INLINE void jump(const drainage *self, uint32_t *links, uint32_t tag, uint32_t from)
{
    enum { MOST_HOPS = 64 };
    uint32_t place = SHARED_LOAD(links[from]);
    for (int hop = 0; hop < MOST_HOPS; hop++) {
        const uint32_t next = (place & LIVE) == tag ? SHARED_LOAD(links[place ^ tag]) : place;
        if (next == place)
            return;
        SHARED_STORE(links[from], place = next);
    }
    SHARED_ADD(self->counters[UNFINISHED], 1U);
}

VXG_INLINE uint64_t key_at_depth(const drainage *self, uint64_t key)
{
    if (key >= self->last_key)
        return key;
    if (self->code.infinity) {
        const double value = real_of_key(&self->code, key);
        key = key_of_real(&self->code, self->code.flip ? value - self->depth : value + self->depth);
    }
    return key < self->last_key && self->steps < self->last_key - key ? key + self->steps
                                                                      : self->last_key;
}

VXG_INLINE void forget_pass(const drainage *self, uint32_t lake)
{
    self->passes[lake] = self->behind[lake] = NOTHING;
    self->areas[lake] = 0;
}

VXG_INLINE void start_lake(const drainage *self, bool is_wide, uint32_t basin)
{
    self->lakes[basin] = LIVE | basin;
    self->levels[basin] = key_at(self->keys, is_wide, self->bottoms[basin]);
    self->outlet_levels[basin] =
        self->outlets == AT_DEPTH ? key_at_depth(self, self->levels[basin]) : self->code.all;
    forget_pass(self, basin);
}

VXG_INLINE void find_outlet(const drainage *self, bool is_wide, uint32_t voxel)
{
    lower_to(&self->outlet_levels[self->places[voxel] ^ LIVE],
             higher(key_at(self->keys, is_wide, voxel), key_at(self->markers, is_wide, voxel)));
}

/* ---- A round ---- */

VXG_INLINE uint32_t lake_of(const drainage *self, uint32_t place)
{
    return place & LIVE ? self->lakes[place ^ LIVE] : place;
}

/* Basins are numbered as the threads come, so ties are decided by this. */
VXG_INLINE uint32_t voxel_of(const drainage *self, uint32_t place)
{
    return place & LIVE ? self->bottoms[place ^ LIVE] : place;
}

VXG_INLINE uint64_t pass_of(const drainage *self, bool is_wide, uint32_t lake)
{
    return SHARED_LOAD(self->passes[lake]) >> (is_wide ? 0 : 32);
}

/* All ones for a lake that has no pass. */
VXG_INLINE uint32_t voxel_behind(const drainage *self, bool is_wide, uint32_t lake)
{
    return (uint32_t)(is_wide ? self->behind : self->passes)[lake];
}

VXG_INLINE void offer(const drainage *self, bool is_wide, bool is_second, uint32_t lake,
                      uint64_t height, uint32_t behind)
{
    if (!is_wide)
        lower_to(&self->passes[lake], height << 32 | behind);
    else if (!is_second)
        lower_to(&self->passes[lake], height);
    else if (height == self->passes[lake])
        lower_to(&self->behind[lake], behind);
}

VXG_INLINE void offer_outlet(const drainage *self, bool is_wide, bool is_second, uint32_t basin)
{
    if (self->lakes[basin] & LIVE)
        offer(self, is_wide, is_second, self->lakes[basin] ^ LIVE, self->outlet_levels[basin],
              self->bottoms[basin]);
}

/* Most voxels lie above a pass that is known already, and need not look around. */
VXG_INLINE void offer_passes(const drainage *self, bool is_wide, bool is_second, uint32_t voxel)
{
    const uint64_t own = key_at(self->keys, is_wide, voxel);
    const uint32_t basin = self->places[voxel], lake = lake_of(self, basin);
    if (!(lake & LIVE) || own > pass_of(self, is_wide, lake ^ LIVE))
        return;
    const unsigned borders = borders_at(&self->grid, voxel);
    for (int k = 0; k < self->grid.neighbours; k++) {
        const uint32_t other =
            voxel + (borders & self->grid.barriers[k] ? 0 : self->grid.offsets[k]);
        const uint32_t place = self->places[other];
        const uint32_t behind = place == basin ? lake : lake_of(self, place);
        if (behind != lake)
            offer(self, is_wide, is_second, lake ^ LIVE,
                  higher(own, key_at(self->keys, is_wide, other)), voxel_of(self, behind));
    }
}

VXG_INLINE uint64_t level_at(const drainage *self, bool is_wide, uint32_t voxel)
{
    const uint32_t place = self->places[voxel];
    return higher(key_at(self->keys, is_wide, voxel),
                  place & LIVE ? self->levels[place ^ LIVE] : 0);
}

VXG_INLINE bool is_under_pass(const drainage *self, bool is_wide, uint32_t lake, uint32_t voxel)
{
    return level_at(self, is_wide, voxel) < pass_of(self, is_wide, lake) ||
           voxel_behind(self, is_wide, lake) == ~0U;
}

VXG_INLINE void count_area(const drainage *self, bool is_wide, uint32_t voxel)
{
    const uint32_t lake = lake_of(self, self->places[voxel]);
    if (lake & LIVE && SHARED_LOAD(self->areas[lake ^ LIVE]) < self->area &&
        is_under_pass(self, is_wide, lake ^ LIVE, voxel))
        SHARED_ADD(self->areas[lake ^ LIVE], 1U);
}

VXG_INLINE bool is_closed(const drainage *self, bool is_wide, uint32_t lake)
{
    return voxel_behind(self, is_wide, lake) == ~0U ||
           (self->area && self->areas[lake] >= self->area);
}

/* Lakes can spill round in a circle only as a pair, since ties go to the first voxel. The one of
 * those with the first bottom stays. */
VXG_INLINE void spill(const drainage *self, bool is_wide, uint32_t lake)
{
    uint32_t next = self->lakes[lake];
    if (next == (LIVE | lake) && is_closed(self, is_wide, lake)) {
        next = self->bottoms[lake];
    } else if (next == (LIVE | lake)) {
        const uint32_t voxel = voxel_behind(self, is_wide, lake);
        const uint32_t other = lake_of(self, self->places[voxel]);
        self->levels[lake] = pass_of(self, is_wide, lake);
        if (other == next || !(other & LIVE))
            next = voxel;
        else if (voxel < self->bottoms[lake] || is_closed(self, is_wide, other ^ LIVE) ||
                 voxel_behind(self, is_wide, other ^ LIVE) != self->bottoms[lake])
            next = other;
    }
    self->next_lakes[lake] = next;
}

VXG_INLINE void follow_lake(const drainage *self, uint32_t basin)
{
    const uint32_t lake = self->lakes[basin];
    if (lake & LIVE && lake != (LIVE | basin))
        self->levels[basin] = higher(self->levels[basin], self->levels[lake ^ LIVE]);
    self->lakes[basin] = self->next_lakes[basin];
    if (self->lakes[basin] == (LIVE | basin)) {
        SHARED_ADD(self->counters[LAKES], 1U);
        forget_pass(self, basin);
    }
}

/* ---- Results ---- */

VXG_INLINE uint32_t sink_of(const drainage *self, uint32_t voxel)
{
    return lake_of(self, self->places[voxel]);
}

VXG_INLINE uint32_t last_lake_of(const drainage *self, uint32_t basin)
{
    return self->places[self->lakes[basin]] ^ LIVE;
}

VXG_INLINE void gather_water(const drainage *self, bool is_wide, uint32_t voxel)
{
    const uint32_t lake = last_lake_of(self, self->places[voxel] ^ LIVE);
    if (!is_under_pass(self, is_wide, lake, voxel))
        return;
    const uint32_t index = SHARED_ADD(self->counters[GATHERED], 1U);
    self->gathered[index] = lake;
    put_key(self->results, is_wide, index, level_at(self, is_wide, voxel));
}

/* What was gathered is now sorted by lake and level. */
VXG_INLINE void rise_to_area(const drainage *self, bool is_wide, uint32_t first)
{
    const uint32_t lake = self->gathered[first];
    if (first == 0 || self->gathered[first - 1] != lake)
        self->outlet_levels[lake] = key_at(self->results, is_wide, first + self->area - 1);
}

VXG_INLINE bool is_minimum(const drainage *self, bool is_wide, uint32_t voxel)
{
    if (!self->counters[SLOPES])
        return self->is_flat_minimum;
    return level_at(self, is_wide, voxel) > key_at(self->keys, is_wide, voxel);
}

VXG_INLINE void sound_basin(const drainage *self, bool is_wide, uint32_t basin)
{
    const double depth =
        real_of_key(&self->code, self->levels[basin]) -
        real_of_key(&self->code, key_at(self->keys, is_wide, self->bottoms[basin]));
    uint64_t bits;
    memcpy(&bits, &depth, sizeof bits);
    if (depth < INFINITY)
        lower_to(self->deepest, ~bits);
}

VXG_INLINE uint32_t value_of_seed(const drainage *self, uint32_t voxel)
{
    const uint32_t sink = sink_of(self, voxel);
    return sink == sink_of(self, self->seeds[0])   ? self->seed_values[0]
           : sink == sink_of(self, self->seeds[1]) ? self->seed_values[1]
                                                   : 0;
}

/* X(name, what it does for item i) */
#define DRAINAGE_PASSES(X)                                                                         \
    X(CLEAR, self->counters[i] = 0)                                                                \
    X(SLIDE, slide(self, is_wide, i))                                                              \
    X(JUMP_VOXELS, jump(self, self->places, 0, i))                                                 \
    X(START_LAKES, start_lake(self, is_wide, i))                                                   \
    X(FIND_OUTLETS, find_outlet(self, is_wide, i))                                                 \
    X(OFFER_OUTLETS, offer_outlet(self, is_wide, false, i))                                        \
    X(OFFER_OUTLETS_AGAIN, offer_outlet(self, is_wide, true, i))                                   \
    X(OFFER_PASSES, offer_passes(self, is_wide, false, i))                                         \
    X(OFFER_PASSES_AGAIN, offer_passes(self, is_wide, true, i))                                    \
    X(COUNT_AREAS, count_area(self, is_wide, i))                                                   \
    X(SPILL, spill(self, is_wide, i))                                                              \
    X(JUMP_LAKES, jump(self, self->next_lakes, LIVE, i))                                           \
    X(FOLLOW_LAKES, follow_lake(self, i))                                                          \
    X(GATHER_WATER, gather_water(self, is_wide, i))                                                \
    X(RISE_TO_AREAS, rise_to_area(self, is_wide, i))                                               \
    X(FOLLOW_SINKS,                                                                                \
      self->levels[i] = higher(self->levels[i], self->outlet_levels[last_lake_of(self, i)]))       \
    X(GIVE_LEVELS, put_key(self->results, is_wide, i, level_at(self, is_wide, i)))                 \
    X(GIVE_MINIMA, put_key(self->results, is_wide, i, is_minimum(self, is_wide, i)))               \
    X(GIVE_SINKS, ((uint32_t *)self->results)[i] = sink_of(self, i))                               \
    X(MARK_SINKS, ((uint32_t *)self->results)[i] = sink_of(self, i) == i)                          \
    X(FORGET_DEEPEST, *self->deepest = NOTHING)                                                    \
    X(SOUND_BASINS, sound_basin(self, is_wide, i))                                                 \
    X(COMPARE_SEEDS, self->counters[JOINED_SEEDS] =                                                \
                         sink_of(self, self->seeds[0]) == sink_of(self, self->seeds[1]))           \
    X(GIVE_SEED_VALUES, put_key(self->results, is_wide, i, value_of_seed(self, i)))                \
    X(GIVE_FLATNESS, *self->measurement = !self->counters[SLOPES])

#define PASS_NAME(name, work) name,
typedef enum drainage_pass { DRAINAGE_PASSES(PASS_NAME) } drainage_pass;

#endif
