/* The one pass over an image of labels, after which work goes by runs of equal voxels. */
#ifndef FILTERS_LABELS_CHANGES_H
#define FILTERS_LABELS_CHANGES_H

#include "steps.h"

#include "kernels/labels/changes.h"

vxg_status mark_changes(vxg_job *job, const change_marks *marks);

#endif
