/* Reading what a filter has computed. */
#ifndef PIPELINE_RESULTS_H
#define PIPELINE_RESULTS_H

#include "pipeline/graph.h"

/* The position among the descriptor's measurements. */
vxg_status measurement_find(const vxg_filter *filter, const char *name, int *position);
/* The filter itself, or the last one inside a composite that has a measurement of that name. */
vxg_status measurer_of(vxg_filter *filter, const char *name, vxg_filter **measurer);
vxg_status measurement_read(vxg_filter *measurer, const char *name, double *value);

/* Whether a filter inside a composite writes something, or measures what the composite reports. */
bool is_purpose_of_composite(const vxg_filter *inner);

#endif
