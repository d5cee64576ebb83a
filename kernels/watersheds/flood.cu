// The device starts from a guess, in which the levels are those without lines, and applies the rule
// to the voxels whose neighbours have changed. Behind a new line, voxels could keep each other wet
// for ever, with ever more steps. So two phases take turns: in one times only fall, and in the
// other they stay, and a voxel that has lost its source dries.
//
// The far part of a plateau keeps its guess as long as all around it agree. The caller defines
// NEIGHBOURS.
#include "../common/block_scan.cuh"
#include "flood.h"

// One block takes lists this short, for many rounds in a launch.
enum { SHORT_LIST = 2 * FLOOD_BLOCK, MOST_SHORT_ROUNDS = 256 };

VXG_INLINE void guess(const flood *self, const flood_lists &work, uint32_t voxel)
{
    const unsigned borders = borders_at(&self->grid, voxel);
    const uint32_t level = self->levels[voxel], label = self->labels[self->sinks[voxel]];
    uint32_t origin = level;
    FOR_NEIGHBOURS (k)
        if (has_neighbour(self, borders, k))
            origin = min(origin, self->levels[voxel + self->grid.offsets[k]]);
    const bool is_marker = self->labels[voxel] != 0, is_entry = !is_marker && origin < level;
    const uint32_t steps = !label ? DRY : is_marker || is_entry ? 0 : UNCOUNTED;
    self->waters[voxel] = {pair(level, steps), pair(is_entry ? origin : 0, label)};
    work.lists[0][voxel] = voxel;
    work.rounds[voxel] = 0;
    if (voxel == 0) {
        work.progress[0] = {self->grid.voxels, 0, 0, 1, false, true, false};
        work.progress[1].count = *work.later_count = 0;
    }
}

VXG_INLINE bool all_agree(const flood *self, uint32_t voxel, unsigned borders, water own)
{
    bool agree = true;
    FOR_NEIGHBOURS (k) {
        const water other = water_beside(self, voxel, borders, k);
        agree &= !has_neighbour(self, borders, k) | level_of(other) > level_of(own) |
                 label_of(other) == label_of(own);
    }
    return agree;
}

// Gives what the voxel becomes, and whether the other phase must look at it.
VXG_INLINE water revised(const flood *self, uint32_t voxel, unsigned borders, uint32_t height,
                         water own, bool is_drying, bool *is_put_off)
{
    water fresh = arrival(self, voxel, borders, height);
    const bool is_reached = label_of(fresh) != 0;
    if (self->has_lines && meets_another(self, voxel, borders, label_of(fresh), fresh))
        fresh.rank = pair(fresh.rank >> 32, 0);
    const water dried = {own.time | DRY, 0};
    if (steps_of(own) & DRY) {
        const bool revives = fresh.time == (own.time ^ DRY) && steps_of(fresh) != UNCOUNTED;
        *is_put_off = is_drying;
        return is_reached && (revives || !is_drying) ? fresh : own;
    }
    if (steps_of(own) == UNCOUNTED && fresh.time >= pair(level_of(own), FAR_STEPS)) {
        *is_put_off = !all_agree(self, voxel, borders, own);
        return *is_put_off && is_drying ? dried : own;
    }
    *is_put_off = is_drying ? fresh.time != own.time : fresh.time > own.time;
    if (fresh.time > own.time)
        return is_drying ? dried : own;
    return *is_put_off ? own : fresh;
}

// Gives a bit for each neighbour that may change in turn.
VXG_INLINE uint32_t visit(const flood *self, const flood_lists &work, const flood_progress &now,
                          uint32_t voxel)
{
    const unsigned borders = borders_at(&self->grid, voxel);
    const bool was_put_off = work.is_put_off[voxel] && !now.is_new_phase;
    const bool is_marker = self->labels[voxel] != 0;
    const water own = self->waters[voxel];
    bool is_put_off;
    const water next =
        revised(self, voxel, borders, self->heights[voxel], own, now.is_drying, &is_put_off);
    is_put_off &= !is_marker && !was_put_off;

    uint32_t woken = 0;
    if (!is_marker && (next.time != own.time || next.rank != own.rank)) {
        const uint64_t since = min(own.time & ~(uint64_t)DRY, next.time & ~(uint64_t)DRY);
        FOR_NEIGHBOURS (k) {
            const water other = water_beside(self, voxel, borders, k);
            woken |=
                (has_neighbour(self, borders, k) && (other.time >= since || steps_of(other) & DRY))
                << k;
        }
        self->waters[voxel] = next;
    }
    if (is_put_off || now.is_new_phase)
        work.is_put_off[voxel] = is_put_off;
    if (is_put_off)
        work.lists[now.later_list][atomicAdd(work.later_count, 1u)] = voxel;
    return woken;
}

