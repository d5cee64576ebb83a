/* A stencil that runs in the step of the hook before it. */
#include "job/job.h"
#include "job/traversal.h"

#include <string.h>

vxg_status vxg_job_take_stencil(vxg_job *job, const int64_t radius[VXG_AXES])
{
    if (!job_allows(job, __func__, REQUESTING))
        return vxg_job_status(job);
    if (!radius)
        return error_save(&job->failure, error_null(__func__, "the radius"));
    if (!job->filter->hooks.fuses || job->node->output_count != 1)
        return error_save(&job->failure,
                          vxg_fail(VXG_ERROR_ARGUMENT,
                                   "%s is for a filter with VXG_FUSES and one output", __func__));
    job->node->takes_stencil = true;
    memcpy(job->node->stencil_radius, radius, sizeof job->node->stencil_radius);
    return VXG_OK;
}

const vxg_stencil *vxg_job_stencil(vxg_job *job)
{
    if (!job_allows(job, __func__, COMPUTING) || !job_has_stencil(job))
        return NULL;
    const node *stencil = job->root->group.core;
    job->stencil.type = stencil->filter->input_infos[0]->type;
    job->stencil.region = stencil->outputs->region;
    for (int axis = 0; axis < VXG_AXES; axis++)
        job->stencil.radius[axis] = stencil->filter->expression.traits.radius[axis];
    return &job->stencil;
}

bool job_store_unstored(lease *unstored)
{
    vxg_job *job = unstored->job;
    if (unstored->stored)
        return true;
    const node_output *between = job->node->root->outputs;
    lease *stored =
        (lease *)vxg_job_scratch(job, between->outlet->info.type, unstored->view.samples);
    if (!stored)
        return false;
    lease_describe(stored, &between->outlet->info, &between->region);
    unstored->memory = stored->memory;
    unstored->stored = &stored->view;
    return true;
}

vxg_status run_hook_and_stencil(vxg_job *job)
{
    lease *unstored = (lease *)vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!unstored)
        return vxg_job_status(job);
    unstored->stored = NULL;
    unstored->memory = NULL;
    TRY(job->filter->hooks.generate[ON_DEVICE](job));
    const lease *results = unstored->stored ? job_stencil_output(job) : NULL;
    return results ? launch_stencil(job, unstored->stored, results) : vxg_job_status(job);
}
