// A thread computes RUN rows of one column, and slides a window along y for each other tap.
#include "../common/window.h"
#include "bilateral.h"

// `domain` holds the weights along x, y, z and t, one list after the other.
template <class Input, class Output>
__global__ void bilateral(const Input &in, const Output &out, const real *domain, const real *steps,
                          real scale, real last_step, const window &box)
{
    const coordinate components = (coordinate)box.components;
    const coordinate width = (coordinate)box.output_size[0] * components;
    const coordinate height = (coordinate)box.output_size[1], runs = (height + RUN - 1) / RUN;
    const coordinate depth = (coordinate)box.output_size[2];
    if (vxg_thread() >= box.output_size[3] * depth * runs * width)
        return;
    const coordinate thread = (coordinate)vxg_thread(), sample = thread % width;
    const coordinate slice = thread / width / runs;
    const coordinate own[4] = {sample / components, thread / width % runs * RUN, slice % depth,
                               slice / depth};
    const int taps[4] = {(int)box.size[0], (int)box.size[1], (int)box.size[2], (int)box.size[3]};
    const real *along_y = domain + taps[0], *along_z = along_y + taps[1];
    const real *along_t = along_z + taps[2];

    const auto source = [&](int axis, int tap) {
        const coordinate first = (coordinate)(box.start[axis] - box.input_index[axis]);
        return max(min(first + own[axis] + tap, (coordinate)box.input_size[axis] - 1),
                   (coordinate)0);
    };
    const coordinate pitch = (coordinate)box.input_size[0] * components;
    const auto column = [&](int x, int z, int t) {
        const coordinate plane = source(3, t) * (coordinate)box.input_size[2] + source(2, z);
        return plane * (coordinate)box.input_size[1] * pitch + source(0, x) * components +
               sample % components;
    };
    const auto load = [&](coordinate top, int y) {
        return (real)in.load(top + source(1, y) * pitch);
    };

    real centres[RUN], sums[RUN] = {}, weights[RUN] = {};
#pragma unroll
    for (int i = 0; i < RUN; i++)
        centres[i] = load(column(taps[0] / 2, taps[2] / 2, taps[3] / 2), taps[1] / 2 + i);
    for (int t = 0; t < taps[3]; t++) {
        for (int z = 0; z < taps[2]; z++) {
            for (int x = 0; x < taps[0]; x++) {
                const coordinate top = column(x, z, t);
                const real across = along_t[t] * along_z[z] * domain[x];
                real values[RUN];
#pragma unroll
                for (int i = 1; i < RUN; i++)
                    values[i] = load(top, i - 1);
#pragma unroll 4
                for (int y = 0; y < taps[1]; y++) {
                    const real weight = across * along_y[y];
#pragma unroll
                    for (int i = 0; i < RUN; i++) {
                        values[i] = i + 1 < RUN ? values[(i + 1) % RUN] : load(top, y + i);
                        BILATERAL_TAP(real, values[i] - centres[i], weight, steps, scale, last_step,
                                      sums[i], weights[i]);
                    }
                }
            }
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const real mean = centres[i] + sums[i] / weights[i];
        if (own[1] + i < height)
            out.store((slice * height + own[1] + i) * width + sample,
                      vxg_traits<typename Output::type>::is_integer ? rint(mean) : mean);
    }
}
