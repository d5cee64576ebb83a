/* Pipelines and filters, as the engine's parts see them. */
#ifndef PIPELINE_GRAPH_H
#define PIPELINE_GRAPH_H

#include "core/error.h"
#include "core/list.h"
#include "core/number.h"
#include "core/text.h"
#include "expression/formula.h"
#include "memory/window.h"
#include "pipeline/table.h"

#include <voxgraft/file.h>
#include <voxgraft/filter.h>

typedef struct team team;

/* An output of a filter. */
typedef struct outlet_link {
    vxg_filter *filter;
    int output;
} outlet_link;

typedef struct inlet {
    outlet_link from; /* as it was connected; `filter` is NULL if it is not */

    /* The plan. */
    vxg_region requested;
    bool is_fused; /* the filters before it run inside this filter's loads */
} inlet;

typedef struct outlet {
    int connections;
    vxg_image *bound;
    outlet_link graft; /* of a composite */

    /* The information pass. */
    vxg_info info;
    vxg_info stamped_info; /* readers check theirs again only when this has changed */
    uint64_t info_stamp;
    outlet_link actual; /* who computes it: this outlet, unless a composite lies between */
    bool is_shared;     /* on the way from there, more than one filter is connected */

    /* What the filter has computed. */
    vxg_image *result;
    vxg_region region;
    uint64_t result_stamp; /* of its buffer, to notice when the caller edits it */
    bool is_transient;     /* nobody asked for it, so it goes with its last reader */

    /* What vxg_output lends. */
    vxg_image *shown;
    vxg_region shown_region;
    uint64_t shown_stamp;

    /* The plan. */
    uint64_t pinned_pass;
    bool is_wanted, is_held;
    vxg_region wanted;
    int readers;
    bool has_reading_group, has_idle_reader;
    vxg_filter *reading_group; /* the root of the one group that reads it; NULL if several do */
    vxg_image *destination;    /* a bound image that may be written directly */

    /* Streaming. */
    uint64_t asked_pass; /* pinned by the caller, and not just for being a source's */
    vxg_image *receiver; /* a bound image that pieces may go to */
    vxg_region extent;   /* all that the update needs of it */
    side home;           /* where it is stored */
    bool stays;          /* stored beyond its last reader */
    window window;
    vxg_image *assembly; /* filled piece by piece, at `assembly_memory` */
    char *assembly_memory;
    int counted_reads; /* these two are for footprints */
    bool is_counted_on[SIDES];
    uint64_t was_asked_pass; /* while it is being gathered */
} outlet;

/* What generate_output_information last did with a parameter. */
typedef enum parameter_use { UNREAD, CHECKED, SHAPES_THE_PLAN } parameter_use;

typedef struct parameter_value {
    number *numbers;
    char *text;
    vxg_object *object;
    vxg_filter *follows; /* the filter whose measurement sets it */
    const char *measurement;
    parameter_use use;

    /* During an update, for a measurement that stays on the device. */
    vxg_image *source;
    int place;
    bool is_pending; /* `numbers` does not have it yet */
} parameter_value;

/* Filters that run as one: expressions, and at most one stencil or hook before them. */
typedef struct group {
    vxg_filter *first; /* the expressions in order, linked by `next_member`; the root is last */
    vxg_filter *core;  /* the stencil, which is also `first`, or the filter with hooks */
    bool per_sample;
    bool is_absorbed; /* into the loads of another group's core */
    int members, weight, arguments;
    int64_t widest; /* components */
} group;

/* The program of the group that a filter was last the root of. */
typedef struct cached_program {
    hash key;
    program program;
} cached_program;

/* What a filter writes. */
typedef struct written_file {
    /* Its complete files. It stays after the update, to tell whether they are still there. */
    vxg_transaction *transaction;

    /* What vxg_job_will_write has declared. */
    char *path;
    unsigned flags;
    vxg_writer *writer; /* what the hook fills, until the update ends */

    /* While a team writes it. */
    vxg_region share; /* this member's */
    char *temporary;
    vxg_writer *owner; /* of the first member */
} written_file;

struct vxg_filter {
    vxg_pipeline *pipeline;
    const vxg_filter_type *type;
    char *name;
    int input_count; /* one more than the last that is connected */
    inlet *inputs;
    outlet *outputs;
    int parameter_count;
    parameter_value *values;
    int *value_counts;
    int followers; /* parameters that follow its measurements */
    void *state;
    bool keep;
    vxg_image *image;     /* of a source made by vxg_add_image */
    const inlet *slab_of; /* the image is only the slab that this input has now */
    int stands_for;       /* of a source made by vxg_job_source: the owner's input; else -1 */
    vxg_pipeline *inner;  /* of a composite or an iterative filter */

    /* Stamps: when parameters or connections changed, when it was last told to run again, when the
     * caller edited its result, and when its information was computed. */
    uint64_t configured, changed, edited, informed;
    uint64_t version;          /* the newest of the stamps that its result depends on */
    uint64_t computed_version; /* of what it holds; 0 if nothing */
    uint64_t shown_version;
    const char *device;
    vxg_image *measured;
    result_table table;

