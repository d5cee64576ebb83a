/* A march that stops at targets. They are often near, so the host first takes voxels one by one
 * from a heap, which reads only those. The equations have one solution, so the times are the same
 * to the bit as the front propagation's, which takes over if the march is long. */
#include "fast_marching/marching.h"
#include "fast_marching/upwind.h"
#include "steps.h"

#include <stdlib.h>

/* With more arrivals than this allows, one thread's propagation is quicker. */
enum { VOXELS_FOR_AN_ARRIVAL = 8, BLOCK = 64, BLOCKS_IN_A_TASK = 1024 };

typedef struct arrival {
    double time;
    int64_t voxel;
} arrival;

typedef struct near_march {
    samples speeds;
    const vxg_info *grid;
    bool is_double, divides_doubles; /* the times, and the speeds as a body does */
    double factor;
    double *times; /* valid only in the blocks that are in use */
    bool *is_in_use;
    voxel_list seeds, targets;
    arrival *heap; /* a voxel whose time changes is queued again */
    int64_t queued, room;
} near_march;

static double time_at(const near_march *self, int64_t voxel)
{
    return self->is_in_use[(uint64_t)voxel / BLOCK] ? self->times[voxel] : UNREACHED;
}

static void queue(near_march *self, int64_t voxel, double time)
{
    const int64_t block = voxel / BLOCK;
    for (int i = 0; !self->is_in_use[block] && i < BLOCK; i++)
        self->times[block * BLOCK + i] = UNREACHED;
    self->is_in_use[block] = true;
    int64_t place = self->queued++;
    for (; place > 0 && time < self->heap[(place - 1) / 2].time; place = (place - 1) / 2)
        self->heap[place] = self->heap[(place - 1) / 2];
    self->heap[place] = (arrival){time, voxel};
    self->times[voxel] = time;
    self->room--;
}

static arrival take_earliest(near_march *self)
{
    const arrival earliest = self->heap[0], last = self->heap[--self->queued];
    int64_t place = 0;
    for (int64_t child = 1; child < self->queued; place = child, child = 2 * child + 1) {
        child += child + 1 < self->queued && self->heap[child + 1].time < self->heap[child].time;
        if (last.time <= self->heap[child].time)
            break;
        self->heap[place] = self->heap[child];
    }
    self->heap[place] = last;
    return earliest;
}

