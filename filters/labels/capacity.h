/* Labels must never merge because their pixel type is full. */
#ifndef FILTERS_LABELS_CAPACITY_H
#define FILTERS_LABELS_CAPACITY_H

#include "family.h"

/* Ends generate_pipeline with an inner filter that numbers labels from 1 and measures their
 * `count`. If `most` of them would not fit the output's type, that count is checked in each update,
 * without a wait for the device. */
vxg_status graft_labels(vxg_job *job, vxg_filter *labels, const char *count, double most);

#endif
