// One kernel serves all passes, so that there is one to compile. The caller defines IS_WIDE.
#include "drainage.h"

__global__ void drain(const drainage &given, int pass, int64_t count)
{
    constexpr bool is_wide = IS_WIDE;
    const drainage *self = &given;
    if (vxg_thread() >= count)
        return;
    const uint32_t i = vxg_thread();
    switch (pass) {
#define CASE(name, work)                                                                           \
    case name:                                                                                     \
        work;                                                                                      \
        break;
        DRAINAGE_PASSES(CASE)
    }
}
