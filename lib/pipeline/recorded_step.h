/* What a step launched when it last ran, and on which memory. passes/replay.c makes and uses it. */
#ifndef PIPELINE_RECORDED_STEP_H
#define PIPELINE_RECORDED_STEP_H

#include "memory/recording.h"

#include <stdlib.h>

typedef struct recorded_input {
    buffer *buffer;     /* only while the step is being recorded */
    const void *memory; /* of the whole buffer on the device; NULL if the step does not use it */
} recorded_input;

typedef struct recorded_result {
    const void *memory;
    int input; /* whose buffer it takes over, or -1 */
} recorded_result;

typedef struct recorded_step {
    hash key; /* zero if there is nothing to repeat */
    recording recording;
    LIST(recorded_input) inputs;
    LIST(recorded_result) results; /* the outputs, and then the measurements */
    bool is_in_place;
    text explanation; /* of a replay, once there has been one */
} recorded_step;

static inline void recorded_step_free(recorded_step *self)
{
    if (!self)
        return;
    recording_free(&self->recording);
    text_free(&self->explanation);
    free(self->inputs.items);
    free(self->results.items);
    free(self);
}

#endif
