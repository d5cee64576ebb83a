/* The one pass over an image of labels, after which work goes by runs of equal voxels. */
#ifndef FILTERS_LABELS_CHANGES_H
#define FILTERS_LABELS_CHANGES_H

#include "steps.h"

#include "kernels/labels/changes.h"

/* For examples: bands of labels with frayed edges, as from two raters. */
#define TWO_RATERS                                                                                 \
    "in0=@a in1=@b , @in0 ! expression sum(index)/12+a/400 output_pixel_type=u8 name=a , "         \
    "@in0 ! expression sum(index)/12+0.1 output_pixel_type=u8 name=b"

vxg_status mark_changes(vxg_job *job, const change_marks *marks);

#endif
