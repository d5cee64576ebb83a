/* A loop is a filter whose inner pipeline is one iteration. Sources there stand for its inputs, of
 * which the first start the variables. building.c and closing.c make it, information.c and
 * running.c are its hooks, stopping.c decides when it ends, and cycle.c replays its iterations. */
#ifndef LOOP_LOOP_H
#define LOOP_LOOP_H

#include "job/job.h"
#include "kernels/runtime/loop_control.h"

#include <voxgraft/loop.h>

enum { LOOP_INPUTS = 64, LOOP_FOLLOWERS = 32 };

/* The loop's own parameters. Those after them pass results from outside on to its followers. */
enum { MOST_ITERATIONS, TOLERANCE, FIRST_FOLLOWED };

typedef struct measurement_link {
    vxg_filter *filter;
    const char *name;
} measurement_link;

struct vxg_loop {
    own_type own;

    /* While it is being built; NULL afterwards. The marker holds its place, and owns it. */
    vxg_job *job;
    vxg_filter *marker;
    int64_t most_iterations;
    double tolerance;

    int input_count, variable_count, scalar_count, report_count, follower_count;
    vxg_filter *sources[LOOP_INPUTS];
    outlet_link inputs[LOOP_INPUTS], next[LOOP_VARIABLES];
    vxg_filter *scalars[LOOP_VARIABLES];
    measurement_link next_scalars[LOOP_VARIABLES];
    measurement_link reports[LOOP_REPORTS]; /* the one that stops it comes first */
    bool has_condition;
    struct {
        vxg_filter *filter;
        int position;
        char name[16]; /* of the loop's parameter */
    } followers[LOOP_FOLLOWERS];
    vxg_loop_hook *prepare;
    void *state;

    /* What the descriptor points to. */
    vxg_parameter parameters[FIRST_FOLLOWED + LOOP_FOLLOWERS + 1];
    const char *measurements[LOOP_REPORTS + 2];
};

static inline const vxg_loop *loop_of(const vxg_filter *filter)
{
    return (const vxg_loop *)filter->own_type;
}

static inline int64_t most_iterations_of(const vxg_filter *filter)
{
    return (int64_t)filter->values[MOST_ITERATIONS].numbers[0];
}

/* What each iteration computes of the one variable of a loop that streams. */
typedef struct loop_pieces {
    LIST(vxg_region) regions; /* from the last iteration back; earlier ones repeat the largest */
    vxg_region needed[LOOP_INPUTS];
} loop_pieces;

/* building.c */
vxg_status loop_add_input(vxg_loop *self, outlet_link from);

/* closing.c: the filter takes the loop over. */
vxg_status loop_close(vxg_loop *self, vxg_filter **made);

/* information.c */
/* Returns their number, of at most LOOP_TARGETS. */
enum { LOOP_TARGETS = 2 * LOOP_VARIABLES + LOOP_REPORTS };
int loop_list_targets(const vxg_loop *self, bool with_reports, vxg_filter **targets);
/* `status`, or else the inner pipeline's sticky error, which it forgets: it is never built anew. */
vxg_status loop_take_error(vxg_filter *filter, vxg_status status);
vxg_status loop_inform(vxg_job *job);
/* A variable keeps its grid and components, and must get this type. */
vxg_status loop_check_next(const vxg_filter *filter, int variable, vxg_type type);
bool loop_runs_in_pieces(const vxg_job *job);
vxg_status loop_find_pieces(vxg_filter *filter, const vxg_region *piece, loop_pieces *found);

/* running.c */
vxg_status loop_generate(vxg_job *job);

#endif
