#include "core/cancellation.h"

static _Thread_local const atomic_bool *watched;

const atomic_bool *cancellation_watch(const atomic_bool *flag)
{
    const atomic_bool *before = watched;
    watched = flag;
    return before;
}

const atomic_bool *cancellation_flag(void)
{
    return watched;
}

vxg_status cancellation_check(void)
{
    return watched && *watched ? vxg_fail(VXG_ERROR_CANCELLED, "the update was cancelled") : VXG_OK;
}
