/* Where a filter needs all of an input, each member would compute all of it. Instead each computes
 * a share, and they merge these. Measurements work so: what is gathered is their partial results.
 *
 * Gathering only saves work. An image for which some member has no room is computed by all. */
#ifndef SHARING_GATHERING_H
#define SHARING_GATHERING_H

#include "plan/update.h"

/* Takes the present plan, which it spoils. Gives each node's vote, upstream first. */
enum { VOTE_RUNS = 1 << 0, VOTE_GATHER = 1 << 1, VOTE_NO_ROOM = 1 << 2 };
vxg_status cast_votes(update *current, uint8_t *votes);

/* Gives every member the filter's whole results, which stay until the end of the update. */
vxg_status gather_results(update *current, node *gathered, double share);

#endif
