/* One update of a pipeline, from its start to its end: what it is for, its plan and its progress.
 */
#ifndef PLAN_UPDATE_H
#define PLAN_UPDATE_H

#include "plan/plan.h"

typedef struct team team;

/* An output that the caller will get. */
typedef struct request {
    node_output *of, *actual; /* they differ for a composite */
    bool is_optional;         /* kept: shown as far as others needed it */
    vxg_region region;
    vxg_image *undelivered; /* still to be copied into the bound image */
} request;

typedef struct update {
    vxg_pipeline *pipeline;
    queue *queue;
    team *team; /* NULL unless several processes share the update */
    uint64_t pass;
    LIST(vxg_filter *) targets;
    bool has_region;
    vxg_region region;

    plan plan;
    node *measurer; /* what is being planned for; NULL for the requests */
    node *gathered; /* or, before either, the filter whose share is to be gathered */
    LIST(request) requests;
    LIST(vxg_filter *) followers; /* of measurements that stay on the device */
    int checked_followers;

    bool avoids_device; /* the plan is only made to find what can run before the device is open */
    bool is_quiet;      /* steps are not explained */
    text step_name;     /* the filters of the running step */
    node *failed;       /* the core of the step that failed last */
    double progress, step_start, step_share;
} update;

update *update_new(vxg_pipeline *pipeline);
/* The pipeline keeps its memory for the next one. */
void update_retire(update *self);

/* Whether a filter's hook runs it, and so it is neither cut into pieces nor explained. */
static inline bool is_nested(const update *self)
{
    return self->pipeline->owner != NULL;
}

/* The update that a filter takes part in. Its pipeline, or one around that, must be updating. */
update *update_of(const vxg_filter *filter);

/* Reports how far the running step is. Fails if the update has been cancelled. */
vxg_status report_progress(update *self, double fraction);

#endif
