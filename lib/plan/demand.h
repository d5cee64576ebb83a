/* The second pass of an update: requested regions flow upstream, and decide what has to run. */
#ifndef PLAN_DEMAND_H
#define PLAN_DEMAND_H

#include "pipeline/graph.h"

/* Forgets the last plan, and drops what the visited filters hold that is out of date. */
void demand_reset(vxg_pipeline *planner);
void demand_output(outlet_link actual, const vxg_region *region);
/* Sets `runs`, `side`, and the regions of the outputs and inputs of what runs. While `measuring`,
 * what other filters may read later in the update is held. */
vxg_status demand_propagate(vxg_pipeline *planner, bool measuring);

/* The two halves of that for one filter: its side and its regions; and demanding its inputs. */
vxg_status demand_regions(vxg_filter *filter);
void demand_inputs(vxg_filter *filter, bool measuring);
/* Runs the filter's hook for the regions that its outputs have. */
vxg_status request_inputs(vxg_filter *filter);
bool can_compute_a_piece(const vxg_filter *filter);

#endif
