/* What is checked and computed for one filter before any work starts. */
#ifndef PASSES_VALIDATION_H
#define PASSES_VALIDATION_H

#include "pipeline/graph.h"

/* Checks a filter's inputs and parameters, and computes its outputs' information. */
vxg_status compute_information(vxg_filter *filter);
/* Notes that an output has this type and grid. */
void outlet_set_info(outlet *output, const vxg_info *info);

#endif
