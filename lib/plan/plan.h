/* A plan says which filters run, on which side, and for which regions. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "pipeline/graph.h"

/* Plans, or plans anew, what the update is now to compute, as one piece. */
vxg_status make_plan(vxg_pipeline *planner);

#endif
