/* Divides the nodes that will run into groups, each of which is one pass over memory. */
#ifndef PLAN_FUSION_H
#define PLAN_FUSION_H

#include "plan/plan.h"

/* Makes a node a group of its own. Those that feed it must have been started. */
void start_group(node *one, bool keeps_shared);
/* Sets `root`, `next_member`, `group` and `is_fused`. */
void fuse_groups(const node_list *running);
/* Whether it only widens a source. A measurement and its follower then each do that in their loads,
 * which moves fewer bytes than storing it. */
bool is_cheap_to_repeat(const node_output *output);

#endif
