// COMPONENTS, BORDER, RUN and TILE are defined by the launch, and so is the type `coordinate`.
#include "strided_copy.h"

// Each row of threads copies a stretch of an output row, RUN samples a thread.
template <class T, class Bytes>
__global__ void copy_rows(const T *in, T *out, const copy_plan &plan, const Bytes &constant_bytes)
{
    const T &constant = constant_bytes;
    const copy_axis &x = plan.axes[0];
    const coordinate width = x.count * COMPONENTS, lanes = blockDim.x;
    const coordinate stretches = (width + lanes * RUN - 1) / (lanes * RUN);
    coordinate rest = (coordinate)blockIdx.x * blockDim.y + threadIdx.y;
    const coordinate first = rest % stretches * lanes * RUN + threadIdx.x;
    rest /= stretches;
    int64_t from = plan.from_offset, to = plan.to_offset + first;
    bool has_source = true;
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
        to += i * along.to_stride;
    }

    T values[RUN];
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        const coordinate sample = first + k * lanes;
        const coordinate index = (coordinate)x.start + (coordinate)x.step * (sample / COMPONENTS);
        const bool is_beyond =
            BORDER != BORDER_NONE && (index < 0 || index >= (coordinate)x.length);
        values[k] = constant;
        if (sample < width && has_source && !is_beyond)
            values[k] = in[from + (index * (coordinate)x.from_stride + sample % COMPONENTS)];
    }
#pragma unroll
    for (int k = 0; k < RUN; k++)
        if (first + k * lanes < width)
            out[to + k * lanes] = values[k];

    // The few samples beyond the row's ends come afterwards, so that no branch parts the loads.
    const coordinate lowest = -x.start * COMPONENTS, end = (x.length - x.start) * COMPONENTS;
    const coordinate stop = width < first + RUN * lanes ? width : first + RUN * lanes;
#pragma unroll 1
    for (coordinate sample = first; BORDER > BORDER_CONSTANT && sample < stop; sample += lanes) {
        if (sample >= lowest && sample < end) {
            sample += (end - 1 - sample) / lanes * lanes;
            continue;
        }
        const int64_t index = border_index(BORDER, x.start + sample / COMPONENTS, x.length);
        out[to + sample - first] = in[from + index * x.from_stride + sample % COMPONENTS];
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
