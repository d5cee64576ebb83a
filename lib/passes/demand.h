/* The second pass of an update: requested regions flow upstream, and decide what has to run. */
#ifndef PASSES_DEMAND_H
#define PASSES_DEMAND_H

#include "plan/update.h"

/* Plans, or plans anew, what the update is now to compute, as one piece. */
vxg_status make_plan(update *current);

/* ---- The parts of that, for those who plan pieces ---- */

/* Forgets the last plan, and drops what the filters hold that is out of date. */
void demand_reset(update *current);
void demand_output(node_output *output, const vxg_region *region);
/* Chooses a node's side and the regions of its outputs and inputs. */
vxg_status demand_regions(update *current, node *one);
/* Makes the node a reader of its inputs. */
void demand_inputs(node *one);
/* Runs the filter's hook for the regions that its outputs have. */
vxg_status request_inputs(node *one);
vxg_status make_steps(update *current);
bool can_compute_a_piece(const vxg_filter *filter);

#endif
