/* Runs programs on the host, a strip of items at a time, so that each step is one vector loop over
 * values that stay in the cache. */
#ifndef EXPRESSION_INTERPRETER_H
#define EXPRESSION_INTERPRETER_H

#include "expression/program.h"

/* A program with its images and the values of its uniform steps. Threads may share one. */
typedef struct invocation {
    const program *program;
    void **images;  /* the first item of each */
    sample *values; /* of each step that is uniform */
    char *strips;   /* on the host: a strip of copies of each uniform slot */
    int strip_length;
} invocation;

/* Gives the value of a PARAMETER, SPACING, SIZE or DIRECTION step. */
typedef sample uniform_source(const void *data, const instruction *wanted);

/* Leaves `images` for the caller to fill. Free it even after a failure. */
vxg_status invocation_init(invocation *self, const program *run, uniform_source *source,
                           const void *data, bool on_host);
void invocation_free(invocation *self);

/* What GIVEN and INDEX steps read, for the first item. Items follow one another along x. */
typedef struct given_values {
    const void *samples;
    int64_t strides[VXG_AXES]; /* in samples */
    int64_t index[VXG_AXES];
} given_values;

/* Computes `count` items from number `first` on, and puts them at `result`. */
void interpret(const invocation *self, int64_t first, int64_t count, const given_values *given,
               void *result);

#endif
