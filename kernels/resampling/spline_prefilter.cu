// A thread gives RUN consecutive coefficients along the axis, from RUN + 2 RADIUS loads. Unless
// the line IS_SHORT, one reflection brings each of them inside.
#include "../common/store_runs.cuh"
#include "resampling_plan.h"

template <class Input, class Output>
__global__ void prefilter(const Input &in, const Output &out, const prefilter_pass &pass,
                          int64_t count)
{
    typedef typename Output::type real;
    const coordinate thread = (coordinate)min(vxg_thread(), count - 1);
    const coordinate runs = (pass.output_length + RUN - 1) / RUN;
    const coordinate inner = IS_CONTIGUOUS ? 1 : (coordinate)pass.inner;
    const coordinate across = thread % inner, line = thread / inner / runs;
    const int first = thread / inner % runs * RUN, last = pass.input_length - 1;
    const coordinate from = line * pass.input_length * inner + across;
    real values[RUN + 2 * RADIUS], results[RUN];
#pragma unroll
    for (int i = 0; i < RUN + 2 * RADIUS; i++) {
        const int wanted = pass.shift + first + i - RADIUS;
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
        results[i] = (sum + *centre) * (real)SPLINE_GAIN;
    }

    const coordinate to = (line * pass.output_length + first) * inner + across;
    const int room = vxg_thread() < count ? pass.output_length - first : 0;
    if constexpr (IS_CONTIGUOUS) {
        store_runs<RUN>(out, to, room, results);
    } else {
#pragma unroll
        for (int i = 0; i < RUN; i++)
            if (i < room)
                out.store(to + i * inner, results[i]);
    }
}
