#include "device/profiler.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop()
#endif

void profiler_begin(const char *name)
{
    nvtxRangePushA(name);
}

void profiler_end(void)
{
    nvtxRangePop();
}
