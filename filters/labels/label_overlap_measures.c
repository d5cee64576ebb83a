/* A row for each label but 0 of either image. The measurements pool the voxels of all rows. */
#include "labels/label_map.h"

#include "kernels/labels/overlaps.cu.h"
#include "kernels/labels/overlaps.h"

#include <stdio.h>

static const char *const MEASUREMENTS[OVERLAP_MEASURES + 1] = {
    "dice_coefficient",  "jaccard_coefficient",  "mean_overlap",         "union_overlap",
    "volume_similarity", "false_negative_error", "false_positive_error", "false_discovery_rate"};

static vxg_status tabulate(vxg_job *job)
{
    static const char *const names[] = {"source_count", "target_count", "intersection_count"};
    overlaps self = {.measurements = memory_in(vxg_job_measurements(job))};
    const label_map *map = &self.map;
    if (map_labels(job, 2, &(uint64_t){0}, &self.map) != VXG_OK)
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
    self.tallies = borrow(job, map->pieces * OVERLAP_COUNTS, sizeof(uint64_t));
    RUN_STEP(job, overlaps, tally_overlaps, &self, map->pieces);
    merge_tallies(job, map, self.tallies, (tally_layout){.sums = OVERLAP_COUNTS});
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
