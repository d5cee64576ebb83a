// A thread finds one output's key a bit at a time. Up to HELD keys stay in its registers.
#include "rank_keys.cuh"

#include "bisection.h"

// Along `axis`, the threads leave out `skipped` outputs from `first_skipped` on.
template <class Input, class Output>
__global__ void bisect(const Input &in, const Output &out, const rank_window &window,
                       const int32_t *members, int count, float rank, int axis,
                       int64_t first_skipped, int64_t skipped, int64_t threads)
{
    if (vxg_thread() >= threads)
        return;
    coordinate rest = (coordinate)vxg_thread(), corner[4];
    int64_t output = 0, stride = 1;
#pragma unroll
    for (int i = 0; i < 4; stride *= window.output_size[i++]) {
        int64_t place = take_digit(rest, window.output_size[i] - (i == axis ? skipped : 0));
        place += i == axis && place >= first_skipped ? skipped : 0;
        output += stride * place;
        corner[i] = (coordinate)(place + window.corner[i]);
    }
    // What lies outside gets the highest key, which is below no guess.
    uint32_t present = 0;
    const auto key_at = [&](int member) {
        coordinate offset = 0;
        bool is_inside = true;
#pragma unroll
        for (int i = 3; i >= 0; i--) {
            const coordinate place = corner[i] + members[4 * member + i];
            is_inside &= inside(window, i, place) == place;
            offset = offset * (coordinate)window.input_size[i] + inside(window, i, place);
        }
        present += is_inside;
        return is_inside ? key_of(in.load(offset), window) : (key)window.outside;
    };

    key held[HELD], found = 0;
#pragma unroll
    for (int member = 0; member < HELD; member++)
        held[member] = member < count ? key_at(member) : (key)window.outside;
    for (int member = HELD; member < count; member++)
        key_at(member);
    const uint32_t wanted = voxels_below(rank, present);
#pragma unroll 1
    for (key bit = TOP_BIT; bit; bit >>= 1) {
        const key guess = found | bit;
        uint32_t below = 0;
#pragma unroll
        for (int member = 0; member < HELD; member++)
            below += held[member] < guess;
        for (int member = HELD; member < count; member++)
            below += key_at(member) < guess;
        found = below <= wanted ? guess : found;
    }
    out.store(output, value_of<typename Output::type>(found, window));
}
