#include "streaming/streaming.h"

#include "passes/demand.h"
#include "passes/steps.h"
#include "streaming/overlap.h"
#include "streaming/schedule.h"

#include <stdlib.h>

static void clear_marks(const streamer *self)
{
    FOR_EACH_NODE (one, self->update->plan.nodes) {
        set_stored(self, one, false);
        FOR_EACH_OUTPUT (output, one) {
            output->receiver = NULL;
            output->is_pinned |= output->is_asked_for;
        }
    }
}

/* What earlier attempts have stored is not computed again. */
static vxg_status attempt(streamer *self, span progress)
{
    schedule stages = {0};
    self->update->queue->is_short = false;
    self->culprit = NULL;
    clear_marks(self);
    vxg_status status = make_plan(self->update);
    if (status == VXG_OK)
        status = schedule_make(self, &stages);
    if (status == VXG_OK)
        status = schedule_run(self, &stages, progress);
    schedule_free(&stages);
    clear_marks(self);
    return status;
}

/* ---- Remedies for a shortage ---- */

/* Lets go of what is there only to save work. */
static void become_frugal(streamer *self, side where)
{
    const vxg_context *context = where == ON_DEVICE ? self->update->queue->context : NULL;
    self->is_frugal = true;
    FOR_EACH_NODE (one, self->update->plan.nodes) {
        const vxg_image *source = one->filter->source.image;
        if (source) {
            buffer_drop_source(source->buffer, context);
            buffer_add_source(source->buffer);
            continue;
        }
        FOR_EACH_OUTPUT (made, one)
            if (made->result->image && !made->outlet->cache.shown && !made->is_asked_for &&
                buffer_has_memory_on(made->result->image->buffer, context))
                image_set(&made->result->image, NULL);
    }
}

static bool fall_back(const streamer *self)
{
    node *culprit = self->culprit;
    if (!self->update->queue->context->falls_back || !culprit || culprit->stays_on_host ||
        !can_run_on(culprit->filter, ON_HOST))
        return false;
    culprit->stays_on_host = true;
    text_printf(&self->update->pipeline->explanation, "on the host, because of %s\n",
                vxg_last_error());
    return true;
}

/* If that fails too, it is the first shortage that counts. */
static vxg_status attempt_either_way(streamer *self, span progress)
{
    queue *used = self->update->queue;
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

static vxg_status try_remedies(streamer *self, span progress)
{
    queue *used = self->update->queue;
    saved_error on_host;
    on_host.status = VXG_OK;
    for (;;) {
        vxg_status status = attempt_either_way(self, progress);
        if (!is_shortage(used, status))
            return status;
        if (!self->is_frugal) {
            become_frugal(self, used->short_side);
        } else if (self->home == ON_DEVICE) {
            return error_restore(&on_host);
        } else if (used->short_side == ON_HOST && used->context->device) {
            error_save(&on_host, status);
            self->home = ON_DEVICE;
        } else if (used->short_side == ON_HOST || !fall_back(self)) {
            return status;
        }
    }
}

static vxg_status stream(update *current, span progress, int64_t thickest)
{
    streamer self = {.update = current,
                     .nodes = calloc((size_t)current->plan.nodes.count + 1, sizeof *self.nodes),
                     .outputs =
                         calloc((size_t)current->plan.output_count + 1, sizeof *self.outputs),
                     .home = ON_HOST,
                     .thickest = thickest};
    current->queue->is_streaming = true;
    vxg_status status =
        self.nodes && self.outputs ? try_remedies(&self, progress) : error_no_memory();
    current->queue->is_streaming = false;
    current->step_start = progress.to;
    free(self.nodes);
    free(self.outputs);
    return status;
}

vxg_status run_whole_or_streamed(update *current, double share)
{
    queue *used = current->queue;
    span progress = {current->step_start, current->step_start + share * (1 - current->step_start)};
    int64_t thickest = 0;
    bool fits = plan_fits(current);
    if (fits)
        TRY(overlap_choose_pieces(current, share, &thickest));
    progress.from = current->step_start;
    if (fits && thickest == 0) {
        used->is_short = false;
        vxg_status status = run_steps(current, share);
        if (!is_shortage(used, status))
            return status;
        TRY(queue_wait(used));
    }
    return stream(current, progress, thickest);
}
