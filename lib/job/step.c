/* Runs one group of filters, by its core's hook or by the engine's own for expressions. */
#include "core/cancellation.h"
#include "job/checking.h"
#include "job/cu.h"
#include "job/job.h"
#include "job/traversal.h"
#include "memory/recording.h"

static vxg_hook *hook_of(const vxg_job *job)
{
    const vxg_filter *filter = job->filter;
    if (has_formula(filter))
        return filter->expression.traits.is_stencil ? run_stencil : run_pointwise;
    return job_has_stencil(job) ? run_hook_and_stencil : filter->hooks.generate[job->side];
}

static vxg_status check_complete(const vxg_job *job)
{
    for (int output = 0; output < job->root->output_count; output++)
        if (!job->root->outputs[output].result->image)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "its hook left output %d unwritten: it must ask "
                            "for the output's view, or graft onto it",
                            output);
    if (job->filter->type->measurements && !job->filter->cache.measured)
        return vxg_fail(VXG_ERROR_ARGUMENT, "its hook never asked for vxg_job_measurements");
    if (makes_table(job->filter) && job->filter->cache.table.columns.count == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "its hook never asked for vxg_job_column");
    for (int i = 0; i < filter_object_count(job->filter); i++)
        if (!job->filter->cache.objects[i])
            return vxg_fail(VXG_ERROR_ARGUMENT, "its hook never gave %s to vxg_job_give",
                            job->filter->type->objects[i].name);
    return VXG_OK;
}

/* An inner pipeline with a sticky error would fail every retry, so it starts anew. The hook sees
 * that it is empty, and builds it again. */
static void tidy_inner(vxg_filter *filter)
{
    if (!filter->inner)
        return;
    pipeline_settle(filter->inner);
    job_release_inner(filter->inner);
    if (filter->inner->sticky_error.status != VXG_OK) {
        pipeline_destroy(filter->inner);
        filter->inner = NULL;
        filter->stamps.informed = 0;
    }
}

/* Whether the hook has used what may differ next time, although the plan is the same. */
static bool has_reached_outside(const vxg_job *job)
{
    bool has = job->cu.runtime || job->filter->inner;
    for (const lease *lent = job->leases; lent; lent = lent->next)
        has |= lent->role == ANY_IMAGE_VIEW || lent->role == EDITED_VIEW;
    return has;
}

static vxg_status run_job(update *current, node *root, inspection *watch, bool *in_place)
{
    TRY(queue_flush_replays(current->queue));
    vxg_job job;
    node *core = core_or_root(root);
    job_begin(&job, core->filter, core, COMPUTING);
    job.root = root;
    job.update = current;
    job.side = root->side;
    job.inspection = watch;
    if (core->slab.count == 0 || core->slab.is_first)
        filter_forget_files(job.filter); /* of the last update, or of an attempt that ran short */
    const atomic_bool *outer = cancellation_watch(&current->pipeline->top->cancelled);
    /* Asking the system for its limits would take as long as a small launch. */
    bool only_launches =
        job.side == ON_DEVICE && (has_formula(job.filter) || job.filter->hooks.is_repeatable);
    task_budget budget =
        tasks_set_budget(only_launches ? (task_budget){job.queue->context->threads, 0}
                                       : pool_codec_budget(job.queue->context));
    vxg_status status = variants_call(&job, hook_of(&job));
    tasks_set_budget(budget);
    cancellation_watch(outer);
    if (has_reached_outside(&job))
        recording_spoil(job.queue->recording);
    cu_end(&job);
    if (status == VXG_OK && job.failure.status == VXG_OK && checking_inspect(&job))
        status = check_complete(&job);
    *in_place = job.in_place;
    status = job_end(&job, status);
    tidy_inner(job.filter);
    if (!job.outer || job.outer->queue != current->queue)
        current->queue->takes_larger_blocks = false;
    return status;
}

vxg_status job_run_step(update *current, node *root, bool *in_place)
{
    if (!current->queue->context->checks)
        return run_job(current, root, NULL, in_place);
    inspection watch = {0};
    vxg_status status = run_job(current, root, &watch, in_place);
    if (status == VXG_OK && inspection_repeats(&watch)) {
        node_drop_results(root);
        node_drop_results(core_or_root(root));
        status = run_job(current, root, &watch, in_place);
    }
    inspection_free(&watch);
    return status;
}
