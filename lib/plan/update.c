#include "plan/update.h"

#include "plan/team.h"

#include <stdlib.h>

update *update_new(vxg_pipeline *pipeline)
{
    update *self = pipeline->spare_update ? pipeline->spare_update : calloc(1, sizeof *self);
    if (!self) {
        error_no_memory();
        return NULL;
    }
    pipeline->spare_update = NULL;
    self->pipeline = pipeline;
    self->queue = &pipeline->top->queue;
    self->pass = stamp_now();
    return self;
}

static void update_free(update *self)
{
    plan_free(&self->plan);
    free((void *)self->targets.items);
    free(self->requests.items);
    free((void *)self->followers.items);
    text_free(&self->step_name);
    free(self);
}

void update_retire(update *self)
{
    vxg_pipeline *pipeline = self->pipeline;
    plan_clear(&self->plan);
    *self = (update){.targets = {self->targets.items, .capacity = self->targets.capacity},
                     .plan = self->plan,
                     .requests = {self->requests.items, .capacity = self->requests.capacity},
                     .followers = {self->followers.items, .capacity = self->followers.capacity},
                     .step_name = self->step_name};
    pipeline->spare_update = self;
    pipeline->free_update = update_free;
}

update *update_of(const vxg_filter *filter)
{
    while (is_part_of_composite(filter))
        filter = filter->pipeline->owner;
    return filter->pipeline->update;
}

vxg_status report_progress(update *self, double fraction)
{
    const vxg_pipeline *pipeline = self->pipeline;
    double reached = self->step_start + self->step_share * (fraction < 1 ? fraction : 1);
    /* Only the end of the update reports 1. */
    if (pipeline->progress && reached > self->progress && reached < 1) {
        self->progress = reached;
        pipeline->progress(pipeline->progress_user, reached);
    }
    if (pipeline->top->cancelled)
        return vxg_fail(VXG_ERROR_CANCELLED, "the update was cancelled");
    team *members = pipeline->top->update->team;
    return members ? members->poll(members) : VXG_OK;
}