    char *own_expression;
    const vxg_info **input_infos;
    formula formula; /* its text is NULL unless the filter computes by an expression */
    formula_traits traits;
    hash form; /* of all that the formula's steps depend on */
    cached_program cached;

    /* The plan. */
    uint64_t visited_pass, target_pass, searched;
    bool is_needed, runs, has_run;
    bool has_failed; /* the last update that asked for it did */
    side side;
    vxg_filter *root, *next_member;
    group group; /* if it is a root */

    /* Streaming. */
    uint64_t host_pass; /* in this update it does not fit on the device */
    bool is_stored;     /* pieces take from its results, and never make it run */
    bool is_goal, takes_slabs;
    vxg_filter *stored_for;
    int made_in, last_read_in; /* stages */
    vxg_slab slab;             /* has no slices unless it is being fed in slabs */

    /* Sharing. */
    written_file file;
    bool is_left_to_others; /* other members of the team see to its effect */
};

/* An output that the caller will get. */
typedef struct request {
    outlet_link of;
    bool is_optional; /* kept: shown as far as others needed it */
    vxg_region region;
    vxg_image *undelivered; /* still to be copied into the bound image */
} request;

typedef enum pipeline_state { IDLE, UPDATING, STARTED } pipeline_state;

typedef struct update {
    uint64_t pass;
    LIST(vxg_filter *) visited; /* upstream first */
    LIST(vxg_filter *) targets;
    LIST(request) requests;
    vxg_filter *measurer;         /* what the present plan is for; NULL for the requests */
    vxg_filter *gathered;         /* or, before either, the filter whose share is to be gathered */
    team *team;                   /* NULL unless several processes share the update */
    bool is_quiet;                /* steps are not explained */
    LIST(vxg_filter *) followers; /* of measurements that stay on the device */
    int checked_followers;
    bool has_region;
    vxg_region region;
    double progress, step_start, step_share;
    vxg_status (*finish)(vxg_pipeline *pipeline); /* what is left to do once it is STARTED */
} update;

struct vxg_pipeline {
    LIST(vxg_filter *) filters;
    vxg_filter *owner; /* NULL unless it is an inner pipeline */
    vxg_pipeline *top;
    uint64_t changed; /* of the composites that it lies in */
    saved_error sticky_error;

    pipeline_state state;
    update update;
    saved_error outcome;          /* of a started update that had to be finished early */
    text step_name;               /* the filters of the running step */
    vxg_transaction *transaction; /* the caller's, or NULL */

    /* These count only in the top pipeline. */
    queue queue;
    atomic_bool cancelled;
    vxg_progress *progress;
    void *progress_user;
    text explanation;
    struct replay *replay;
};

extern const vxg_filter_type image_source_type, inner_source_type;

static inline outlet *outlet_at(outlet_link link)
{
    return &link.filter->outputs[link.output];
}

/* Who computes a connected input. Valid after the information pass. */
static inline outlet_link producer_of(const inlet *input)
{
    return outlet_at(input->from)->actual;
}

static inline queue *queue_of(const vxg_filter *filter)
{
    return &filter->pipeline->top->queue;
}

static inline bool is_composite(const vxg_filter *filter)
{
    return filter->type->generate_pipeline != NULL;
}

/* Whether it computes or holds voxels itself, rather than standing for other filters. */
static inline bool is_leaf(const vxg_filter *filter)
{
    return !is_composite(filter) && filter->type != &inner_source_type;
}

static inline bool makes_table(const vxg_filter *filter)
{
    return filter->type->flags & VXG_MAKES_TABLE;
}

/* Whether it has results besides images. */
static inline bool measures(const vxg_filter *filter)
{
    return filter->type->measurements || makes_table(filter);
}

static inline bool is_pointwise(const vxg_filter *filter)
{
    return filter->formula.text && !filter->traits.is_stencil;
}

/* pipeline.c */
vxg_pipeline *pipeline_new_inner(vxg_filter *owner);
void pipeline_destroy(vxg_pipeline *pipeline);
/* Finishes an update that was started, if there is one, and keeps its outcome for vxg_wait. */
void pipeline_settle(vxg_pipeline *pipeline);
/* Fails if the filter is null or its pipeline is in the middle of an update. */
vxg_status check_changeable(const char *function, const vxg_filter *filter);

/* filter.c */
vxg_filter *filter_new(vxg_pipeline *pipeline, const vxg_filter_type *type);
void filter_free(vxg_filter *filter);
void filter_reconfigured(vxg_filter *filter);
void filter_set_image(vxg_filter *source, vxg_image *image);
void filter_drop_results(vxg_filter *filter);
void filter_drop_shown(vxg_filter *filter);
int filter_measurement_count(const vxg_filter *filter);
/* Puts the filter's name, and those of the composites around it, before the message. */
vxg_status filter_blame(const vxg_filter *filter, vxg_status status);
/* That, and the pipeline remembers it. */
vxg_status filter_remember(const vxg_filter *filter, vxg_status status);

/* connections.c */
/* Fails if `from` is in another pipeline, or depends on `filter`. */
vxg_status check_may_feed(vxg_filter *from, const vxg_filter *filter);
vxg_status check_output_number(const vxg_filter *filter, int output);
void filter_disconnect(vxg_filter *filter);

#endif
