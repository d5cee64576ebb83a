/* The graph: pipelines, filters and their connections, and what the information pass has found out
 * about them. Results lie in the cache (cache.h), and what an update is doing in its plan. */
#ifndef PIPELINE_GRAPH_H
#define PIPELINE_GRAPH_H

#include "core/error.h"
#include "core/list.h"
#include "core/number.h"
#include "core/text.h"
#include "expression/formula.h"
#include "pipeline/cache.h"

#include <voxgraft/file.h>
#include <voxgraft/filter.h>

/* An output of a filter. */
typedef struct outlet_link {
    vxg_filter *filter;
    int output;
} outlet_link;

typedef struct outlet {
    int connections;
    vxg_image *bound;
    outlet_link graft; /* of a composite */

    /* The information pass. */
    vxg_info info;
    vxg_info stamped_info; /* readers check theirs again only when this has changed */
    uint64_t info_stamp;
    vxg_metadata *metadata;
    uint64_t metadata_stamp;
    bool has_own_metadata; /* from vxg_job_set_metadata */
    outlet_link actual;    /* who computes it: this outlet, unless a composite lies between */
    bool is_shared;        /* on the way from there, more than one filter is connected */

    output_cache cache;
} outlet;

/* What generate_output_information last did with a parameter. */
typedef enum parameter_use { UNREAD, CHECKED, SHAPES_THE_PLAN } parameter_use;

typedef struct parameter_value {
    number *numbers;
    char *text;
    vxg_object *object;
    vxg_filter *follows; /* the filter whose result sets it */
    char *result;        /* the name of that measurement, object or column */
    parameter_use use;

    /* During an update, for a measurement that stays on the device. */
    vxg_image *source;
    int place;
    bool is_pending; /* `numbers` does not have it yet */
} parameter_value;

/* What a filter writes. */
typedef struct written_file {
    /* Its complete files. It stays after the update, to tell whether they are still there. */
    vxg_transaction *transaction;

    /* What vxg_job_will_write has declared. */
    char *path;
    vxg_write_options options;     /* with a reference to their metadata */
    struct file_part *part_behind; /* which the writer is taking in the background */
    vxg_writer *writer;            /* what the hook fills, until the update ends */
} written_file;

/* Times on the clock of stamp_now. */
typedef struct filter_stamps {
    uint64_t configured; /* parameters or connections changed */
    uint64_t changed;    /* that, or it was told to run again */
    uint64_t forced;   /* that, for another reason than a parameter, so its inner filters run too */
    uint64_t informed; /* its information was computed */
    uint64_t version;  /* the newest of the stamps that its result depends on */
} filter_stamps;

/* Of a filter that computes by an expression. */
typedef struct filter_expression {
    char *own;       /* from vxg_job_set_expression */
    formula formula; /* its text is NULL for any other filter */
    formula_traits traits;
    hash form; /* of all that the formula's steps depend on */
} filter_expression;

/* Of a filter from vxg_add_image or vxg_job_source. */
typedef struct filter_source {
    vxg_image *image;
    int stands_for;        /* an input of the pipeline's owner, or -1 */
    const vxg_info *whole; /* unless it is NULL, the image is only this region of such a one */
    vxg_region region;
    bool is_consumed; /* the next update frees the image after its last reader */
} filter_source;

/* How a filter computes: as its descriptor says, unless its body or its loop decides. */
typedef struct filter_hooks {
    vxg_hook *request, *generate[SIDES], *generate_pipeline;
    bool fuses, is_repeatable;
    bool fails_late; /* its kernels may leave a failure in the pipeline's cell */
} filter_hooks;

/* A descriptor that the library has made for one filter, at the start of a block that this frees.
 * Two with the same identity serve alike. */
typedef struct own_type {
    vxg_filter_type type;
    hash identity;
} own_type;

struct vxg_filter {
    vxg_pipeline *pipeline;
    const vxg_filter_type *type;
    own_type *own_type; /* NULL unless `type` is one */
    char *name;
    int input_count;     /* one more than the last that is connected */
    outlet_link *inputs; /* `filter` is NULL in one that is not */
    outlet *outputs;
    int parameter_count;
    parameter_value *values;
    int *value_counts;
    int followers; /* parameters that follow its results */
    void *state;
    bool keep;
    vxg_pipeline *inner; /* of a composite or an iterative filter */
    vxg_watcher *watcher;
    void *watcher_user;
    filter_source source;
    written_file file;

