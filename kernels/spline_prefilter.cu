// A thread gives RUN consecutive coefficients along the axis, from RUN + 2 RADIUS loads. Unless
// the line IS_SHORT, one reflection brings each of them inside.
#include "resampling_plan.h"

template <class Input, class Output>
__global__ void prefilter(const Input &in, const Output &out, const prefilter_pass &pass,
                          int64_t count)
{
    typedef typename Output::type real;
    if (vxg_thread() >= count)
        return;
    const coordinate runs = (pass.output_length + RUN - 1) / RUN, inner = (coordinate)pass.inner;
    const coordinate across = (coordinate)vxg_thread() % inner,
                     run = (coordinate)vxg_thread() / inner;
    const coordinate line = run / runs;
    const int first = run % runs * RUN;
    const coordinate from = line * pass.input_length * inner + across;
    real values[RUN + 2 * RADIUS];
#pragma unroll
    for (int i = 0; i < RUN + 2 * RADIUS; i++) {
        const int wanted = pass.shift + first + i - RADIUS, last = pass.input_length - 1;
        const int index = IS_SHORT ? reflected(wanted, last) : last - abs(last - abs(wanted));
        values[i] = in.load(from + index * inner);
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const real *centre = values + RADIUS + i;
        real sum = 0;
#pragma unroll
        for (int j = RADIUS; j > 0; j--)
            sum = (sum + (centre[-j] + centre[j])) * (real)SPLINE_POLE;
        if (first + i < pass.output_length)
            out.store((line * pass.output_length + first + i) * inner + across,
                      (sum + *centre) * (real)SPLINE_GAIN);
    }
}