static int compare_voxels(const void *first, const void *second)
{
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static int64_t *find_in(voxel_list sorted, int64_t voxel)
{
    return bsearch(&voxel, sorted.offsets, (size_t)sorted.count, sizeof voxel, compare_voxels);
}

static void sort_without_repeats(voxel_list *list)
{
    qsort(list->offsets, (size_t)list->count, sizeof *list->offsets, compare_voxels);
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (i == 0 || list->offsets[i] != list->offsets[kept - 1])
            list->offsets[kept++] = list->offsets[i];
    list->count = kept;
}

static double rounded(const near_march *self, double value)
{
    return self->is_double ? value : (float)value;
}

/* From the neighbours that the front has passed by `now`, and with the speed of add_start. */
static void reach(near_march *self, int64_t voxel, double now)
{
    const double size = fabs(real_at(self->speeds, voxel));
    const double speed = rounded(self, self->divides_doubles ? size / self->factor
                                                             : (float)size / (float)self->factor);
    if (!(speed > 0) || find_in(self->seeds, voxel))
        return;
    const neighbour_steps near = steps_from(self->grid, voxel);
    double around[6];
    float narrow[6];
    for (int k = 0; k < 6; k++) {
        const double time = time_at(self, voxel + near.to[k]);
        narrow[k] = (float)(around[k] = time <= now ? time : INFINITY);
    }
    const double *spacing = self->grid->spacing, held = fmin(speed, FASTEST);
    const double time = self->is_double ? upwind(around, held, now, spacing, 3)
                                        : upwind(narrow, (float)held, (float)now, spacing, 3);
    if (time < UNREACHED && time != time_at(self, voxel))
        queue(self, voxel, time);
}

/* Says whether it has come to the stop. `found` is as the measurements. */
static bool march(near_march *self, int64_t count, double offset, double found[2])
{
    found[0] = found[1] = INFINITY;
    count = smaller(count, self->targets.count);
    while (self->queued > 0 && self->heap[0].time <= rounded(self, found[1])) {
        if (self->room < 6)
            return false;
        const arrival next = take_earliest(self);
        if (next.time != self->times[next.voxel])
            continue;
        int64_t *target = find_in(self->targets, next.voxel);
        if (target) {
            const int64_t *end = self->targets.offsets + --self->targets.count;
            memmove(target, target + 1, (size_t)(end - target) * sizeof *target);
            if (--count == 0) {
                found[0] = next.time;
                found[1] = next.time + offset;
            }
        }
        const neighbour_steps near = steps_from(self->grid, next.voxel);
        for (int k = 0; k < 6; k++)
            if (time_at(self, next.voxel + near.to[k]) > next.time)
                reach(self, next.voxel + near.to[k], next.time);
    }
    return true;
}

/* About how many a front with an even speed takes to the nearest target. */
static double least_arrivals(const near_march *self)
{
    const vxg_info *grid = self->grid;
    const int64_t pairs = self->seeds.count * self->targets.count;
    double nearest = INFINITY, cell = 1, axes = 0;
    for (int64_t pair = 0; pair < smaller(pairs, self->room); pair++) {
        int64_t from[3], to[3];
        find_index(grid->size, self->seeds.offsets[pair % self->seeds.count], from);
        find_index(grid->size, self->targets.offsets[pair / self->seeds.count], to);
        double squares = 0;
        for (int axis = 0; axis < grid->dimension; axis++)
            squares += pow((double)(to[axis] - from[axis]) * grid->spacing[axis], 2);
        nearest = fmin(nearest, squares);
    }
    for (int axis = 0; axis < grid->dimension; axis++) {
        cell *= grid->size[axis] > 1 ? grid->spacing[axis] : 1;
        axes += grid->size[axis] > 1;
    }
    /* A ball has about axes + 1 times that power, and a voxel is queued once for each axis. */
    return (double)self->seeds.count + axes * (axes + 1) * pow(nearest, axes / 2) / cell;
}

typedef struct writing {
    const near_march *march;
    double *out;
} writing;

VXG_VECTORIZED static void write_times(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const writing *self = data;
    const int64_t start = task * BLOCKS_IN_A_TASK * BLOCK;
    const int64_t end =
        smaller(start + (int64_t)BLOCKS_IN_A_TASK * BLOCK, vxg_info_samples(self->march->grid));
    for (int64_t first = start; first < end; first += BLOCK) {
        const int64_t count = smaller(BLOCK, end - first);
        double *out = self->out + first;
        if (self->march->is_in_use[first / BLOCK]) {
            memcpy(out, self->march->times + first, (size_t)count * sizeof *out);
            continue;
        }
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            out[i] = UNREACHED;
    }
}

/* Says whether the march was short enough. */
static bool march_on_host(vxg_job *job, double found[2])
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    const int64_t voxels = vxg_info_samples(grid), blocks = parts(voxels, BLOCK);
    near_march self = {samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE)),
                       grid,
                       grid->type == VXG_F64,
                       .times = borrow(job, blocks * BLOCK, sizeof(double)),
                       .is_in_use = borrow_zeros(job, blocks, sizeof(bool)),
                       .seeds = list_voxels(job, "trial_points"),
                       .targets = list_voxels(job, "target_points"),
                       .room = voxels / VOXELS_FOR_AN_ARRIVAL / vxg_job_threads(job)};
    self.divides_doubles = grid->type != VXG_F32 && vxg_type_size(grid->type) >= 4;
    self.factor = vxg_job_real(job, "normalization_factor");
    self.heap = borrow(job, self.room, sizeof *self.heap);
    double *values = borrow_zeros(job, self.seeds.count, sizeof *values);
    const int valued = vxg_job_count(job, "initial_trial_values");
    if (values && valued)
        vxg_job_reals(job, "initial_trial_values", valued, values);
    if (!values || !self.targets.offsets || least_arrivals(&self) > (double)self.room)
        return false;
    for (int64_t i = 0; i < self.seeds.count; i++)
        queue(&self, self.seeds.offsets[i], rounded(&self, values[i]));
    sort_without_repeats(&self.seeds);
    sort_without_repeats(&self.targets);
    if (!march(&self, vxg_job_integer(job, "number_of_targets"), vxg_job_real(job, "target_offset"),
               found))
        return false;
    writing work = {&self, memory_in(vxg_job_output(job, 0, VXG_F64))};
    if (work.out)
        vxg_job_parallel(job, parts(blocks, BLOCKS_IN_A_TASK), 0, write_times, &work);
    return true;
}

/* ---- The step ---- */

static vxg_status build_propagation(vxg_job *job)
{
    const marching start =
        add_start(job, "trial_points", "initial_trial_values", "normalization_factor");
    vxg_filter *targets = NULL;
    vxg_filter *times =
        add_march_to(job, start, "target_points", vxg_job_integer(job, "number_of_targets"),
                     vxg_job_real(job, "target_offset"), &targets);
    return graft_times(job, times, UNREACHED);
}

static const char *const MEASUREMENTS[] = {"target_value", "stopping_value", NULL};

#define MARCH_TO_TARGETS(NAME)                                                                     \
    .struct_size = sizeof(vxg_filter_type), .name = (NAME), .inputs = 1, .outputs = 1,             \
    .output_type = VXG_F64, .parameters = PARAMETERS(TARGET_PARAMETERS),                           \
    .measurements = MEASUREMENTS

static const vxg_filter_type propagation = {MARCH_TO_TARGETS("propagate_to_targets"),
                                            .generate_pipeline = build_propagation};

/* Empties the inner pipeline, so that no earlier trial values stay. */
static vxg_status start_anew(vxg_job *job)
{
    vxg_job_pipeline(job);
    return vxg_job_status(job);
}

static vxg_status generate_data(vxg_job *job)
{
    double found[2] = {0};
    if (vxg_job_on_device(job) || !march_on_host(job, found)) {
        vxg_filter *far = stand_in(job, &propagation);
        vxg_status status = vxg_graft(job, 0, far, 0);
        for (int i = 0; status == VXG_OK && i < 2; i++)
            status = vxg_measurement(far, MEASUREMENTS[i], found + i);
        if (status != VXG_OK)
            return status;
    }
    return fill_view(job, vxg_job_measurements(job), found);
}

const vxg_filter_type march_to_targets = {
    MARCH_TO_TARGETS("march_to_targets"), .generate_output_information = start_anew,
    .generate_data = generate_data, .gpu_generate_data = generate_data};
