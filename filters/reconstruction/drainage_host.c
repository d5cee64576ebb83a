/* The host has its own forms of three passes over the voxels: in vector code, without branches, and
 * with a list of the passes between lakes, so that later rounds need not look at voxels. */
#include "reconstruction/drainage.h"

enum { CHUNK = 1 << 16, STRIP = 1024, LIST_ROOM = CHUNK / 2, CACHE_BITS = 12 };

typedef struct mountain_pass {
    uint32_t lake, other; /* the first is live */
    uint64_t height;
} mountain_pass;

typedef struct host_pass {
    const drainage_work *work;
    drainage_pass pass;
    int64_t count;
} host_pass;

/* ---- Strips ---- */

VXG_INLINE void list_borders(const relief_grid *grid, int64_t first, int count, uint32_t *borders)
{
    const int64_t row = grid->dimension ? grid->size[0] : 1;
    for (int start = 0, end = 0; start < count; start = end) {
        end = (int)smaller(count, start + row - (first + start) % row);
        const unsigned at_start = borders_at(grid, (uint32_t)(first + start));
#pragma omp simd
        for (int i = start; i < end; i++)
            borders[i] = at_start & ~3U;
        borders[start] = at_start;
        borders[end - 1] |= (first + end) % row == 0 && row > 1 ? 2 : 0;
    }
}

/* The part of a strip whose neighbours at this offset lie in memory. */
typedef struct span {
    int start, end;
} span;

VXG_INLINE span with_neighbours(const relief_grid *grid, int64_t first, int count, int64_t offset)
{
    return (span){(int)clamped(-offset - first, 0, count),
                  (int)clamped(grid->voxels - offset - first, 0, count)};
}

#define SLIDE_STRIP(name, key)                                                                     \
    VXG_INLINE bool name(const drainage *self, int64_t first, int count, const uint32_t *borders,  \
                         int32_t *steps)                                                           \
    {                                                                                              \
        const key *keys = (const key *)self->keys + first;                                         \
        key lowest[STRIP], slopes = 0;                                                             \
        memcpy(lowest, keys, (size_t)count * sizeof *lowest);                                      \
        memset(steps, 0, (size_t)count * sizeof *steps);                                           \
        for (int k = 0; k < self->grid.neighbours; k++) {                                          \
            const int32_t offset = self->grid.offsets[k];                                          \
            const uint32_t barriers = self->grid.barriers[k];                                      \
            const span part = with_neighbours(&self->grid, first, count, offset);                  \
            _Pragma("omp simd") for (int64_t i = part.start; i < part.end; i++)                    \
            {                                                                                      \
                const key other = keys[i + offset], low = lowest[i];                               \
                const int32_t step = steps[i];                                                     \
                const bool is_lower = ((borders[i] & barriers) == 0) &                             \
                                      ((other < low) | ((other == low) & (offset < step)));        \
                lowest[i] = is_lower ? other : low;                                                \
                steps[i] = is_lower ? offset : step;                                               \
            }                                                                                      \
        }                                                                                          \
        _Pragma("omp simd reduction(| : slopes)") for (int i = 0; i < count; i++) slopes |=        \
            lowest[i] ^ keys[i];                                                                   \
        return slopes != 0;                                                                        \
    }
SLIDE_STRIP(slide_narrow, uint32_t)
SLIDE_STRIP(slide_wide, uint64_t)

/* Lists where the flags are set, which are 0 or 1 and padded to whole words. */
VXG_INLINE int list_flagged(uint8_t *flags, int count, uint16_t *listed)
{
    int length = 0;
    memset(flags + count, 0, 64);
    for (int start = 0; start < count; start += 64) {
        uint64_t bits = 0, word = 0;
        for (int part = 0; part < 64; part += 8) {
            memcpy(&word, flags + start + part, sizeof word);
            bits |= word * UINT64_C(0x0102040810204080) >> 56 << part;
        }
        for (; bits; bits &= bits - 1)
            listed[length++] = (uint16_t)(start + __builtin_ctzll(bits));
    }
    return length;
}

VXG_INLINE void slide_strip(const drainage *self, bool is_wide, int64_t first, int count)
{
    uint32_t borders[STRIP], *places = self->places + first;
    int32_t steps[STRIP];
    uint8_t flags[STRIP + 64];
    uint16_t stops[STRIP];
    list_borders(&self->grid, first, count, borders);
    if (is_wide ? slide_wide(self, first, count, borders, steps)
                : slide_narrow(self, first, count, borders, steps))
        SHARED_STORE(self->counters[SLOPES], 1U);
    const uint32_t *outlets =
        self->outlets == AT_MARKERS ? (const uint32_t *)self->markers + first : borders;
    const uint32_t used = self->outlets == AT_MARKERS || self->outlets == AT_BORDER ? ~0U : 0;
    const uint32_t seed = self->outlets == AT_SEED ? self->seeds[0] : LIVE;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const uint32_t voxel = (uint32_t)(first + i);
        const int32_t step = steps[i];
        const bool drains = ((outlets[i] & used) != 0) | (voxel == seed);
        places[i] = voxel + (drains ? 0 : step);
        flags[i] = !drains & (step == 0);
    }
    const uint32_t length = (uint32_t)list_flagged(flags, count, stops);
    const uint32_t basin = length ? SHARED_ADD(self->counters[BASINS], length) : 0;
    for (uint32_t i = 0; i < length; i++) {
        self->bottoms[basin + i] = (uint32_t)first + stops[i];
        places[stops[i]] = LIVE | (basin + i);
    }
}

