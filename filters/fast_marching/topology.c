/* Fast marching that keeps the topology of the region behind the front (Tustison, Avants, Siqueira
 * and Gee, 2011). Whether a voxel may join depends on all that joined before it, so this takes them
 * one by one from a heap. A voxel that is refused tries again when another neighbour joins. */
#include "fast_marching/marching.h"
#include "fast_marching/upwind.h"

#include <float.h>

enum { NOT_QUEUED = -1, NOT_JOINED = -1, STEPS_BETWEEN_REPORTS = 1 << 16 };

typedef struct serial_march {
    const vxg_view *speeds;
    const vxg_info *grid;
    bool may_merge;
    double *times;
    int64_t *heap, queued;
    int64_t *places;  /* of each voxel in the heap */
    int64_t *parents; /* a forest of the regions that have joined */
} serial_march;

/* ---- The heap ---- */

static bool is_earlier(const serial_march *self, int64_t a, int64_t b)
{
    return self->times[a] < self->times[b] || (self->times[a] == self->times[b] && a < b);
}

static void put(serial_march *self, int64_t place, int64_t voxel)
{
    self->heap[place] = voxel;
    self->places[voxel] = place;
}

static void queue(serial_march *self, int64_t voxel)
{
    int64_t place = self->places[voxel] == NOT_QUEUED ? self->queued++ : self->places[voxel];
    for (; place > 0 && is_earlier(self, voxel, self->heap[(place - 1) / 2]);
         place = (place - 1) / 2)
        put(self, place, self->heap[(place - 1) / 2]);
    put(self, place, voxel);
}

static int64_t take_earliest(serial_march *self)
{
    const int64_t earliest = self->heap[0], last = self->heap[--self->queued];
    int64_t place = 0;
    for (int64_t child = 1; child < self->queued; place = child, child = 2 * child + 1) {
        child +=
            child + 1 < self->queued && is_earlier(self, self->heap[child + 1], self->heap[child]);
        if (!is_earlier(self, self->heap[child], last))
            break;
        put(self, place, self->heap[child]);
    }
    put(self, place, last);
    self->places[earliest] = NOT_QUEUED;
    return earliest;
}

/* ---- The neighbourhood ---- */

static bool has_joined(const serial_march *self, int64_t voxel)
{
    return self->parents[voxel] != NOT_JOINED;
}

static int64_t region_of(serial_march *self, int64_t voxel)
{
    while (self->parents[voxel] != voxel)
        voxel = self->parents[voxel] = self->parents[self->parents[voxel]];
    return voxel;
}

/* Whether two voxels, both behind the front or both before it, would meet only at an edge or a
 * corner. A cube has a bit for each of its voxels, of which the new one is the first. */
static bool would_pinch(const serial_march *self, int64_t voxel, const neighbour_steps *near)
{
    for (int octant = 0; octant < 1 << self->grid->dimension; octant++) {
        unsigned cube = 1;
        for (int k = 1; k < 8; k++) {
            const int64_t step = (k & 1) * near->to[octant & 1] +
                                 (k >> 1 & 1) * near->to[2 + (octant >> 1 & 1)] +
                                 (k >> 2) * near->to[4 + (octant >> 2)];
            cube |= (unsigned)(step == 0 || has_joined(self, voxel + step)) << k;
        }
        if ((cube & 0x0F) == 0x09 || (cube & 0x33) == 0x21 || (cube & 0x55) == 0x41 ||
            cube == 0x81 || cube == 0xBD || cube == 0xDB || cube == 0xE7)
            return true;
    }
    return false;
}

/* Whether it would join two sheets of the front from opposite sides, and may not. */
static bool would_bridge(serial_march *self, int64_t voxel, const neighbour_steps *near)
{
    bool bridges = false;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t low = voxel + near->to[2L * axis], high = voxel + near->to[2L * axis + 1];
        if (has_joined(self, low) != has_joined(self, high))
            return false;
        bridges |= has_joined(self, low) &&
                   (!self->may_merge || region_of(self, low) == region_of(self, high));
    }
    return bridges;
}

/* ---- The march ---- */

static double speed_at(const serial_march *self, int64_t voxel)
{
    return self->speeds->type == VXG_F64 ? ((const double *)self->speeds->read)[voxel]
                                         : ((const float *)self->speeds->read)[voxel];
}

static void reach(serial_march *self, int64_t voxel)
{
    const neighbour_steps near = steps_from(self->grid, voxel);
    double around[6], speed = speed_at(self, voxel);
    for (int k = 0; k < 6; k++)
        around[k] =
            has_joined(self, voxel + near.to[k]) ? self->times[voxel + near.to[k]] : INFINITY;
    const double time =
        speed > 0 ? upwind(around, speed, DBL_MAX, self->grid->spacing, 3) : INFINITY;
    if (time < self->times[voxel]) {
        self->times[voxel] = time;
        queue(self, voxel);
    }
}

/* A seed, whose speed is 0, is never refused. */
static void try_to_join(serial_march *self, int64_t voxel)
{
    const neighbour_steps near = steps_from(self->grid, voxel);
    if (speed_at(self, voxel) > 0 &&
        (would_bridge(self, voxel, &near) || would_pinch(self, voxel, &near))) {
        self->times[voxel] = INFINITY;
        return;
    }
    self->parents[voxel] = voxel;
    for (int k = 0; k < 6; k++) {
        const int64_t neighbour = voxel + near.to[k];
        if (!has_joined(self, neighbour))
            reach(self, neighbour);
        else if (self->may_merge)
            self->parents[region_of(self, voxel)] = region_of(self, neighbour);
    }
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *seeds = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *speeds = vxg_job_input(job, 1, VXG_ANY_TYPE);
    const vxg_view *times = vxg_job_output(job, 0, VXG_F64);
    const vxg_view *books = times ? vxg_job_scratch(job, VXG_I64, 3 * times->samples) : NULL;
    if (!books)
        return vxg_job_status(job);
    const int64_t count = times->samples;
    serial_march self = {speeds, times->info, vxg_job_integer(job, "may_merge"), times->write,
                         .heap = books->write};
    self.places = self.heap + count;
    self.parents = self.places + count;
    vxg_load(seeds, 0, count, VXG_F64, self.times);
    for (int64_t voxel = 0; voxel < count; voxel++) {
        self.places[voxel] = NOT_QUEUED;
        self.parents[voxel] = NOT_JOINED;
        if (self.times[voxel] < INFINITY)
            queue(&self, voxel);
    }
    const double stop = vxg_job_real(job, "stopping_value");
    for (int64_t step = 0; self.queued > 0 && self.times[self.heap[0]] <= stop; step++) {
        if (step % STEPS_BETWEEN_REPORTS == 0 &&
            vxg_job_progress(job, fmin((double)step / (double)count, 1)) != VXG_OK)
            return VXG_ERROR_CANCELLED;
        try_to_join(&self, take_earliest(&self));
    }
    return VXG_OK;
}

const vxg_filter_type march_keeping_topology = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "march_keeping_topology",
    .inputs = 2,
    .outputs = 1,
    .output_type = VXG_F64,
    .parameters = PARAMETERS({"stopping_value", VXG_REAL, .initial = "inf"},
                             {"may_merge", VXG_BOOLEAN, .initial = "0"}),
    .generate_data = generate_data,
};
