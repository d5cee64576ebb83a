#include "device/profiler.h"

#include <stdatomic.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name), -1)
#define nvtxRangePop()
#endif

static atomic_bool is_absent;

bool profiler_is_absent(void)
{
    return is_absent;
}

bool profiler_begin(const char *name)
{
    is_absent = nvtxRangePushA(name) < 0;
    return !is_absent;
}

void profiler_end(void)
{
    nvtxRangePop();
}
