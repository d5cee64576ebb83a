/* The work of relabel_component on each processor. */
#ifndef FILTERS_LABELS_RELABEL_H
#define FILTERS_LABELS_RELABEL_H

#include "family.h"

#include "kernels/labels/relabel.h"

typedef struct relabelling {
    label_table table;
    const vxg_view *in, *out, *measurements;
    int64_t most_slots; /* size scratch by this, which stays the same from run to run */
} relabelling;

vxg_status relabel_on_host(vxg_job *job, const relabelling *self);
vxg_status relabel_on_device(vxg_job *job, const relabelling *self);

/* Hooks that measure how many voxels have a label which the voxels one step, one row and one slice
 * earlier in memory lack. Every label has such a corner. The image has 32 or 64 bits. */
vxg_status count_corners_on_host(vxg_job *job);
vxg_status count_corners_on_device(vxg_job *job);

#endif
