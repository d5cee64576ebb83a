/* A step whose parameters, regions and memory are what they were would launch what it did before.
 * Repeating those launches without calling its hook is what makes small images fast. */
#ifndef PASSES_REPLAY_H
#define PASSES_REPLAY_H

#include "plan/update.h"

/* Whether the launches of a step follow from its parameters, grids and memory alone. */
bool is_step_repeatable(node *root);
/* Runs a step by replaying it, or else by its job, which is recorded if it is repeatable. */
vxg_status replay_or_run(update *current, node *root, bool *in_place);

#endif
