#include "memory/timeline.h"

#include "core/error.h"

#include <time.h>

double timeline_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

vxg_status vxg_context_set_timeline(vxg_context *context, vxg_timeline *timeline, void *user)
{
    if (!context)
        return error_null(__func__, "the context");
    context->timeline = timeline;
    context->timeline_user = user;
    return VXG_OK;
}