VXG_INLINE uint32_t next_list(const flood_progress &now)
{
    return 3 - now.list - now.later_list;
}

VXG_INLINE void run_round(const flood *self, const flood_lists &work, const flood_progress &now,
                          uint32_t blocks, uint32_t *next_count)
{
    const uint32_t lane = threadIdx.x % 32;
    for (uint32_t i = vxg_thread(); i - lane < now.count; i += blocks * FLOOD_BLOCK) {
        const uint32_t voxel = i < now.count ? work.lists[now.list][i] : 0;
        uint32_t woken = i < now.count ? visit(self, work, now, voxel) : 0;
        if (!__any_sync(~0u, woken))
            continue;
        uint32_t rounds[NEIGHBOURS];
        FOR_NEIGHBOURS (k)
            rounds[k] = woken >> k & 1
                            ? atomicExch(&work.rounds[voxel + self->grid.offsets[k]], now.round + 1)
                            : 0;
        FOR_NEIGHBOURS (k)
            woken &= ~((uint32_t)(rounds[k] == now.round + 1) << k);
        const uint32_t count = __popc(woken), through = sum_through_lane(count);
        uint32_t at = lane == 31 && through ? atomicAdd(next_count, through) : 0;
        at = __shfl_sync(~0u, at, 31) + through - count;
        FOR_NEIGHBOURS (k)
            if (woken >> k & 1)
                work.lists[next_list(now)][at++] = voxel + self->grid.offsets[k];
    }
}

VXG_INLINE void advance(flood_progress &now)
{
    now.list = next_list(now);
    now.round++;
    now.is_new_phase = false;
}

VXG_INLINE void run_short_rounds(const flood *self, const flood_lists &work, flood_progress &now)
{
    __shared__ uint32_t count;
    for (int round = 0; round < MOST_SHORT_ROUNDS && now.count <= SHORT_LIST && !now.is_done;
         round++) {
        if (threadIdx.x == 0)
            count = now.count ? 0 : atomicExch(work.later_count, 0u);
        __syncthreads();
        if (now.count) {
            run_round(self, work, now, 1, &count);
            advance(now);
        } else {
            now = {0, now.round, now.later_list, now.list, !now.is_drying, true, count == 0};
        }
        __syncthreads();
        now.count = count;
        __syncthreads();
    }
}

__global__ void flood_rounds(const flood &given, const flood_lists &work, int64_t launch)
{
    flood_progress now = work.progress[launch % PROGRESS_RECORDS];
    flood_progress *next = &work.progress[(launch + 1) % PROGRESS_RECORDS];
    const bool is_short = now.count <= SHORT_LIST;
    if (!is_short) {
        run_round(&given, work, now, gridDim.x, &next->count);
        advance(now);
    } else if (blockIdx.x == 0) {
        run_short_rounds(&given, work, now);
    }
    if (vxg_thread() > 0)
        return;
    // All but the count, which other blocks may still add to.
    memcpy(&next->round, &now.round, sizeof now - sizeof now.count);
    if (is_short)
        next->count = now.count;
    work.progress[(launch + 2) % PROGRESS_RECORDS].count = 0;
}

// A pass of -1 is the guess.
__global__ void flood_voxels(const flood &given, const flood_lists &work, int pass)
{
    const flood *self = &given;
    if (vxg_thread() >= given.grid.voxels)
        return;
    const uint32_t i = vxg_thread();
    switch (pass) {
#define CASE(name, work)                                                                           \
    case name:                                                                                     \
        work;                                                                                      \
        break;
        FLOOD_PASSES(CASE)
    default:
        guess(self, work, i);
    }
}
