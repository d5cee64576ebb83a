#include "device/profiler.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name), -1)
#define nvtxRangePop()
#endif

bool profiler_begin(const char *name)
{
    return nvtxRangePushA(name) >= 0;
}

void profiler_end(void)
{
    nvtxRangePop();
}
