// Runs a stencil's program. A thread computes WIDTH voxels along x in each of DEPTH rows along the
// axis MARCH. Every neighbour is written as a load of its own, and nothing is stored until all are
// computed, so the compiler keeps one load of each packet in registers for all who use it.
#include "stencil_grid.h"

template <class Input> struct neighbourhood {
    const Input &in;
    const stencil_grid &grid;
    coordinate position[4]; // of the row's first voxel, in the piece of output

    VXG_INLINE coordinate in_input(int axis, int offset) const
    {
        const coordinate moved = position[axis] + (coordinate)grid.shift[axis] + offset;
        return max(min(moved, (coordinate)grid.input_size[axis] - 1), (coordinate)0);
    }

    template <int X, int Y, int Z, int T, int COMPONENT>
    VXG_INLINE typename Input::type at(int i) const
    {
        coordinate row = DIMENSION > 3 ? in_input(3, T) * (coordinate)grid.input_size[2] : 0;
        row = DIMENSION > 2 ? (row + in_input(2, Z)) * (coordinate)grid.input_size[1] : 0;
        row = DIMENSION > 1 ? (row + in_input(1, Y)) * (coordinate)grid.input_size[0] : 0;
        if (WIDTH == 1 || i + X < 0 || i + X >= WIDTH)
            return in.load((row + in_input(0, i + X)) * COMPONENTS + COMPONENT);
        typename Input::type packet[WIDTH * COMPONENTS];
        in.template load<WIDTH * COMPONENTS>(
            (row + position[0] + (coordinate)grid.shift[0]) * COMPONENTS, packet);
        return packet[(i + X) * COMPONENTS + COMPONENT];
    }

    VXG_INLINE int64_t index(int i, int axis) const
    {
        return (coordinate)grid.index[axis] + position[axis] + (axis == 0 ? i : 0);
    }

    // A row past the end is computed as the last one, and not stored.
    VXG_INLINE coordinate item() const
    {
        coordinate number = 0;
#pragma unroll
        for (int axis = DIMENSION - 1; axis >= 0; axis--) {
            const coordinate size = (coordinate)grid.output_size[axis];
            number =
                number * size + (axis == MARCH ? min(position[axis], size - 1) : position[axis]);
        }
        return number;
    }
};

// A thread's vectors span several packets. Passing them through shared memory lets each store of
// the warp write one unbroken run.
template <class Output, class T>
VXG_INLINE void write_as_warp(const Output &out, coordinate item, const T *results)
{
    constexpr int SAMPLES = WIDTH * Output::result_components, PACKET = 16 / sizeof(T);
    __shared__ __align__(16) T stage[256 * SAMPLES];
    const int lane = threadIdx.x % 32;
    T *of_warp = stage + (threadIdx.y * blockDim.x + threadIdx.x - lane) * SAMPLES;
    T *run = out.program.result + (int64_t)(item - lane * WIDTH) * Output::result_components;
    vxg_write<SAMPLES, true>(of_warp + lane * SAMPLES, results);
    __syncwarp();
#pragma unroll
    for (int first = 0; first < SAMPLES * 32; first += PACKET * 32) {
        T packet[PACKET];
        vxg_read<PACKET, true>(of_warp + first + lane * PACKET, packet);
        vxg_write<PACKET, true>(run + first + lane * PACKET, packet);
    }
    __syncwarp();
}

template <class Output, class T>
VXG_INLINE void write_row(const Output &out, coordinate item, bool is_whole_warp, const T *results)
{
    constexpr int BYTES = WIDTH * Output::result_components * sizeof(T);
    if constexpr (STAGED && BYTES > 16 && BYTES % 16 == 0 && decltype(out.program)::aligned) {
        if (is_whole_warp)
            return write_as_warp(out, item, results);
    }
    out.template write<WIDTH>(item, results);
}

template <class Input, class Output>
__global__ void stencil(const Input &in, const Output &out, const stencil_grid &grid)
{
    neighbourhood<Input> around = {in, grid, {}};
    unsigned tile = blockIdx.x;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++) {
        const unsigned tiles = (unsigned)grid.tiles[axis];
        coordinate thread = axis == DIMENSION - 1 ? tile : tile % tiles;
        tile /= tiles;
        if (axis == 0)
            thread = (thread * blockDim.x + threadIdx.x) * WIDTH;
        if (axis == 1)
            thread = thread * blockDim.y + threadIdx.y;
        around.position[axis] = axis == MARCH ? thread * DEPTH : thread;
        if (around.position[axis] >= (coordinate)grid.output_size[axis])
            return;
    }

    typename Output::result_type results[DEPTH][WIDTH * Output::result_components];
#pragma unroll
    for (int row = 0; row < DEPTH; row++, around.position[MARCH]++)
        out.program.template compute<WIDTH>(around.item(), around, results[row]);
    around.position[MARCH] -= DEPTH;
    const coordinate end_of_warp = around.position[0] + (32 - (int)threadIdx.x % 32) * WIDTH;
    const bool is_whole_warp = end_of_warp <= (coordinate)grid.output_size[0];
#pragma unroll
    for (int row = 0; row < DEPTH; row++, around.position[MARCH]++)
        if (around.position[MARCH] < (coordinate)grid.output_size[MARCH])
            write_row(out, around.item(), is_whole_warp, results[row]);
}
