// Runs a stencil's program. A thread computes WIDTH voxels along x in each of DEPTH rows along the
// axis MARCH. It first gathers every neighbour of each, written as a load of its own: with no
// branch between them, the compiler keeps one load of each packet, and all of them are in flight at
// once.
#include "../common/warp_store.cuh"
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
    VXG_INLINE void load(typename Input::type *values) const
    {
        coordinate row = DIMENSION > 3 ? in_input(3, T) * (coordinate)grid.input_size[2] : 0;
        row = DIMENSION > 2 ? (row + in_input(2, Z)) * (coordinate)grid.input_size[1] : 0;
        row = DIMENSION > 1 ? (row + in_input(1, Y)) * (coordinate)grid.input_size[0] : 0;
        typename Input::type packet[WIDTH * COMPONENTS];
        if constexpr (WIDTH > 1 && X > -WIDTH && X < WIDTH)
            in.template load<WIDTH * COMPONENTS>(
                (row + position[0] + (coordinate)grid.shift[0]) * COMPONENTS, packet);
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            values[i] = WIDTH > 1 && i + X >= 0 && i + X < WIDTH
                            ? packet[(i + X) * COMPONENTS + COMPONENT]
                            : in.load((row + in_input(0, i + X)) * COMPONENTS + COMPONENT);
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

    constexpr int GIVEN = decltype(out.program)::given_count;
    vxg_gathered<typename Input::type, WIDTH, GIVEN, coordinate> rows[DEPTH];
#pragma unroll
    for (int row = 0; row < DEPTH; row++, around.position[MARCH]++) {
        out.program.gather(around, rows[row].values);
#pragma unroll
        for (int axis = 0; axis < 4; axis++)
            rows[row].first[axis] = (coordinate)grid.index[axis] + around.position[axis];
    }

    around.position[MARCH] -= DEPTH;
    const coordinate end_of_warp = around.position[0] + (32 - (int)threadIdx.x % 32) * WIDTH;
    const bool is_whole_warp = end_of_warp <= (coordinate)grid.output_size[0];
#pragma unroll
    for (int row = 0; row < DEPTH; row++, around.position[MARCH]++) {
        typename Output::result_type results[WIDTH * Output::result_components];
        out.program.template compute<WIDTH>(around.item(), rows[row], results);
        if (around.position[MARCH] < (coordinate)grid.output_size[MARCH])
            write_items<WIDTH>(out, around.item(), is_whole_warp, results);
    }
}
