/* A step whose parameters, regions and memory are what they were would launch what it did before.
 * Repeating those launches without calling its hook is what makes small images fast. */
#ifndef PASSES_REPLAY_H
#define PASSES_REPLAY_H

#include "plan/update.h"

typedef struct step_outcome {
    bool is_in_place;
    text *explanation; /* if it was replayed: room for that, which lasts while the step stays the
                          same */
} step_outcome;

/* Whether the launches of a step follow from its parameters, grids and memory alone. */
bool is_step_repeatable(node *root);
/* Runs a step by replaying it, or else by its job, which is recorded if it is repeatable. */
vxg_status replay_or_run(update *current, node *root, step_outcome *outcome);

#endif
