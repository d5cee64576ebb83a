/* A row for each label but 0 of either image. The measurements pool the voxels of all rows. */
#include "labels/label_map.h"

#include "kernels/labels/overlaps.cu.h"
#include "kernels/labels/overlaps.h"

#include <stdio.h>

static const char *const MEASUREMENTS[OVERLAP_MEASURES + 1] = {
    "dice_coefficient",  "jaccard_coefficient",  "mean_overlap",         "union_overlap",
    "volume_similarity", "false_negative_error", "false_positive_error", "false_discovery_rate"};

static vxg_status tally_runs(vxg_job *job, overlaps *self)
{
    const label_map *map = &self->map;
    if (map_labels(job, 2, &(uint64_t){0}, &self->map) != VXG_OK)
        return vxg_job_status(job);
    self->tallies = borrow(job, map->pieces * OVERLAP_COUNTS, sizeof(uint64_t));
    RUN_STEP(job, overlaps, tally_overlaps, self, map->pieces);
    return merge_tallies(job, map, self->tallies, (tally_layout){.sums = OVERLAP_COUNTS});
}

/* ---- Where runs are short, the host counts voxels faster than it sorts runs ---- */

enum { CHUNK = 1024, PROBES = 256, SHORTEST_RUNS = 16, FEWEST_VOXELS_OF_A_TASK = 1 << 16 };

typedef struct census {
    const vxg_view *images[2];
    int64_t voxels, tasks, lowest, labels;
    uint64_t (*counts)[OVERLAP_COUNTS]; /* for each task, and each label from the lowest on */
} census;

static bool has_short_runs(const census *self)
{
    int changes = 0;
    for (int64_t probe = 0, pair[2]; probe < PROBES && self->voxels > 1; probe++) {
        /* A prime, so that the probes do not keep to one column. */
        vxg_load(self->images[probe % 2], probe * 2654435761 % (self->voxels - 1), 2, VXG_I64,
                 pair);
        changes += pair[0] != pair[1];
    }
    return changes > PROBES / SHORTEST_RUNS;
}

/* False if the tasks' tables would be large beside the images. */
VXG_VECTORIZED static bool find_range(census *self)
{
    int64_t lowest = 0, highest = 0, labels[CHUNK];
    for (int image = 0; image < 2; image++) {
        for (int64_t first = 0; first < self->voxels; first += CHUNK) {
            const int64_t count = smaller(CHUNK, self->voxels - first);
            vxg_load(self->images[image], first, count, VXG_I64, labels);
            IN_LANES(reduction(min : lowest) reduction(max : highest))
            for (int64_t i = 0; i < count; i++)
                lowest = least_of(lowest, labels[i]), highest = most_of(highest, labels[i]);
        }
    }
    if ((uint64_t)highest - (uint64_t)lowest > (uint64_t)self->voxels / 8)
        return false;
    self->lowest = lowest;
    self->labels = highest - lowest + 1;
    self->tasks = clamped(self->voxels / 8 / self->labels, 1, self->tasks);
    return true;
}

static void count_voxels(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const census self = *(const census *)data;
    uint64_t(*counts)[OVERLAP_COUNTS] = self.counts + task * self.labels;
    int64_t share = parts(self.voxels, self.tasks), source[CHUNK], target[CHUNK];
    const int64_t end = smaller((task + 1) * share, self.voxels);
    for (int64_t first = task * share; first < end; first += CHUNK) {
        const int64_t count = smaller(CHUNK, end - first);
        vxg_load(self.images[0], first, count, VXG_I64, source);
        vxg_load(self.images[1], first, count, VXG_I64, target);
        for (int64_t i = 0; i < count; i++) {
            counts[source[i] - self.lowest][IN_SOURCE]++;
            counts[source[i] - self.lowest][IN_BOTH] += source[i] == target[i];
            counts[target[i] - self.lowest][IN_TARGET]++;
        }
    }
}

