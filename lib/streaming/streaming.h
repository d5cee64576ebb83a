/* Runs a plan that does not fit into memory, piece by piece.
 *
 * schedule.c divides it into stages, each with some terminals (terminal.c). stage.c cuts a stage
 * into pieces, and pass.c computes one piece with the usual steps. footprint.c says what each would
 * take.
 */
#ifndef STREAMING_STREAMING_H
#define STREAMING_STREAMING_H

#include "plan/update.h"

/* As run_steps, for a top pipeline. */
vxg_status run_whole_or_streamed(update *current, double share);

#endif
