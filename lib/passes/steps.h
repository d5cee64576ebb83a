/* The third pass of an update: the steps run in order, and data flows downstream. */
#ifndef PASSES_STEPS_H
#define PASSES_STEPS_H

#include "plan/update.h"

/* Runs what the plan says. Their progress fills `share` of what is left to report. */
vxg_status run_steps(update *current, double share);
/* Its weight in the progress: 1, or for a loop the steps of all its iterations. */
double steps_in(const vxg_filter *filter);

#endif
