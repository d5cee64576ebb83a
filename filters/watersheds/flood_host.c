/* The host takes the voxels in the order of their heights, so each is right at once. A voxel that
 * has no wet neighbour at its own height waits, until the water comes over a pass. */
#include "watersheds/flood.h"

#include <stdlib.h>

enum { VOXELS_IN_A_TASK = 1 << 16, LOOK_AHEAD = 12, QUEUED = 1 };

typedef struct host_pass {
    const flood *state;
    flood_pass pass;
} host_pass;

VXG_VECTORIZED static void run_task(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const flood state = *((const host_pass *)data)->state, *self = &state;
    const int64_t end = smaller((task + 1) * VOXELS_IN_A_TASK, self->grid.voxels);
    switch (((const host_pass *)data)->pass) {
#define CASE(name, work)                                                                           \
    case name:                                                                                     \
        for (uint32_t i = (uint32_t)task * VOXELS_IN_A_TASK; i < end; i++)                         \
            (work);                                                                                \
        break;
        FLOOD_PASSES(CASE)
    }
}

vxg_status flood_pass_on_host(vxg_job *job, const flood *self, flood_pass pass)
{
    return vxg_job_parallel(job, parts(self->grid.voxels, VOXELS_IN_A_TASK), 0, run_task,
                            &(host_pass){self, pass});
}

/* ---- The flood ---- */

/* A voxel that touches an earlier one of the same time, with another label. */
typedef struct rival {
    uint64_t rank;
    uint32_t voxel;
} rival;

typedef struct host_flood {
    vxg_job *job;
    uint32_t *queue;
    rival *rivals;
    size_t rival_count, room;
    bool lacks_memory;
} host_flood;

/* A dry voxel keeps its height as its level. */
static void start_task(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const flood *self = data;
    const int64_t end = smaller((task + 1) * VOXELS_IN_A_TASK, self->grid.voxels);
    for (int64_t i = task * VOXELS_IN_A_TASK; i < end; i++)
        self->waters[i] =
            (water){pair(self->heights[i], self->labels[i] ? 0 : DRY), self->labels[i]};
}

static void add_rival(host_flood *work, uint32_t voxel, uint64_t rank)
{
    if (work->rival_count == work->room) {
        rival *more = realloc(work->rivals, (2 * work->room + 256) * sizeof *more);
        if (!more) {
            work->lacks_memory = true;
            return;
        }
        work->rivals = more;
        work->room = 2 * work->room + 256;
    }
    work->rivals[work->rival_count++] = (rival){rank, voxel};
}

/* For a voxel beside another label. Between those of one time, it only notes the later. */
VXG_INLINE void meet(const flood *self, host_flood *work, uint32_t voxel, unsigned borders,
                     water *own)
{
    if (meets_another(self, voxel, borders, label_of(*own), (water){own->time, 0})) {
        own->rank -= label_of(*own);
        return;
    }
    for (int k = 0; k < self->grid.neighbours; k++) {
        const water other = water_beside(self, voxel, borders, k);
        if (label_of(other) && label_of(other) != label_of(*own))
            add_rival(work, other.rank > own->rank ? voxel + self->grid.offsets[k] : voxel,
                      higher(other.rank, own->rank));
    }
}

static int by_rank(const void *one, const void *other)
{
    const uint64_t first = ((const rival *)one)->rank, second = ((const rival *)other)->rank;
    return (first > second) - (first < second);
}

VXG_INLINE void settle_rivals(const flood *self, host_flood *work)
{
    qsort(work->rivals, work->rival_count, sizeof *work->rivals, by_rank);
    for (size_t i = 0; i < work->rival_count; i++) {
        const uint32_t voxel = work->rivals[i].voxel;
        water *own = &self->waters[voxel];
        if (meets_another(self, voxel, borders_at(&self->grid, voxel), label_of(*own), *own))
            own->rank -= label_of(*own);
    }
    work->rival_count = 0;
}

VXG_INLINE bool is_waiting(water at, uint64_t time)
{
    return (steps_of(at) == DRY) & (level_of(at) <= time >> 32);
}

