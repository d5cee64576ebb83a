#include "labels/label_map.h"

#include "kernels/labels/mapping.cu.h"
#include "kernels/labels/mapping.h"

static void mark_images(vxg_job *job, int images, const uint64_t *background, label_map *map)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    *map = (label_map){.size = {grid->size[0], grid->size[1], grid->size[2] * grid->size[3]},
                       .voxels = vxg_info_samples(grid),
                       .words = parts(vxg_info_samples(grid), WORD_BITS),
                       .has_background = background != NULL};
    map->changes = borrow(job, images * map->words, sizeof(uint64_t));
    map->filled = borrow(job, images * map->words, sizeof(uint64_t));
    for (int image = 0; image < images && vxg_job_status(job) == VXG_OK; image++) {
        map->images[image] = samples_in(vxg_job_input(job, image, grid->type));
        mark_changes(job, &(change_marks){.labels = map->images[image],
                                          .voxels = map->voxels,
                                          .background = background ? *background : 0,
                                          .changes = map->changes + image * map->words,
                                          .filled = map->filled + image * map->words});
    }
}

static void sort_runs(vxg_job *job, mapping *self, int64_t words, const vxg_view *count)
{
    label_map *map = &self->map;
    const vxg_view *labels = vxg_job_scratch(job, vxg_job_input_info(job, 0)->type, map->runs);
    const vxg_view *places = vxg_job_scratch(job, VXG_U64, map->runs);
    const vxg_view *is_first = vxg_job_scratch(job, VXG_U8, map->runs);
    const vxg_view *first_runs = vxg_job_scratch(job, VXG_I64, map->runs);
    map->labels = samples_in(labels);
    map->places = memory_in(places);
    map->first_runs = memory_in(first_runs);
    self->is_first = memory_in(is_first);
    RUN_STEP(job, mapping, list_runs, self, words);
    vxg_job_sort(job, VXG_RISING, labels, places, labels, places, NULL);
    RUN_STEP(job, mapping, mark_first_runs, self, map->runs);
    vxg_job_compact(job, is_first, NULL, first_runs, count);
}

vxg_status map_labels(vxg_job *job, int images, const uint64_t *background, label_map *map)
{
    mapping self = {0};
    vxg_job_stage(job, 0, 0.3);
    mark_images(job, images, background, &self.map);
    int64_t words = images * self.map.words;
    const vxg_view *runs_before = vxg_job_scratch(job, VXG_I64, words);
    const vxg_view *count = vxg_job_scratch(job, VXG_I64, 1);
    self.runs_before = memory_in(runs_before);
    vxg_job_stage(job, 0.3, 0.5);
    RUN_STEP(job, mapping, count_runs, &self, words);
    vxg_job_scan(job, VXG_EXCLUSIVE, runs_before, runs_before, count);
    self.map.runs = fetch_count(job, count);
    if (self.map.runs > 0) {
        sort_runs(job, &self, words, count);
        self.map.rows = fetch_count(job, count);
        self.map.pieces = self.map.rows + (self.map.runs - 1) / RUNS_IN_A_PIECE;
        self.map.rows_of_pieces = borrow(job, self.map.pieces, sizeof(int64_t));
        RUN_STEP(job, mapping, find_rows, &self, self.map.pieces);
    }
    *map = self.map;
    vxg_job_stage(job, 0.5, 1);
    return vxg_job_status(job);
}

vxg_status merge_tallies(vxg_job *job, const label_map *map, void *tallies, tally_layout layout)
{
    mapping self = {.map = *map, .tallies = tallies, .layout = layout};
    for (self.stride = 1; self.stride <= map->pieces - map->rows; self.stride *= MERGED_AT_ONCE)
        RUN_STEP(job, mapping, merge_pieces, &self, map->pieces);
    return vxg_job_status(job);
}

int64_t *add_label_column(vxg_job *job, const label_map *map)
{
    bool is_u64 = vxg_job_input_info(job, 0)->type == VXG_U64;
    return add_column(job, map, "label", is_u64 ? VXG_U64 : VXG_I64);
}
