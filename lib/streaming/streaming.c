#include "streaming/streaming.h"

#include "plan/plan.h"
#include "plan/steps.h"
#include "streaming/schedule.h"

static void clear_marks(const update *current)
{
    for (int i = 0; i < current->visited.count; i++) {
        vxg_filter *filter = current->visited.items[i];
        filter->is_stored = false;
        for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs;
             made++) {
            made->receiver = NULL;
            if (made->asked_pass == current->pass)
                made->pinned_pass = current->pass;
        }
    }
}

/* What earlier attempts have stored is not computed again. */
static vxg_status attempt(streamer *self, span progress)
{
    schedule stages = {0};
    self->planner->queue.is_short = false;
    self->culprit = NULL;
    clear_marks(&self->planner->update);
    vxg_status status = make_plan(self->planner);
    if (status == VXG_OK)
        status = schedule_make(self, &stages);
    if (status == VXG_OK)
        status = schedule_run(self, &stages, progress);
    schedule_free(&stages);
    clear_marks(&self->planner->update);
    return status;
}

/* ---- Remedies for a shortage ---- */

/* Lets go of what is there only to save work. */
static void become_frugal(streamer *self, side where)
{
    const update *current = &self->planner->update;
    const vxg_context *context = where == ON_DEVICE ? self->planner->queue.context : NULL;
    self->is_frugal = true;
    for (int i = 0; i < current->visited.count; i++) {
        const vxg_filter *filter = current->visited.items[i];
        if (filter->image) {
            buffer_drop_source(filter->image->buffer, context);
            buffer_add_source(filter->image->buffer);
            continue;
        }
        for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs; made++)
            if (made->result && !made->shown && made->asked_pass != current->pass &&
                buffer_has_memory_on(made->result->buffer, context))
                image_set(&made->result, NULL);
    }
}

static bool fall_back(const streamer *self)
{
    vxg_filter *culprit = self->culprit;
    uint64_t pass = self->planner->update.pass;
    if (!self->planner->queue.context->falls_back || !culprit || culprit->host_pass == pass ||
        !(culprit->formula.text || culprit->type->generate_data))
        return false;
    culprit->host_pass = pass;
    text_printf(&self->planner->explanation, "on the host, because of %s\n", vxg_last_error());
    return true;
}

/* If that fails too, it is the first shortage that counts. */
static vxg_status attempt_either_way(streamer *self, span progress)
{
    queue *used = &self->planner->queue;
    saved_error first;
    first.status = VXG_OK;
    vxg_status status = error_save(&first, attempt(self, progress));
    if (!is_shortage(used, status) || !self->is_frugal)
        return status;
    side short_side = used->short_side;
    streamer across = *self;
    across.cuts_across = true;
    status = attempt(&across, progress);
    return is_shortage(used, status) ? queue_run_short(used, short_side, error_restore(&first))
                                     : status;
}

static vxg_status stream(vxg_pipeline *planner, span progress)
{
    streamer self = {.planner = planner, .home = ON_HOST};
    queue *used = &planner->queue;
    saved_error on_host;
    on_host.status = VXG_OK;
    for (;;) {
        vxg_status status = attempt_either_way(&self, progress);
        if (!is_shortage(used, status))
            return status;
        if (!self.is_frugal) {
            become_frugal(&self, used->short_side);
        } else if (self.home == ON_DEVICE) {
            return error_restore(&on_host);
        } else if (used->short_side == ON_HOST && used->context->device) {
            error_save(&on_host, status);
            self.home = ON_DEVICE;
        } else if (used->short_side == ON_HOST || !fall_back(&self)) {
            return status;
        }
    }
}

vxg_status run_whole_or_streamed(vxg_pipeline *planner, double share)
{
    update *current = &planner->update;
    queue *used = &planner->queue;
    span progress = {current->step_start, current->step_start + share * (1 - current->step_start)};
    if (plan_fits(planner)) {
        used->is_short = false;
        vxg_status status = run_steps(planner, share);
        if (!is_shortage(used, status))
            return status;
        TRY(queue_wait(used));
    }
    used->is_streaming = true;
    vxg_status status = stream(planner, progress);
    used->is_streaming = false;
    current->step_start = progress.to;
    return status;
}