/* Wets the voxel if its water comes at this time, and gives whether that may run on at once. */
VXG_INLINE bool wet(const flood *self, host_flood *work, uint32_t voxel, uint64_t time)
{
    if (!(steps_of(self->waters[voxel]) & DRY))
        return true;
    const unsigned borders = borders_at(&self->grid, voxel);
    water own = arrival(self, voxel, borders, level_of(self->waters[voxel]));
    if (own.time != time)
        return false;
    bool is_contested = false, runs_on = false;
    FOR_NEIGHBOURS (k) {
        const water other = water_beside(self, voxel, borders, k);
        is_contested |= (label_of(other) != 0) & (label_of(other) != label_of(own));
        runs_on |= is_waiting(other, time) & has_neighbour(self, borders, k);
    }
    if (is_contested && self->has_lines)
        meet(self, work, voxel, borders, &own);
    self->waters[voxel] = own;
    return runs_on;
}

/* Queues the neighbours that wait for this water, and gives the queue's new end. */
VXG_INLINE int64_t spread(const flood *self, uint32_t *queue, uint32_t voxel, int64_t end)
{
    const water own = self->waters[voxel];
    if (!label_of(own))
        return end;
    const unsigned borders = borders_at(&self->grid, voxel);
    FOR_NEIGHBOURS (k) {
        if (is_waiting(water_beside(self, voxel, borders, k), own.time)) {
            queue[end] = voxel + self->grid.offsets[k];
            self->waters[queue[end++]].time |= QUEUED;
        }
    }
    return end;
}

/* Fetches the surroundings of the voxel that comes a little after the one at `index`. */
VXG_INLINE void look_ahead(const flood *self, const uint32_t *voxels, int64_t index, int64_t end)
{
    if (index + LOOK_AHEAD >= end)
        return;
    FOR_NEIGHBOURS (k) {
        const uint32_t other = voxels[index + LOOK_AHEAD] + self->grid.offsets[k];
        __builtin_prefetch(self->waters + (other < self->grid.voxels ? other : 0));
    }
}

/* The queue starts with the voxels where the water enters a level. */
VXG_INLINE void fill_level(const flood *self, host_flood *work, uint64_t time, int64_t end)
{
    uint32_t *queue = work->queue;
    for (int64_t start = 0; start < end || work->rival_count;) {
        const int64_t next = end;
        if (work->rival_count)
            settle_rivals(self, work);
        for (; start < next; start++) {
            look_ahead(self, queue, start, next);
            end = spread(self, queue, queue[start], end);
        }
        time++;
        int64_t kept = next;
        for (int64_t i = next; i < end; i++) {
            look_ahead(self, queue, i, end);
            queue[kept] = queue[i];
            kept += wet(self, work, queue[i], time);
        }
        end = kept;
        if (end / VOXELS_IN_A_TASK > next / VOXELS_IN_A_TASK && vxg_job_is_cancelled(work->job))
            return;
    }
}

/* With a constant number of neighbours, their loops are unrolled. */
VXG_INLINE vxg_status rise(flood state, int neighbours, host_flood *work, const uint32_t *order)
{
    state.grid.neighbours = neighbours;
    const flood *self = &state;
    const int64_t count = self->grid.voxels;
    for (int64_t i = 0, entries = 0; i < count; i++) {
        const uint64_t time = pair(self->heights[i], 0);
        look_ahead(self, order, i, count);
        work->queue[entries] = order[i];
        entries += wet(self, work, order[i], time);
        if (i + 1 == count || self->heights[i + 1] != self->heights[i]) {
            fill_level(self, work, time, entries);
            entries = 0;
        }
        if (i % VOXELS_IN_A_TASK == 0 || i + 1 == count)
            ENSURE(vxg_job_progress(work->job, (double)i / (double)count));
    }
    return work->lacks_memory ? vxg_fail(VXG_ERROR_MEMORY, "there is no memory to settle ties")
                              : VXG_OK;
}

vxg_status flood_on_host(vxg_job *job, const flood *self, const vxg_view *heights)
{
    host_flood work = {job, .queue = scratch_memory(job, VXG_U32, heights->samples)};
    const vxg_view *order = vxg_job_scratch(job, VXG_U32, heights->samples);
    vxg_job_stage(job, 0, 0.2);
    vxg_job_parallel(job, parts(heights->samples, VOXELS_IN_A_TASK), 0, start_task, (void *)self);
    ENSURE(vxg_job_sort(job, VXG_RISING, heights, NULL, heights, order, NULL));
    vxg_job_stage(job, 0.2, 1);
    vxg_status status = self->grid.neighbours == 4 ? rise(*self, 4, &work, order->read)
                        : self->grid.neighbours == 6
                            ? rise(*self, 6, &work, order->read)
                            : rise(*self, self->grid.neighbours, &work, order->read);
    free(work.rivals);
    return status;
}
