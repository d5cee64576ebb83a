#include "memory/backlog.h"

#include <stdlib.h>
#include <string.h>

vxg_status backlog_add(backlog *self, postponed_work added)
{
    size_t bytes = added.launch.argument_bytes;
    void *copy = bytes ? malloc(bytes) : NULL;
    if (bytes && !copy)
        return error_no_memory();
    added.launch.arguments = bytes ? memcpy(copy, added.launch.arguments, bytes) : NULL;
    if (LIST_ADD(*self, added) != VXG_OK) {
        free(copy);
        return VXG_ERROR_MEMORY;
    }
    if (added.kernel)
        cached_kernel_retain(added.kernel);
    return VXG_OK;
}

static vxg_status run(const postponed_work *work, device *owner, device_stream *stream)
{
    const device_launch *launch = &work->launch;
    if (!work->kernel)
        return owner->functions->upload(owner, stream, work->destination, launch->arguments,
                                        launch->argument_bytes, false);
    if (!launch->arguments)
        return compilation_finish(&work->kernel->work);
    TRY(cached_kernel_load(work->kernel));
    return owner->functions->launch(owner, stream, work->kernel->work.kernel, launch);
}

vxg_status backlog_run(backlog *self, device *owner, device_stream *stream)
{
    saved_error failure;
    failure.status = VXG_OK;
    for (const postponed_work *work = self->items; work && work < self->items + self->count;
         work++) {
        if (failure.status == VXG_OK)
            error_save(&failure, run(work, owner, stream));
        else if (work->kernel) /* or a retry might yet fail for the same cause */
            compilation_finish(&work->kernel->work);
        cached_kernel_release(work->kernel);
        free((void *)work->launch.arguments);
    }
    free(self->items);
    *self = (backlog){0};
    return error_restore(&failure);
}
