/* Divides the filters that will run into groups, each of which is one pass over memory. */
#ifndef PLAN_FUSION_H
#define PLAN_FUSION_H

#include "pipeline/graph.h"

/* Sets `root`, `next_member`, `group` and `is_fused` of all that runs. */
void form_groups(vxg_pipeline *planner);

/* Whether the filter is the root of a group that runs as a step of its own. */
static inline bool leads_a_step(const vxg_filter *filter)
{
    return filter->runs && filter->root == filter && !filter->group.is_absorbed;
}

#endif
