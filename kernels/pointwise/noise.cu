#include "noise.h"

template <class Input, class Output>
__global__ void add_noise(const Input &in, const Output &out, int64_t count, const noise &drawn)
{
    const int64_t sample = vxg_thread();
    if (sample >= count)
        return;
    const double value = (double)in.load(sample);
    const double noisy = IS_SHOT ? with_shot_noise(&drawn, sample, value)
                                 : with_gaussian_noise(&drawn, sample, value);
    out.store(sample, vxg_traits<typename Output::type>::is_integer ? floor(noisy + 0.5) : noisy);
}
