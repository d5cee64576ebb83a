// One axis of a separable filter, with nothing fixed but the types. A thread gives one sample.
#include "finish.h"

// The image is `outer` blocks of rows of `inner` samples.
struct general_pass {
    int64_t inner, outer, input_length, output_length, shift, radius;
    int64_t from, to; // where its samples start in the scratch, or -1 for the input and the output
};

template <class Input, class Output>
__global__ void separable_general(const Input &in, const Output &out, real operand, real *scratch,
                                  const real *taps, const general_pass &pass)
{
    if (vxg_thread() >= pass.inner * pass.outer * pass.output_length)
        return;
    const coordinate sample = (coordinate)vxg_thread(), inner = (coordinate)pass.inner;
    const coordinate length = (coordinate)pass.output_length, row = sample / inner;
    const coordinate last = (coordinate)pass.input_length - 1;
    const coordinate line = row / length * (last + 1) * inner + sample % inner;
    const coordinate first = row % length + (coordinate)(pass.shift - pass.radius);
    real sum = -(real)0; // adding a product to this gives that product
    for (int tap = 0; tap <= 2 * (int)pass.radius; tap++) {
        const coordinate at = line + vxg_clamp<coordinate>(first + tap, 0, last) * inner;
        sum = fma(taps[tap], pass.from < 0 ? (real)in.load(at) : scratch[pass.from + at], sum);
    }
    if (pass.to < 0)
        out.store(sample, FINISHED(sum, FINISH, operand));
    else
        scratch[pass.to + sample] = sum;
}
