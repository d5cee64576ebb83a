/* What the parts of label_statistics share. */
#ifndef FILTERS_MEASUREMENT_LABELS_H
#define FILTERS_MEASUREMENT_LABELS_H

#include "family.h"

#include <math.h>
#include <string.h>

#include "kernels/measurement/label_statistics.h"

/* One run of the filter, with memory on the hook's side. */
typedef struct survey {
    const vxg_view *labels, *values; /* `values` may be NULL */
    walk lines;
    const vxg_view *found, *keys; /* the labels, in any order and sorted */
    const vxg_view *zeroed;       /* all of the totals that must start as 0 */
    ledger totals;
    label_table table;
} survey;

enum { HOST_LINE = 2048 };

/* Each clears the census first. */
vxg_status take_census_on_host(vxg_job *job, const vxg_view *labels, const walk *lines,
                               const census *seen);
vxg_status take_census_on_device(vxg_job *job, const vxg_view *labels, const walk *lines,
                                 const vxg_view *slots, const vxg_view *found, const census *seen);

vxg_status survey_on_host(vxg_job *job, survey *self);
vxg_status survey_on_device(vxg_job *job, survey *self);

#endif
