#include "pipeline/progress.h"

#include "pipeline/team.h"

void vxg_cancel(vxg_pipeline *pipeline)
{
    if (pipeline)
        pipeline->top->cancelled = true;
}

vxg_status vxg_set_progress(vxg_pipeline *pipeline, vxg_progress *progress, void *user)
{
    if (!pipeline)
        return error_null(__func__, "the pipeline");
    pipeline->progress = progress;
    pipeline->progress_user = user;
    return VXG_OK;
}

vxg_status report_progress(vxg_pipeline *planner, double fraction)
{
    update *current = &planner->update;
    double reached = current->step_start + current->step_share * (fraction < 1 ? fraction : 1);
    /* Only the end of the update reports 1. */
    if (planner->progress && reached > current->progress && reached < 1) {
        current->progress = reached;
        planner->progress(planner->progress_user, reached);
    }
    if (planner->top->cancelled)
        return vxg_fail(VXG_ERROR_CANCELLED, "the update was cancelled");
    team *members = planner->top->update.team;
    return members ? members->poll(members) : VXG_OK;
}
