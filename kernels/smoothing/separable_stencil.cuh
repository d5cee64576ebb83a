// The part of separable_tile.cu that runs a stencil on the filtered slices. They lie in a ring in
// shared memory, from which a thread computes WIDTH by DEPTH results at a time.

constexpr int SLOTS = 2 * HALO_Z + 1, RING_LEFT = (OUTSET + 3) / 4 * 4;

// The neighbours of the voxel at `centre`.
template <class T> struct in_ring {
    typedef T type;
    const T *centre;
    const int *slices;

    template <int X, int Y, int Z, int, int> VXG_INLINE void load(T *values) const
    {
        const T *row = centre + slices[HALO_Z + Z] + Y * RING_PITCH;
        T packet[WIDTH];
        vxg_read<WIDTH, true>(row, packet);
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            values[i] = i + X >= 0 && i + X < WIDTH ? packet[i + X] : row[i + X];
    }
};

template <class Output, class Stencil> struct to_stencil {
    typedef typename Output::result_type T;
    const brick own;
    const Output &out;
    const Stencil &stencil;
    const separable_pass &pass;
    const tile_results &results;
    int slices[SLOTS]; // where the last ones lie in the ring
    int newest;        // the slot that is being filled

    // Positions count from the tile's first result.
    VXG_INLINE static T *ring(int x, int y)
    {
        VXG_DYNAMIC_SHARED(real, shared);
        return (T *)(shared + RING_START) + (y + HALO_Y) * RING_PITCH + x + RING_LEFT;
    }

    // The first and the last filtered voxel that exist, as indices of results.
    VXG_INLINE coordinate lowest(int axis) const
    {
        return -(coordinate)results.shift[axis];
    }

    VXG_INLINE coordinate highest(int axis) const
    {
        return lowest(axis) + (coordinate)pass.output_size[axis] - 1;
    }

    VXG_INLINE coordinate nearest(int axis, coordinate index) const
    {
        return vxg_clamp(index, lowest(axis), highest(axis));
    }

    // The size of the tile, within the results.
    VXG_INLINE int right() const
    {
        return (int)min(own.width - own.left, (coordinate)TILE_X);
    }

    VXG_INLINE int bottom() const
    {
        return (int)min(own.height - own.top, (coordinate)TILE_Y);
    }

    // Beyond the image, the first or the last slice stands in.
    VXG_INLINE void begin(coordinate z)
    {
        if (z <= highest(2) + 1)
            newest = newest == (SLOTS - 1) * RING_SLICE ? 0 : newest + RING_SLICE;
#pragma unroll
        for (int i = 0; i < SLOTS - 1; i++)
            slices[i] = z == lowest(2) ? newest : slices[i + 1];
        if (z <= highest(2))
            slices[SLOTS - 1] = newest;
    }

    // What is fused between the filter and the stencil may read other images, at `offset`.
    VXG_INLINE T value_at(int x, int y, coordinate z, real sum) const
    {
        const coordinate index[3] = {own.left + x, own.top + y, z};
        coordinate offset = own.volume;
#pragma unroll
        for (int axis = 2; axis >= 0; axis--)
            offset = offset * (coordinate)pass.output_size[axis] + nearest(axis, index[axis]) -
                     lowest(axis);
        return out.compute(offset, sum);
    }

    VXG_INLINE void take(int x, int y, coordinate z, const real sums[ROWS][COLUMNS]) const
    {
        x -= OUTSET, y -= HALO_Y;
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            T packet[COLUMNS];
#pragma unroll
            for (int k = 0; k < COLUMNS; k++)
                packet[k] = value_at(x + k, y + row, z, sums[row][k]);
            vxg_write<COLUMNS, true>(ring(x, y + row) + newest, packet);
        }
    }

    // The stencil must find the filtered edge beyond the image, and not the filter's value there.
    // A thread mends one voxel of a frame around the tile's part of the image.
    VXG_INLINE void repeat_edges() const
    {
        constexpr int WIDE = TILE_X + 2 * HALO_X, IN_ROWS = 2 * HALO_Y * WIDE;
        constexpr int COUNT = IN_ROWS + 2 * HALO_X * TILE_Y;
        if (own.left - HALO_X >= lowest(0) && own.left + right() - 1 + HALO_X <= highest(0) &&
            own.top - HALO_Y >= lowest(1) && own.top + bottom() - 1 + HALO_Y <= highest(1))
            return;
#pragma unroll
        for (int first = 0; first < COUNT; first += THREADS) {
            const int cell = first + threadIdx.x, side = (cell - IN_ROWS) / TILE_Y - HALO_X;
            const int end = cell / WIDE - HALO_Y;
            const int x = cell < IN_ROWS ? cell % WIDE - HALO_X : side < 0 ? side : right() + side;
            const int y = cell >= IN_ROWS ? (cell - IN_ROWS) % TILE_Y
                          : end < 0       ? end
                                          : bottom() + end;
            const int from_x = (int)(nearest(0, own.left + x) - own.left);
            const int from_y = (int)(nearest(1, own.top + y) - own.top);
            if (cell < COUNT && (cell < IN_ROWS || y < bottom()) && (from_x != x || from_y != y))
                ring(x, y)[newest] = ring(from_x, from_y)[newest];
        }
        __syncthreads();
    }

    // All neighbours are gathered before any result is stored, so that each is loaded once.
    VXG_INLINE void compute(int x, int y, coordinate z) const
    {
        const auto gather = [&](int row) {
            const int64_t *first = results.index;
            const int64_t index[4] = {first[0] + own.left + x, first[1] + own.top + y + row,
                                      first[2] + z, first[3] + own.volume};
            return stencil.template gather<WIDTH>(in_ring<T>{ring(x, y + row), slices}, index);
        };
        decltype(gather(0)) rows[DEPTH];
#pragma unroll
        for (int row = 0; row < DEPTH; row++)
            rows[row] = gather(row);
#pragma unroll
        for (int row = 0; row < DEPTH; row++)
            if (row == 0 || own.top + y + row < own.height)
                stencil.template finish<WIDTH>(own.offset(x, y + row, z), rows[row]);
    }

    VXG_INLINE void follow(coordinate z) const
    {
        constexpr int ACROSS = TILE_X / WIDTH, STEP = THREADS / ACROSS * DEPTH;
        repeat_edges();
        const int x = threadIdx.x % ACROSS * WIDTH, y = threadIdx.x / ACROSS * DEPTH;
        const bool has_results = z - HALO_Z >= own.front && own.left + x < own.width && y < STEP;
        const int rows = has_results ? bottom() - y : 0;
#pragma unroll
        for (int row = 0; row < TILE_Y; row += STEP)
            if (row < rows)
                compute(x, y + row, z - HALO_Z);
    }
};

template <class Input, class Output, class Stencil>
__global__ void separable_stencil(const Input &in, const Output &out, const Stencil &stencil,
                                  real operand, const separable_pass &pass, const tile_taps &taps,
                                  const tile_results &results)
{
    march(in, operand, pass, taps, results,
          to_stencil<Output, Stencil>{results, out, stencil, pass, results, {}, 0});
}
