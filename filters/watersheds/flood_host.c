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

/* A voxel that touches one of its own time with another label. */
typedef struct rival {
    uint64_t rank;
    uint32_t voxel;
} rival;

typedef struct host_flood {
    flood state;
    uint32_t *queue;
    rival *rivals;
    size_t room;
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

VXG_INLINE void draw_line(const flood *self, uint32_t voxel, unsigned borders, water *own,
                          water limit)
{
    if (self->has_lines && meets_another(self, voxel, borders, label_of(*own), limit))
        own->rank -= label_of(*own);
}

/* Wets the voxel if its water comes at this time. Lines to its peers are left for later. */
VXG_INLINE bool wet(const flood *self, uint32_t voxel, unsigned borders, uint64_t time)
{
    if (!(steps_of(self->waters[voxel]) & DRY))
        return true;
    water own = arrival(self, voxel, borders, level_of(self->waters[voxel]));
    if (own.time != time)
        return false;
    draw_line(self, voxel, borders, &own, (water){time, 0});
    self->waters[voxel] = own;
    return true;
}

static int by_rank(const void *one, const void *other)
{
    const uint64_t first = ((const rival *)one)->rank, second = ((const rival *)other)->rank;
    return (first > second) - (first < second);
}

static vxg_status settle_rivals(host_flood *work, const uint32_t *peers, int64_t count)
{
    const flood *self = &work->state;
    size_t length = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint32_t voxel = peers[i];
        const water own = self->waters[voxel];
        if (!label_of(own) || (own.time == 0 && self->labels[voxel]) ||
            !meets_another(self, voxel, borders_at(&self->grid, voxel), label_of(own), own))
            continue;
        if (length == work->room) {
            rival *more = realloc(work->rivals, (2 * length + 256) * sizeof *more);
            if (!more)
                return vxg_fail(VXG_ERROR_MEMORY, "there is no memory to settle ties");
            work->rivals = more;
            work->room = 2 * length + 256;
        }
        work->rivals[length++] = (rival){own.rank, voxel};
    }
    if (length > 1)
        qsort(work->rivals, length, sizeof *work->rivals, by_rank);
    for (size_t i = 0; i < length; i++) {
        const uint32_t voxel = work->rivals[i].voxel;
        water *own = &self->waters[voxel];
        draw_line(self, voxel, borders_at(&self->grid, voxel), own, *own);
    }
    return VXG_OK;
}

/* Queues the dry neighbours that are no higher than the water, and gives the queue's new end. */
VXG_INLINE int64_t spread(const host_flood *work, uint32_t voxel, int64_t end)
{
    const flood *self = &work->state;
    const water own = self->waters[voxel];
    if (!label_of(own))
        return end;
    const unsigned borders = borders_at(&self->grid, voxel);
    FOR_NEIGHBOURS (k) {
        const water other = water_beside(self, voxel, borders, k);
        if ((steps_of(other) == DRY) & (level_of(other) <= level_of(own))) {
            work->queue[end] = voxel + self->grid.offsets[k];
            self->waters[work->queue[end++]].time |= QUEUED;
        }
    }
    return end;
}

/* The queue starts with the voxels where the water enters a level. */
VXG_INLINE vxg_status fill_level(vxg_job *job, host_flood *work, uint64_t time, int64_t end)
{
    const flood *self = &work->state;
    for (int64_t start = 0, checked = 0; start < end;) {
        const int64_t next = end;
        if (self->has_lines && next - start > 1)
            ENSURE(settle_rivals(work, work->queue + start, next - start));
        for (; start < next; start++)
            end = spread(work, work->queue[start], end);
        time++;
        for (int64_t i = next; i < end; i++)
            wet(self, work->queue[i], borders_at(&self->grid, work->queue[i]), time);
        if (end - checked > VOXELS_IN_A_TASK && (checked = end, vxg_job_is_cancelled(job)))
            return vxg_job_progress(job, 0);
    }
    return VXG_OK;
}

VXG_INLINE void prefetch_around(const flood *self, uint32_t voxel)
{
    __builtin_prefetch(self->waters + voxel);
    FOR_NEIGHBOURS (k) {
        const uint32_t other = voxel + self->grid.offsets[k];
        __builtin_prefetch(self->waters + (other < self->grid.voxels ? other : voxel));
    }
}

static vxg_status rise(vxg_job *job, host_flood *work, const uint32_t *heights,
                       const uint32_t *order)
{
    const flood *self = &work->state;
    const int64_t count = self->grid.voxels;
    for (int64_t i = 0, entries = 0; i < count; i++) {
        const uint64_t time = pair(heights[i], 0);
        prefetch_around(self, order[smaller(i + LOOK_AHEAD, count - 1)]);
        work->queue[entries] = order[i];
        entries += wet(self, order[i], borders_at(&self->grid, order[i]), time);
        if (i + 1 == count || heights[i + 1] != heights[i]) {
            ENSURE(fill_level(job, work, time, entries));
            entries = 0;
        }
        if (i % VOXELS_IN_A_TASK == 0)
            ENSURE(vxg_job_progress(job, (double)i / (double)count));
    }
    return VXG_OK;
}

vxg_status flood_on_host(vxg_job *job, const flood *self, const vxg_view *heights)
{
    host_flood work = {*self, .queue = scratch_memory(job, VXG_U32, heights->samples)};
    const vxg_view *order = vxg_job_scratch(job, VXG_U32, heights->samples);
    vxg_job_stage(job, 0, 0.2);
    vxg_job_parallel(job, parts(heights->samples, VOXELS_IN_A_TASK), 0, start_task, &work.state);
    ENSURE(vxg_job_sort(job, VXG_RISING, heights, NULL, heights, order, NULL));
    vxg_job_stage(job, 0.2, 1);
    vxg_status status = rise(job, &work, heights->read, order->read);
    free(work.rivals);
    return status;
}
