/* Progress and cancellation. */
#ifndef PIPELINE_PROGRESS_H
#define PIPELINE_PROGRESS_H

#include "pipeline/graph.h"

/* Reports that the current step is `fraction` done. Fails if the update was cancelled. */
vxg_status report_progress(vxg_pipeline *planner, double fraction);

#endif
