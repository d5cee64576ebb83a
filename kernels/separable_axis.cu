// One axis of a separable filter, for any radius. The image is `outer` blocks of `length` rows of
// `inner` samples, and a thread slides a window along RUN rows.
struct axis_pass {
    int64_t inner, outer, input_length, output_length, shift, radius;
};

template <class Input, class Output>
__global__ void separable_axis(const Input &in, const Output &out, const real *taps,
                               const axis_pass &pass)
{
    const coordinate inner = (coordinate)pass.inner, length = (coordinate)pass.output_length;
    const coordinate runs = (length + RUN - 1) / RUN, last = (coordinate)pass.input_length - 1;
    if (vxg_thread() >= pass.outer * runs * inner)
        return;
    const coordinate thread = (coordinate)vxg_thread(), sample = thread % inner;
    const coordinate first = thread / inner % runs * RUN, block = thread / inner / runs;
    const coordinate start = first + (coordinate)(pass.shift - pass.radius);
    const auto row = [&](coordinate number) {
        const coordinate inside = vxg_clamp<coordinate>(start + number, 0, last);
        return (real)in.load((block * (last + 1) + inside) * inner + sample);
    };

    real window[RUN], sums[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        window[i] = row(i);
        sums[i] = taps[0] * window[i];
    }
#pragma unroll 8
    for (int tap = 1; tap <= 2 * (int)pass.radius; tap++) {
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            window[i] = i + 1 < RUN ? window[(i + 1) % RUN] : row(tap + i);
            sums[i] = fma(taps[tap], window[i], sums[i]);
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; i++)
        if (first + i < length)
            out.store((block * length + first + i) * inner + sample,
                      ROUNDS ? rint(sums[i]) : sums[i]);
}
