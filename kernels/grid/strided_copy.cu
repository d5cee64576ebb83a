// The images' samples move as `unit`s, of which a voxel has COMPONENTS. The plan counts those.
#include "../common/row_copy.cuh"
#include "strided_copy.h"

// Each row of threads copies a chunk of an output row. DIRECTION is 1 or -1 if the units follow
// one another in the input too, and else 0.
template <class T, class Bytes>
__global__ void copy_rows(const T *input, T *output, const copy_plan &plan, coordinate chunks,
                          const Bytes &constant_bytes)
{
    const unit *in = (const unit *)input, &constant = constant_bytes;
    unit *out = (unit *)output;
    const copy_axis &x = plan.axes[0];
    coordinate rest = (coordinate)blockIdx.x * blockDim.y + threadIdx.y;
    const coordinate width = x.count * COMPONENTS, chunk = rest % chunks;
    rest /= chunks;
    int64_t from = plan.from_offset;
    bool has_source = true;
    out += plan.to_offset;
#pragma unroll
    for (int axis = 1; axis < 4; axis++) {
        const copy_axis &along = plan.axes[axis];
        const coordinate i = axis < 3 ? rest % (coordinate)along.count : rest;
        if (i >= along.count)
            return;
        rest /= (coordinate)along.count;
        const int64_t index = border_index(BORDER, along.start + along.step * i, along.length);
        has_source &= index >= 0;
        from += index * along.from_stride;
        out += i * along.to_stride;
    }

    const int64_t start = from + x.start * x.from_stride;
    const coordinate step = x.step * x.from_stride;
    const auto pack_at = [&](coordinate at) {
        return in + start + (DIRECTION < 0 ? 1 - PACK - at : at);
    };
    const int margin = DIRECTION ? overreach(pack_at(first_aligned(out))) : 0;
    coordinate lowest = 0, end = width;
    if (BORDER != BORDER_NONE) {
        lowest = vxg_clamp<int64_t>(-x.start * COMPONENTS, 0, width);
        end = vxg_clamp<int64_t>((x.length - x.start) * COMPONENTS, 0, width);
    }
    const auto get_pack = [&](coordinate at, unit *pack) {
        unit run[PACK];
        if (DIRECTION)
            read_pack(pack_at(at), run);
#pragma unroll
        for (int i = 0; i < PACK; i++)
            pack[i] = DIRECTION
                          ? run[DIRECTION < 0 ? PACK - 1 - i : i]
                          : in[start + ((at + i) / COMPONENTS * step + (at + i) % COMPONENTS)];
    };
    const auto get_constants = [&](coordinate, unit *pack) {
#pragma unroll
        for (int i = 0; i < PACK; i++)
            pack[i] = constant;
    };
    const auto get_unit = [&](coordinate at) {
        const int64_t index = border_index(BORDER, x.start + x.step * (at / COMPONENTS), x.length);
        return has_source && index >= 0 ? in[from + index * x.from_stride + at % COMPONENTS]
                                        : constant;
    };
    const bool is_last = chunk == chunks - 1;
    if (BORDER == BORDER_CONSTANT && !has_source)
        copy_chunk(out, width, chunk, is_last, 0, width, get_constants, get_unit);
    else
        copy_chunk(out, width, chunk, is_last, lowest + margin, end - margin, get_pack, get_unit);
}

// Where the input's rows run along the plan's second axis, a block turns a tile in shared memory.
// With AT_ONCE above 1, so many small units move as one aligned word, on both sides.
template <class T> __global__ void copy_tiles(const T *input, T *output, const copy_plan &plan)
{
    constexpr int THREADS = 256, WIDTH = TILE * COMPONENTS;
    __shared__ __align__(8) unit tile[TILE][WIDTH + (sizeof(unit) < 4 ? 4 / sizeof(unit) : 1)];
    typedef vxg_packing<unit, AT_ONCE, true>::packet word;
    // The rows that a warp reads together lie in different banks.
    const auto row = [&](int x) { return tile[x % AT_ONCE * (TILE / AT_ONCE) + x / AT_ONCE]; };
    const unit *in = (const unit *)input;
    unit *out = (unit *)output;
    int64_t from = plan.from_offset, to = plan.to_offset;
    int extent[2];
    unsigned rest = blockIdx.x;
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        const copy_axis &along = plan.axes[axis];
        const int side = axis < 2 ? TILE : 1;
        const unsigned tiles = (along.count + side - 1) / side;
        const int64_t i = (int64_t)(rest % tiles) * side;
        rest /= tiles;
        from += (along.start + along.step * i) * along.from_stride;
        to += i * along.to_stride;
        if (axis < 2)
            extent[axis] = along.count - i < TILE ? along.count - i : TILE;
    }
    const coordinate x_step = plan.axes[0].step * plan.axes[0].from_stride;
    const coordinate y_step = plan.axes[1].step * plan.axes[1].from_stride;
    const coordinate row_stride = plan.axes[1].to_stride;
#pragma unroll
    for (int done = 0; done < TILE * WIDTH; done += THREADS * AT_ONCE) {
        const unsigned item = done + threadIdx.x * AT_ONCE;
        const int x = item / WIDTH, sample = item % WIDTH, y = sample / COMPONENTS;
        if (x < extent[0] && y < extent[1])
            *(word *)(row(x) + sample) =
                *(const word *)(in + from + (x * x_step + y * y_step + sample % COMPONENTS));
    }
    __syncthreads();
#pragma unroll
    for (int done = 0; done < TILE * WIDTH; done += THREADS * AT_ONCE) {
        const unsigned item = done + threadIdx.x * AT_ONCE;
        const int y = item / WIDTH, sample = item % WIDTH, x = sample / COMPONENTS;
        unit units[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++)
            units[i] = row(x + i)[y * COMPONENTS + sample % COMPONENTS];
        if (x < extent[0] && y < extent[1])
            vxg_write<AT_ONCE, true>(out + to + (y * row_stride + sample), units);
    }
}
