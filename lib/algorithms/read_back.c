#include "algorithms/common.h"
#include "job/job.h"

#include <inttypes.h>

/* A step that downloads is not recorded, so what follows is never replayed on other voxels. */
vxg_status read_back(vxg_job *job, const vxg_view *view, int64_t offset, int64_t count, void *to)
{
    TRY(check_view("view", view, TO_LOAD | IN_MEMORY, 0));
    if (!to)
        return REFUSE("`samples` is NULL");
    if (offset < 0 || count < 1 || count > view->samples - offset)
        return REFUSE("%" PRId64 " samples from %" PRId64 " on are no part of the view's %" PRId64,
                      count, offset, view->samples);
    size_t size = vxg_type_size(view->type), bytes = (size_t)count * size;
    const char *from = (const char *)memory_of(view) + (size_t)offset * size;
    if (!vxg_job_on_device(job)) {
        memcpy(to, from, bytes);
        return VXG_OK;
    }
    queue *used = job->queue;
    device *owner = used->context->device;
    return fence_check_download(
        used->fence, owner->functions->download(owner, queue_stream(used), to, from, bytes, false));
}

vxg_status vxg_job_read_back(vxg_job *job, const vxg_view *view, int64_t offset, int64_t count,
                             void *samples)
{
    if (!job_allows(job, __func__, COMPUTING))
        return vxg_job_status(job);
    vxg_status status = read_back(job, view, offset, count, samples);
    if (status != VXG_OK)
        job_check(job, error_prefix("%s", __func__));
    return status;
}
