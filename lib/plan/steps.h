/* The third pass of an update: the groups run in order, and data flows downstream. */
#ifndef PLAN_STEPS_H
#define PLAN_STEPS_H

#include "pipeline/graph.h"

/* Runs what the plan says. Their progress fills `share` of what is left to report. */
vxg_status run_steps(vxg_pipeline *planner, double share);

typedef void step_visitor(vxg_filter *member, void *data);
/* Visits each filter that runs in the step of `root`, upstream first. */
void visit_step(vxg_filter *root, step_visitor *visitor, void *data);

#endif
