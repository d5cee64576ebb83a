/* Turns a plan that does not fit into stages. Results that were asked for are stored, and so are
 * the inputs and outputs of filters that cannot be cut. The rest is computed anew for each piece.
 */
#ifndef STREAMING_SCHEDULE_H
#define STREAMING_SCHEDULE_H

#include "streaming/stage.h"

/* Starts zeroed. */
typedef struct schedule {
    LIST(terminal) terminals; /* in the order of their stages */
    LIST(stage) stages;
} schedule;

/* From the update's plan in one piece. Fails if even the thinnest pieces do not fit. */
vxg_status schedule_make(streamer *run, schedule *self);
vxg_status schedule_run(streamer *run, const schedule *self, span progress);
void schedule_free(schedule *self);

#endif
