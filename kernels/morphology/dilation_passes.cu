// The passes that dilate by a large element. A warp takes RUN times 32 voxels of a row.
#include "../rank/rank_keys.cuh"
#include "dilation_pass.h"

// Gives the thread's first voxel, or false if it has none.
VXG_INLINE bool locate(const int64_t *size, coordinate *voxel)
{
    const int64_t runs = (size[0] + 32 * RUN - 1) / (32 * RUN);
    coordinate rest = (coordinate)(vxg_thread() / 32);
    voxel[0] = take_digit(rest, runs) * 32 * RUN + threadIdx.x % 32;
    voxel[1] = take_digit(rest, size[1]);
    voxel[2] = take_digit(rest, size[2]);
    voxel[3] = rest;
    return voxel[0] < size[0] && voxel[3] < size[3];
}

VXG_INLINE coordinate offset_of(const coordinate *voxel, const int64_t *stride)
{
    return voxel[0] + voxel[1] * (coordinate)stride[1] + voxel[2] * (coordinate)stride[2] +
           voxel[3] * (coordinate)stride[3];
}

template <class Input>
__global__ void load_keys(const Input &in, key *to, const rank_window &window,
                          const dilation_pass &pass)
{
    coordinate voxel[4], row = 0;
    if (!locate(pass.size, voxel))
        return;
    bool row_is_inside = true;
#pragma unroll
    for (int axis = 3; axis > 0; axis--) {
        const coordinate position = voxel[axis] + (coordinate)window.corner[axis];
        row_is_inside &= inside(window, axis, position) == position;
        row = (row + inside(window, axis, position)) * (coordinate)window.input_size[axis - 1];
    }
    key keys[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const coordinate x = voxel[0] + 32 * i + (coordinate)window.corner[0];
        const bool is_inside = row_is_inside && inside(window, 0, x) == x;
        keys[i] = is_inside ? key_of(in.load(row + x), window) : (key)window.outside;
    }
#pragma unroll
    for (int i = 0; i < RUN; i++)
        if (voxel[0] + 32 * i < (coordinate)pass.size[0])
            to[offset_of(voxel, pass.to_stride) + 32 * i] = keys[i];
}

// Each voxel gets the highest of the keys at the offsets from it. Only the last pass uses the
// output port; the others write `highest`.
template <class Output>
__global__ void gather_highest(const key *from, const int64_t *offsets, key *highest,
                               const Output &out, const rank_window &window,
                               const dilation_pass &pass)
{
    coordinate voxel[4];
    if (!locate(pass.size, voxel))
        return;
    const coordinate to = (coordinate)pass.to_start + offset_of(voxel, pass.to_stride);
    const int left = (int)min((coordinate)pass.size[0] - voxel[0], (coordinate)32 * RUN);
    from += offset_of(voxel, pass.from_stride);
    for (int axis = 0; OFFSETS_VARY && axis < 4; axis++)
        offsets += voxel[axis] * pass.offsets_stride[axis];
    decltype(key() + 0u) keys[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++)
        keys[i] = pass.accumulates && 32 * i < left ? highest[to + 32 * i] : 0;
#pragma unroll 4
    for (int64_t which = 0; which < pass.count; which++) {
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            const int64_t own = OFFSETS_VARY && 32 * i < left ? 32 * i * pass.offsets_stride[0] : 0;
            const key *const row = from + offsets[which + own];
            keys[i] = max(keys[i], 32 * i < left ? row[32 * i] + 0u : 0);
        }
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        if (32 * i < left && pass.is_last)
            out.store(to + 32 * i, value_of<typename Output::type>((key)keys[i], window));
        else if (32 * i < left)
            highest[to + 32 * i] = (key)keys[i];
    }
}
