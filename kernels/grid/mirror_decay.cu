#include "mirror_decay.h"

template <class T>
__global__ void fade(const T *in, T *out, int64_t count, const mirror_decay &decay)
{
    int64_t source = 0;
    const double factor = vxg_thread() < count ? decay_factor(&decay, vxg_thread(), &source) : 1;
    if (factor != 1)
        out[vxg_thread()] = vxg_convert<T>(factor * in[source]);
}
