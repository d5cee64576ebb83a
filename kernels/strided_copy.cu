// The launch defines COMPONENTS, BORDER, PACK, RUN, TILE and the type `coordinate`.
#include "strided_copy.h"

// Each row of threads copies a stretch of an output row. A thread stores RUN aligned packs of PACK
// samples, so that even with bytes a warp moves whole cache lines.
template <class T, class Bytes>
__global__ void copy_rows(const T *in, T *out, const copy_plan &plan, coordinate stretches,
                          const Bytes &constant_bytes)
{
    const T &constant = constant_bytes;
    const copy_axis &x = plan.axes[0];
    const coordinate width = x.count * COMPONENTS, span = blockDim.x * PACK;
    coordinate rest = (coordinate)blockIdx.x * blockDim.y + threadIdx.y;
    coordinate first = rest % stretches * span * RUN + threadIdx.x * PACK;
    rest /= stretches;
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
    first -= (coordinate)((uint64_t)out / sizeof(T) % PACK);

    // First come the packs that lie wholly inside both rows, with no branch between their loads.
    coordinate lowest = 0, end = width;
    if (BORDER != BORDER_NONE && has_source) {
        lowest = vxg_clamp<int64_t>(-x.start * COMPONENTS, 0, width);
        end = vxg_clamp<int64_t>((x.length - x.start) * COMPONENTS, 0, width);
    }
    const int64_t start = from + x.start * x.from_stride;
    const coordinate step = x.step * x.from_stride;
    T values[RUN][PACK];
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        const coordinate pack = first + k * span;
        const bool loads = has_source && pack >= lowest && pack + PACK <= end;
#pragma unroll
        for (int j = 0; j < PACK; j++)
            values[k][j] =
                loads ? in[start + ((pack + j) / COMPONENTS * step + (pack + j) % COMPONENTS)]
                      : constant;
    }
    unsigned left = 0;
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        const coordinate pack = first + k * span;
        if (pack >= lowest && pack + PACK <= end)
            vxg_write<PACK, true>(out + pack, values[k]);
        else if (pack < width)
            left |= 1 << k;
    }

    for (; left; left &= left - 1) {
        const coordinate pack = first + (__ffs(left) - 1) * span;
#pragma unroll 1
        for (coordinate sample = pack < 0 ? 0 : pack; sample < pack + PACK && sample < width;
             sample++) {
            const int64_t index =
                border_index(BORDER, x.start + x.step * (sample / COMPONENTS), x.length);
            out[sample] = has_source && index >= 0
                              ? in[from + index * x.from_stride + sample % COMPONENTS]
                              : constant;
        }
    }
}

// Where the input's rows run along the plan's second axis, a block turns a tile in shared memory.
template <class T> __global__ void copy_tiles(const T *in, T *out, const copy_plan &plan)
{
    constexpr int THREADS = 256, WIDTH = TILE * COMPONENTS;
    __shared__ T tile[TILE][WIDTH + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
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
    for (int done = 0; done < TILE * WIDTH; done += THREADS) {
        const unsigned item = done + threadIdx.x;
        const int x = item / WIDTH, sample = item % WIDTH, y = sample / COMPONENTS;
        if (x < extent[0] && y < extent[1])
            tile[x][sample] = in[from + (x * x_step + y * y_step + sample % COMPONENTS)];
    }
    __syncthreads();
#pragma unroll
    for (int done = 0; done < TILE * WIDTH; done += THREADS) {
        const unsigned item = done + threadIdx.x;
        const int y = item / WIDTH, sample = item % WIDTH, x = sample / COMPONENTS;
        if (x < extent[0] && y < extent[1])
            out[to + (y * row_stride + sample)] = tile[x][y * COMPONENTS + sample % COMPONENTS];
    }
}
