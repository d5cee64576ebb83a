/* Runs one group of filters, by its core's hook or by the engine's own for expressions. */
#include "core/cancellation.h"
#include "job/checking.h"
#include "job/cu.h"
#include "job/job.h"
#include "job/traversal.h"
#include "memory/recording.h"
#include "pipeline/files.h"

static vxg_hook *hook_of(const vxg_job *job)
{
    const vxg_filter *filter = job->filter;
    if (filter->formula.text)
        return filter->traits.is_stencil ? run_stencil : run_pointwise;
    return job->side == ON_DEVICE ? filter->type->gpu_generate_data : filter->type->generate_data;
}

static vxg_status check_complete(const vxg_job *job)
{
    for (int output = 0; output < job->root->type->outputs; output++)
        if (!job->root->outputs[output].result)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "its hook left output %d unwritten: it must ask "
                            "for the output's view, or graft onto it",
                            output);
    if (job->filter->type->measurements && !job->filter->measured)
        return vxg_fail(VXG_ERROR_ARGUMENT, "its hook never asked for vxg_job_measurements");
    if (makes_table(job->filter) && job->filter->table.columns.count == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "its hook never asked for vxg_job_column");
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
        filter->informed = 0;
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

static vxg_status run_job(vxg_pipeline *planner, vxg_filter *root, inspection *watch,
                          bool *in_place)
{
    vxg_job job;
    job_begin(&job, root->group.core ? root->group.core : root, COMPUTING);
    job.root = root;
    job.planner = planner;
    job.side = root->side;
    job.inspection = watch;
    if (job.filter->slab.count == 0 || job.filter->slab.is_first)
        files_forget(job.filter); /* of the last update, or an attempt that ran short of memory */
    const atomic_bool *outer = cancellation_watch(&planner->top->cancelled);
    vxg_status status = hook_of(&job)(&job);
    cancellation_watch(outer);
    if (has_reached_outside(&job))
        recording_spoil(job.queue->recording);
    cu_end(&job);
    if (status == VXG_OK && job.failure.status == VXG_OK && checking_inspect(&job))
        status = check_complete(&job);
    *in_place = job.in_place;
    status = job_end(&job, status);
    tidy_inner(job.filter);
    return status;
}

vxg_status job_run_step(vxg_pipeline *planner, vxg_filter *root, bool *in_place)
{
    if (!queue_of(root)->context->checks)
        return run_job(planner, root, NULL, in_place);
    inspection watch = {0};
    vxg_status status = run_job(planner, root, &watch, in_place);
    if (status == VXG_OK && inspection_repeats(&watch)) {
        filter_drop_results(root);
        if (root->group.core)
            filter_drop_results(root->group.core);
        status = run_job(planner, root, &watch, in_place);
    }
    inspection_free(&watch);
    return status;
}
