#include "job/job.h"

static bool can_sample(const vxg_view *view, vxg_border border)
{
    vxg_job *job = ((const lease *)view)->job;
    if ((unsigned)border > VXG_BORDER_PERIODIC)
        return job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%d is not a border", (int)border));
    return view->read ||
           (job_is_unfused(job, "a sampler") &&
            job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "an output cannot be sampled")));
}

vxg_sampler sampler_over(const vxg_view *view, vxg_border border)
{
    vxg_sampler made = {view->read, .dimension = view->info->dimension, .type = view->type,
                        .border = border};
    int64_t stride = view->info->components;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        made.size[axis] = view->info->size[axis];
        made.first[axis] = view->region.index[axis];
        made.last[axis] = view->region.index[axis] + view->region.size[axis] - 1;
        made.stride[axis] = stride;
        stride *= view->region.size[axis];
    }
    return made;
}

vxg_sampler vxg_sampler_of(const vxg_view *view, vxg_border border)
{
    if (view && can_sample(view, border))
        return sampler_over(view, border);
    return (vxg_sampler){.dimension = 1, .last = {-1}, .border = VXG_BORDER_ZERO};
}
