/* Runs programs on the host, a strip of items at a time, so that each step is one vector loop over
 * values that stay in the cache. */
#ifndef EXPRESSION_INTERPRETER_H
#define EXPRESSION_INTERPRETER_H

#include "expression/program.h"

/* A program with its images and the values of its uniform steps. Threads may share one. */
typedef struct invocation {
    const program *program;
    void **images;        /* the first item of each */
    sample *values;       /* of each step that is uniform */
    const void *measured; /* on the device: a sample for each uniform slot that is measured */
    /* On the host: */
    struct action *actions; /* the steps that vary */
    int action_count;
    char *strips; /* a strip of copies of each uniform slot */
    int64_t strip_length, strip_bytes;
    void *table; /* if not NULL, the result for each value of the only input */
} invocation;

/* Gives the value of a PARAMETER, SPACING, SIZE or DIRECTION step. */
typedef sample uniform_source(const void *data, const instruction *wanted);

/* Leaves `images` for the caller to fill. Free it even after a failure. */
vxg_status invocation_init(invocation *self, const program *run, uniform_source *source,
                           const void *data);
/* Prepares it for the host, where it will compute about this many items. */
vxg_status invocation_prepare(invocation *self, int64_t items);
void invocation_free(invocation *self);

/* What GIVEN and INDEX steps read, for the first item. Items follow one another along x. */
typedef struct given_values {
    const void *const *rows; /* at the given_row of each offset, which may be negative */
    int64_t stride;          /* from one item to the next, in samples */
    int64_t index[VXG_AXES];
} given_values;

enum { GIVEN_SIDE = 2 * WIDEST_OFFSET + 1, GIVEN_ROWS = GIVEN_SIDE * GIVEN_SIDE * GIVEN_SIDE };

static inline int given_row(const int offset[VXG_AXES])
{
    return (offset[3] * GIVEN_SIDE + offset[2]) * GIVEN_SIDE + offset[1];
}

/* Computes `count` items from number `first` on, and puts them at `result`: if it `streams`, as
 * stream_bytes does. */
void interpret(const invocation *self, int64_t first, int64_t count, const given_values *given,
               void *result, bool streams);

#endif