/* ---- Jumping ---- */

/* Gives whether the voxel may have further to go before `limit`. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic writes it. */
VXG_INLINE bool hop(uint32_t *places, uint32_t voxel, uint32_t limit)
{
    const uint32_t place = SHARED_LOAD(places[voxel]);
    const uint32_t arrived = -(uint32_t)(place >= limit);
    const uint32_t next = SHARED_LOAD(places[(voxel & arrived) | (place & ~arrived)]);
    SHARED_STORE(places[voxel], next);
    return (next != place) & (next < limit);
}

/* Backwards and forwards in turn, since a voxel gains all that those before it have gained. For the
 * same reason, the first pass stops at the chunk's end, and later ones start with the last chunk.
 */
VXG_INLINE void jump_chunk(const drainage *self, bool is_first_pass, int64_t first, int64_t end,
                           uint32_t *lists)
{
    const uint32_t limit = is_first_pass ? (uint32_t)end : LIVE;
    enum { MOST_SWEEPS = 48 };
    uint32_t *places = self->places, *from = lists, *to = lists + CHUNK;
    int64_t length = 0;
    for (int64_t voxel = first; voxel < end; voxel++) {
        from[length] = (uint32_t)voxel;
        length += hop(places, (uint32_t)voxel, limit);
    }
    for (int sweep = 0; sweep < MOST_SWEEPS && length > 0; sweep++) {
        uint32_t *next = to;
        int64_t left = 0;
        while (length > 0) {
            const uint32_t voxel = next[left] = from[--length];
            left += hop(places, voxel, limit);
        }
        to = from;
        from = next;
        length = left;
    }
    SHARED_ADD(self->counters[UNFINISHED], length > 0 || limit < self->grid.voxels);
}

/* ---- Passes between lakes ---- */

typedef struct survey {
    const drainage *state;
    bool is_second;
    mountain_pass *list;
    int32_t length;
} survey;

VXG_INLINE void offer_and_list(survey *self, bool is_wide, mountain_pass pass)
{
    const drainage *state = self->state;
    const uint32_t one = lake_of(state, pass.lake), other = lake_of(state, pass.other);
    if (one == other || !((one | other) & LIVE))
        return;
    pass = (mountain_pass){one & LIVE ? one : other, one & LIVE ? other : one, pass.height};
    if (pass.height <= pass_of(state, is_wide, pass.lake ^ LIVE))
        offer(state, is_wide, self->is_second, pass.lake ^ LIVE, pass.height,
              voxel_of(state, pass.other));
    if (pass.other & LIVE && pass.height <= pass_of(state, is_wide, pass.other ^ LIVE))
        offer(state, is_wide, self->is_second, pass.other ^ LIVE, pass.height,
              voxel_of(state, pass.lake));
    if (self->length < LIST_ROOM)
        self->list[self->length] = pass;
    self->length++;
}

/* A cache keeps the lowest pass between two lakes, until another pair needs its slot. */
VXG_INLINE void note_pass(survey *self, bool is_wide, mountain_pass *cache, uint32_t one,
                          uint32_t other, uint64_t height)
{
    const uint32_t lake = one > other ? one : other, behind = one ^ other ^ lake;
    if (one == other || lake < LIVE)
        return;
    mountain_pass *slot =
        cache + ((lake * 0x9E3779B1U + behind * 0x85EBCA6BU) >> (32 - CACHE_BITS));
    if (slot->lake == lake && slot->other == behind) {
        slot->height = height < slot->height ? height : slot->height;
        return;
    }
    offer_and_list(self, is_wide, *slot);
    *slot = (mountain_pass){lake, behind, height};
}

VXG_INLINE uint64_t height_between(const drainage *state, bool is_wide, int64_t voxel,
                                   int64_t offset)
{
    return higher(key_at(state->keys, is_wide, voxel),
                  key_at(state->keys, is_wide, voxel + offset));
}

