// One part of a convolution, with nothing fixed but the types. A thread gives one sample.
#include "../common/window.h"
#include "convolution.h"
#include "finish.h"

// The sums of the parts before it are in `earlier` if it `continues`, and so go all but the last's.
template <class Input, class Kernel, class Output>
__global__ void convolve_general(const Input &in, const Kernel &kernel, const Output &out,
                                 real *earlier, const real *kernel_sum, const window &box,
                                 const kernel_part &part, int continues, int is_last, int finish)
{
    __shared__ real taps[MOST_TAPS];
    const int across = (int)box.size[0], down = (int)box.size[1], deep = (int)box.size[2];
    for (int i = threadIdx.x; i < across * down * deep; i += blockDim.x)
        taps[i] =
            (real)kernel.load(tap_offset(&part, i % across, i / across % down, i / across / down));
    __syncthreads();
    const int64_t sample = vxg_thread();
    int64_t at[4], rest = sample / box.components;
#pragma unroll
    for (int axis = 0; axis < 4; rest /= box.output_size[axis++])
        at[axis] = rest % box.output_size[axis];
    if (rest > 0)
        return;

    const int64_t volume = window_source(&box, 3, at[3]), component = sample % box.components;
    real sum = -(real)0; // adding a product to this gives that product
    for (int line = 0; line < down * deep; line++) {
        const int64_t y = window_source(&box, 1, at[1] + line % down);
        const int64_t z = window_source(&box, 2, at[2] + line / down);
        const int64_t row =
            ((volume * box.input_size[2] + z) * box.input_size[1] + y) * box.input_size[0];
        for (int tap = 0; tap < across; tap++) {
            const int64_t x = window_source(&box, 0, at[0] + tap);
            const real value = (x | y | z | volume) < 0
                                   ? 0
                                   : (real)in.load((row + x) * box.components + component);
            sum = fma(taps[line * across + tap], value, sum);
        }
    }
    if (continues)
        sum = earlier[sample] + sum;
    const real divisor = finish & DIVIDE ? *kernel_sum : 1;
    if (is_last)
        out.store(sample, FINISHED(sum, finish, divisor));
    else
        earlier[sample] = sum;
}
