/* When nothing but voxels has changed, an update would launch what the last one did, on the same
 * memory. Repeating those launches without calling any hook is what makes small images fast. */
#ifndef PIPELINE_REPLAY_H
#define PIPELINE_REPLAY_H

#include "pipeline/graph.h"

/* With the groups formed: queues the work of all steps and gives them their results, if it can.
 * If not, the queue is recorded until replay_end. */
vxg_status replay_begin(vxg_pipeline *planner, bool *has_replayed);
/* After the steps have run, or failed. */
void replay_end(vxg_pipeline *planner, vxg_status status);
void replay_free(vxg_pipeline *planner);

#endif