/* No water crosses a pass that lies above the outlets on both its sides. */
VXG_INLINE int keep_low_passes(const drainage *state, bool is_wide, int64_t first, int64_t offset,
                               uint16_t *shore, int length)
{
    int kept = 0;
    for (int n = 0; n < length; n++) {
        const int64_t voxel = first + (shore[kept] = shore[n]);
        kept += height_between(state, is_wide, voxel, offset) <=
                higher(state->outlet_levels[state->places[voxel] ^ LIVE],
                       state->outlet_levels[state->places[voxel + offset] ^ LIVE]);
    }
    return kept;
}

VXG_INLINE void survey_strip(survey *self, bool is_wide, mountain_pass *cache, int64_t first,
                             int count)
{
    const drainage *state = self->state;
    const uint32_t *places = state->places + first;
    uint32_t borders[STRIP];
    uint8_t flags[STRIP + 64];
    uint16_t shore[STRIP];
    list_borders(&state->grid, first, count, borders);
    for (int k = state->grid.neighbours / 2; k < state->grid.neighbours; k++) {
        const int64_t offset = state->grid.offsets[k];
        const uint32_t barriers = state->grid.barriers[k];
        const int end = with_neighbours(&state->grid, first, count, offset).end;
#pragma omp simd
        for (int i = 0; i < end; i++)
            flags[i] = ((borders[i] & barriers) == 0) & (places[i] != places[i + offset]) &
                       ((places[i] | places[i + offset]) >= LIVE);
        int length = list_flagged(flags, end, shore);
        if (state->outlets >= AT_LEVELS)
            length = keep_low_passes(state, is_wide, first, offset, shore, length);
        for (int n = 0; n < length; n++)
            note_pass(self, is_wide, cache, lake_of(state, places[shore[n]]),
                      lake_of(state, places[shore[n] + offset]),
                      height_between(state, is_wide, first + shore[n], offset));
    }
}

VXG_INLINE void offer_chunk(const host_pass *task, const drainage *state, bool is_wide,
                            int64_t first, int64_t end, mountain_pass *cache)
{
    int32_t *length = &task->work->list_lengths[first / CHUNK];
    survey self = {state, task->pass == OFFER_PASSES_AGAIN,
                   task->work->lists + first / CHUNK * LIST_ROOM, 0};
    const mountain_pass *passes = *length < 0 ? cache : self.list;
    if (*length < 0) {
        *length = 1 << CACHE_BITS;
        memset(cache, 0, (size_t)*length * sizeof *cache);
        for (int64_t start = first; start < end; start += STRIP)
            survey_strip(&self, is_wide, cache, start, (int)smaller(STRIP, end - start));
    }
    for (int32_t i = 0, count = *length; i < count; i++)
        offer_and_list(&self, is_wide, passes[i]);
    *length = self.length <= LIST_ROOM ? self.length : -1;
}

/* ---- All passes ---- */

VXG_INLINE void run_chunk(const host_pass *task, bool is_wide, int64_t first, void *scratch)
{
    const drainage state = task->work->state, *self = &state;
    const int64_t end = smaller(first + CHUNK, task->count);
    if (task->pass == SLIDE) {
        task->work->list_lengths[first / CHUNK] = -1;
        for (int64_t start = first; start < end; start += STRIP)
            slide_strip(self, is_wide, start, (int)smaller(STRIP, end - start));
    } else if (task->pass == JUMP_VOXELS) {
        jump_chunk(self, !task->work->counts[UNFINISHED], first, end, scratch);
    } else if (task->pass == OFFER_PASSES || task->pass == OFFER_PASSES_AGAIN) {
        offer_chunk(task, self, is_wide, first, end, scratch);
    } else {
        switch (task->pass) {
#define CASE(name, work)                                                                           \
    case name:                                                                                     \
        for (uint32_t i = (uint32_t)first; i < end; i++)                                           \
            (work);                                                                                \
        break;
            DRAINAGE_PASSES(CASE)
        }
    }
}

VXG_VECTORIZED static void run_task(void *data, int64_t task, void *scratch)
{
    const host_pass *self = data;
    if (self->pass == JUMP_VOXELS && self->work->counts[UNFINISHED])
        task = parts(self->count, CHUNK) - 1 - task;
    if (self->work->state.code.all > UINT32_MAX)
        run_chunk(self, true, task * CHUNK, scratch);
    else
        run_chunk(self, false, task * CHUNK, scratch);
}

vxg_status drainage_run_on_host(drainage_work *self, drainage_pass pass, int64_t count)
{
    if (!self->lists) {
        int64_t chunks = parts(self->state.grid.voxels, CHUNK);
        self->lists = scratch_memory(self->job, VXG_U8, chunks * LIST_ROOM * sizeof(mountain_pass));
        self->list_lengths = scratch_memory(self->job, VXG_I32, chunks);
    }
    host_pass task = {self, pass, count};
    return vxg_job_parallel(self->job, parts(count, CHUNK), sizeof(uint32_t) * 2 * CHUNK, run_task,
                            &task);
}
