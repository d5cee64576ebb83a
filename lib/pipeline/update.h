/* An update from its start to its end. */
#ifndef PIPELINE_UPDATE_H
#define PIPELINE_UPDATE_H

#include "pipeline/graph.h"

/* Finishes an update that was started, if there is one, and keeps its outcome for vxg_wait. */
void update_settle(vxg_pipeline *pipeline);
/* Plans, or plans anew, what the update is now to compute, as one piece. */
vxg_status update_plan(vxg_pipeline *planner);
/* During the information pass: brings the measurements of a visited filter up to date. */
vxg_status update_measure(vxg_pipeline *planner, vxg_filter *measurer);

#endif
