#include "shepp_logan.h"

template <class Output> __global__ void draw(const Output &out, int64_t count, const phantom &drawn)
{
    if (vxg_thread() < count)
        out.store(vxg_thread(), phantom_density(&drawn, vxg_thread()));
}