/* Leaves the tallies as if each label had a single run. */
static vxg_status tally_voxels(vxg_job *job, census *all, overlaps *self)
{
    label_map *map = &self->map;
    const vxg_view *labels = vxg_job_scratch(job, VXG_I64, all->labels);
    *map = (label_map){.voxels = all->voxels,
                       .labels = samples_in(labels),
                       .first_runs = borrow(job, all->labels, sizeof(int64_t))};
    self->tallies = borrow_zeros(job, 2 * all->labels, sizeof *all->counts);
    all->counts = borrow_zeros(job, all->tasks * all->labels, sizeof *all->counts);
    if (!all->counts || vxg_job_parallel(job, all->tasks, 0, count_voxels, all) != VXG_OK)
        return vxg_job_status(job);
    for (int64_t at = 0; at < all->labels; at++) {
        if (all->lowest + at == 0)
            continue;
        map->first_runs[map->rows] = map->rows;
        uint64_t *own = self->tallies + first_piece(map, map->rows) * OVERLAP_COUNTS;
        for (int64_t task = 0; task < all->tasks; task++)
            for (int i = 0; i < OVERLAP_COUNTS; i++)
                own[i] += all->counts[task * all->labels + at][i];
        if (own[IN_SOURCE] || own[IN_TARGET])
            put_bits(map->labels, map->rows++, (uint64_t)(all->lowest + at));
    }
    return VXG_OK;
}

static vxg_status tally(vxg_job *job, overlaps *self)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    census all = {{vxg_job_input(job, 0, grid->type), vxg_job_input(job, 1, grid->type)},
                  .voxels = vxg_info_samples(grid)};
    all.tasks = smaller(parts(all.voxels, FEWEST_VOXELS_OF_A_TASK), vxg_job_threads(job));
    const bool counts_voxels = all.images[0] && all.images[1] && !vxg_job_on_device(job) &&
                               has_short_runs(&all) && find_range(&all);
    return counts_voxels ? tally_voxels(job, &all, self) : tally_runs(job, self);
}

/* ---- The table ---- */

static vxg_status tabulate(vxg_job *job)
{
    static const char *const names[] = {"source_count", "target_count", "intersection_count"};
    overlaps self = {.measurements = memory_in(vxg_job_measurements(job))};
    const label_map *map = &self.map;
    if (tally(job, &self) != VXG_OK)
        return vxg_job_status(job);
    self.label = add_label_column(job, map);
    const vxg_view *counts[OVERLAP_COUNTS];
    for (int i = 0; i < OVERLAP_COUNTS; i++)
        self.counts[i] = memory_in(counts[i] = vxg_job_column(job, names[i], VXG_I64, map->rows));
    for (int i = 0; i < OVERLAP_MEASURES; i++) {
        char name[32];
        snprintf(name, sizeof name, "label_%s", MEASUREMENTS[i]);
        self.columns[i] = add_column(job, map, name, VXG_F64);
    }
    RUN_STEP(job, overlaps, report_overlaps, &self, map->rows);

    const vxg_view *sums = vxg_job_scratch(job, VXG_I64, larger(map->rows, 1));
    for (int i = 0; i < OVERLAP_COUNTS; i++) {
        const vxg_view *total = vxg_job_scratch(job, VXG_I64, 1);
        self.totals[i] = memory_in(total);
        if (map->rows > 0)
            vxg_job_scan(job, VXG_EXCLUSIVE, counts[i], sums, total);
        else
            fill_view(job, total, NULL);
    }
    return RUN_STEP(job, overlaps, report_whole, &self, 1);
}

const vxg_filter_type label_overlap_measures_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_overlap_measures",
    .help = "Measures how well labels agree with the true ones in in1, as a whole and one by one.",
    .inputs = 2,
    .flags = VXG_MAKES_TABLE,
    .types = VXG_INTEGER_TYPES,
    .measurements = MEASUREMENTS,
    .generate_data = tabulate,
    .gpu_generate_data = tabulate,
    .example = TWO_RATERS,
};