    /* The information pass. */
    filter_stamps stamps;
    const vxg_info **input_infos;
    bool reads_metadata; /* so that its information depends on that of its inputs */
    filter_hooks hooks;
    filter_expression expression;
    struct body *body; /* NULL unless it has a traversal */
    void (*free_body)(struct body *self);
    uint64_t targeted, visited; /* the last pass that did so */
    uint64_t searched;          /* by the last search of the graph */
    int place;                  /* in the order of that pass */

    filter_cache cache;
};

typedef enum pipeline_state { IDLE, UPDATING, STARTED } pipeline_state;

struct vxg_pipeline {
    LIST(vxg_filter *) filters;
    vxg_filter *owner; /* NULL unless it is an inner pipeline */
    vxg_pipeline *top;
    bool is_loop;    /* one iteration of its owner */
    uint64_t forced; /* of the composites that it lies in */
    saved_error sticky_error;

    pipeline_state state;
    struct update *update; /* NULL while it is IDLE */
    struct update *spare_update;
    void (*free_update)(struct update *self);
    vxg_status (*finish)(vxg_pipeline *pipeline); /* what is left to do once it is STARTED */
    saved_error outcome;                          /* of one that had to be finished early */
    vxg_transaction *transaction;                 /* the caller's, or NULL */
    vxg_progress *progress;
    void *progress_user;

    /* These count only in the top pipeline. */
    queue queue;
    atomic_bool cancelled;
    text explanation;
    struct {
        vxg_image *cell; /* see body/failure.h */
        bool is_unchecked, is_doubtful;
    } failure;
};

extern const vxg_filter_type image_source_type, inner_source_type;

static inline outlet *outlet_at(outlet_link link)
{
    return &link.filter->outputs[link.output];
}

static inline queue *queue_of(const vxg_filter *filter)
{
    return &filter->pipeline->top->queue;
}

static inline bool is_composite(const vxg_filter *filter)
{
    return filter->hooks.generate_pipeline != NULL;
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
    return filter->type->measurements || filter->type->objects || makes_table(filter);
}

static inline bool has_formula(const vxg_filter *filter)
{
    return filter->expression.formula.text != NULL;
}

static inline bool is_pointwise(const vxg_filter *filter)
{
    return has_formula(filter) && !filter->expression.traits.is_stencil;
}

static inline bool can_run_on(const vxg_filter *filter, side where)
{
    return has_formula(filter) || filter->hooks.generate[where];
}

/* Whether it lies in a composite, and so is planned with the filters around that. */
static inline bool is_part_of_composite(const vxg_filter *filter)
{
    return filter->pipeline->owner && is_composite(filter->pipeline->owner);
}

static inline bool is_up_to_date(const vxg_filter *filter)
{
    return filter->cache.computed_version == filter->stamps.version;
}

/* pipeline.c */
vxg_pipeline *pipeline_new_inner(vxg_filter *owner);
/* Adds a filter that takes the descriptor over, also if that fails. */
vxg_filter *pipeline_add_own(vxg_pipeline *pipeline, own_type *type);
void pipeline_destroy(vxg_pipeline *pipeline);
/* Finishes an update that was started, if there is one, and keeps its outcome for vxg_wait. */
void pipeline_settle(vxg_pipeline *pipeline);
/* Fails if the filter is null or its pipeline is in the middle of an update. */
vxg_status check_changeable(const char *function, const vxg_filter *filter);

/* filter.c */
vxg_filter *filter_new(vxg_pipeline *pipeline, const vxg_filter_type *type);
void filter_free(vxg_filter *filter);
void filter_reconfigured(vxg_filter *filter);
void filter_parameter_changed(vxg_filter *filter);
void filter_set_image(vxg_filter *source, vxg_image *image);
void outlet_set_metadata(outlet *output, const vxg_metadata *metadata);
/* Abandons what the filter is writing, and forgets what it wrote before. */
void filter_forget_files(vxg_filter *filter);
int filter_measurement_count(const vxg_filter *filter);
int filter_object_count(const vxg_filter *filter);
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
