/* What the filters share that measure each label: kernels/labels/label_map.h explains it. */
#ifndef FILTERS_LABELS_LABEL_MAP_H
#define FILTERS_LABELS_LABEL_MAP_H

#include "labels/changes.h"

#include "kernels/labels/label_map.h"

/* In a data hook: maps the first one or two inputs, which have one type. `background` is the bits
 * of a sample, or NULL if every value is a label. It waits for the device twice. */
vxg_status map_labels(vxg_job *job, int images, const uint64_t *background, label_map *map);
/* Leaves each label's whole tally in its first piece. */
vxg_status merge_tallies(vxg_job *job, const label_map *map, void *tallies, tally_layout layout);

/* The column `label`, for label_of_row. */
int64_t *add_label_column(vxg_job *job, const label_map *map);
static inline void *add_column(vxg_job *job, const label_map *map, const char *name, vxg_type type)
{
    return memory_in(vxg_job_column(job, name, type, map->rows));
}

#endif
