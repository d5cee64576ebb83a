/* A plan is a value: which filters run, on which side and for which regions, in which steps, and
 * who uses each buffer. It points into the graph, and never writes there. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "memory/window.h"
#include "pipeline/graph.h"

typedef struct node node;
typedef struct node_input node_input;

typedef struct node_output {
    node *node;
    outlet *outlet;
    held_image *result; /* the outlet's cache, or in a twin `own_result` */
    held_image own_result;
    int number; /* among the plan's outputs; a twin's have those of its first */

    /* For as long as the plan lasts. */
    bool is_pinned;      /* its result stays after the update */
    bool is_asked_for;   /* by the caller, so streaming too must keep it */
    vxg_image *receiver; /* a bound image that pieces may go to */
    window *window;      /* NULL unless streaming has stored it, and pieces take from it */

    /* Until it is reset. */
    bool is_wanted, is_held;
    bool may_be_repeated;      /* it is held if it is stored, but may be fused away instead */
    vxg_region wanted, region; /* by its readers, and as it is computed */
    vxg_image *destination;    /* a bound image that may be written directly */
    int readers;               /* that have yet to run */
    bool has_reading_group, has_idle_reader;
    node *reading_group; /* the root of the one group that reads it; NULL if several do */
    const node_input *first_read[SIDES], *last_read; /* from memory */
} node_output;

struct node_input {
    node_output *from; /* NULL if it is not connected */
    vxg_region requested;
    bool is_fused; /* the group before it runs in this filter's step */
};

/* Filters that run as one: expressions, and at most one stencil or hook before them. */
typedef struct group {
    node *first; /* the expressions in order, linked by `next_member`; the root is last */
    node *core;  /* the stencil, which is also `first`, or the filter with hooks */
    bool per_sample;
    bool is_absorbed; /* into the step of the group that reads it */
    int members, weight, arguments;
    int64_t widest; /* components */
} group;

/* A filter in a plan. Where its readers want boxes far apart, as around a flip, it has a twin for
 * each further box. */
struct node {
    vxg_filter *filter;
    int number; /* among the plan's nodes; a twin has that of its first */
    node *first, *twin;
    int input_count, output_count;
    node_input *inputs;
    node_output *outputs;

    /* For as long as the plan lasts. */
    bool is_target, has_run;
    bool stays_on_host; /* it does not fit on the device */
    /* For a filter with an effect, in a team. */
    bool is_left_to_others;
    vxg_region share;        /* this member's part of the file; without voxels outside a team */
    const char *shared_file; /* the temporary file that all members fill */

    /* Until it is reset. */
    bool is_needed, runs, takes_slabs, takes_stencil;
    int64_t stencil_radius[VXG_AXES]; /* the widest that it takes */
    side side;
    vxg_slab slab; /* has no slices unless it is being fed in slabs */
    node *root, *next_member;
    group group; /* if it is a root */
};

typedef LIST(node *) node_list;

/* Starts zeroed. */
typedef struct plan {
    node_list nodes; /* one for each filter of the update, upstream first */
    int output_count;
    node_list running; /* those that run, twins included, in the same order */
    node_list steps;   /* the roots of their groups, in the order of running */
    node_list unused;  /* the memory of an earlier plan's nodes */
} plan;

/* Adds a filter that the information pass has been through, after those that feed it. */
vxg_status plan_add(plan *self, vxg_filter *filter, node **added);
/* NULL if the filter has no node. */
node *plan_find(const plan *self, const vxg_filter *filter);
node_output *plan_find_output(const plan *self, outlet_link link);
vxg_status plan_add_twin(node *of, node **added);
/* Forgets what runs, to plan again. */
void plan_reset(plan *self);
/* Once `runs` is set: lists the running nodes, fuses them into groups and orders the steps. With
 * `keeps_shared`, a result is not fused away if a filter that does not run now reads it too. */
vxg_status plan_make_steps(plan *self, bool fuses, bool keeps_shared);
/* Empties it, and keeps its memory for the next. */
void plan_clear(plan *self);
void plan_free(plan *self);

typedef void step_visitor(node *member, void *data);
/* Visits each node that runs in the step of `root`, upstream first. */
void visit_step(node *root, step_visitor *visitor, void *data);
/* False for an input that is missing, or that its step computes on the way. */
bool is_read_from_memory(const node *reader, const node_input *input);
void node_drop_results(node *self);

#define FOR_EACH_NODE(one, list)                                                                   \
    for (node **one##_at = (list).items, *one = NULL;                                              \
         one##_at && one##_at < (list).items + (list).count && (one = *one##_at); one##_at++)
#define FOR_EACH_INPUT(one, of)                                                                    \
    for (node_input *one = (of)->inputs; one < (of)->inputs + (of)->input_count; one++)
#define FOR_EACH_OUTPUT(one, of)                                                                   \
    for (node_output *one = (of)->outputs; one < (of)->outputs + (of)->output_count; one++)

/* Nobody can take the result of a filter in a composite, so keeping that one only pins it. */
static inline bool is_asked_for(const node *one)
{
    return one->is_target || (one->filter->keep && !is_part_of_composite(one->filter));
}

/* The node whose hook runs a step, and that the step is named after in messages. */
static inline node *core_or_root(node *root)
{
    node *core = root->group.core;
    if (!core)
        return root;
    bool absorbs = has_formula(core->filter) && core->inputs->is_fused;
    node *earlier = absorbs ? core->inputs->from->node->group.core : NULL;
    return earlier ? earlier : core;
}

#endif
