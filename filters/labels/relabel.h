/* The work of relabel_component on each processor. */
#ifndef FILTERS_LABELS_RELABEL_H
#define FILTERS_LABELS_RELABEL_H

#include "family.h"

#include <voxgraft/algorithms.h>

#include "kernels/labels/relabel.h"

typedef struct relabelling {
    label_table table;
    const vxg_view *in, *out, *measurements;
    const vxg_view *counts;         /* of the kept labels and of all */
    const vxg_view *labels, *sizes; /* of the kept ones */
    bool sorts_by_size;
} relabelling;

/* Puts the list of labels into the new order. `list_sizes` fills `sizes` from it. */
static inline vxg_status sort_labels(vxg_job *job, const relabelling *self,
                                     void list_sizes(vxg_job *job, const relabelling *self))
{
    const vxg_view *labels = self->labels, *sizes = self->sizes;
    if (vxg_job_sort(job, VXG_RISING, labels, NULL, labels, NULL, self->counts) != VXG_OK)
        return vxg_job_status(job);
    list_sizes(job, self);
    if (!self->sorts_by_size)
        return vxg_job_status(job);
    return vxg_job_sort(job, VXG_FALLING, sizes, labels, sizes, labels, self->counts);
}

vxg_status relabel_on_host(vxg_job *job, const relabelling *self);
vxg_status relabel_on_device(vxg_job *job, const relabelling *self);

/* Hooks that measure how many voxels have a label which the voxels one step, one row and one slice
 * earlier in memory lack. Every label has such a corner. The image has 32 or 64 bits. */
vxg_status count_corners_on_host(vxg_job *job);
vxg_status count_corners_on_device(vxg_job *job);

#endif
