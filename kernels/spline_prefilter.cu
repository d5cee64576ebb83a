// A thread gives RUN consecutive coefficients along the axis, from RUN + 2 RADIUS loads.
#include "resampling_plan.h"

template <class Input, class Output>
__global__ void prefilter(const Input &in, const Output &out, const prefilter_pass &pass)
{
    typedef typename Output::type real;
    const int64_t runs = (pass.output_length + RUN - 1) / RUN;
    const int64_t across = vxg_thread() % pass.inner, run = vxg_thread() / pass.inner;
    const int64_t line = run / runs;
    const int first = run % runs * RUN;
    if (line >= pass.outer)
        return;
    const int64_t from = line * pass.input_length * pass.inner + across;
    real values[RUN + 2 * RADIUS];
#pragma unroll
    for (int i = 0; i < RUN + 2 * RADIUS; i++) {
        const int index = reflected(pass.shift + first + i - RADIUS, pass.input_length - 1);
        values[i] = in.load(from + index * pass.inner);
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const real *centre = values + RADIUS + i;
        real sum = 0;
#pragma unroll
        for (int j = RADIUS; j > 0; j--)
            sum = (sum + (centre[-j] + centre[j])) * (real)SPLINE_POLE;
        if (first + i < pass.output_length)
            out.store((line * pass.output_length + first + i) * pass.inner + across,
                      (sum + *centre) * (real)SPLINE_GAIN);
    }
}
