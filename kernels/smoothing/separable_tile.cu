// A separable filter along x, y and z in one pass. A block marches along z with a tile of
// TILE_X by TILE_Y samples. Each slice is filtered along x and y through shared memory, while the
// next one is on its way into registers. The sums along z stay in registers.
#include "finish.h"
#include "separable_pass.h"

constexpr int LANES = TILE_X / 4, THREADS = LANES * TILE_Y / ROWS_IN_A_THREAD;
// Along y and z, a thread has a patch of as many columns as it can store at once.
constexpr int COLUMNS = STORED_AT_ONCE, ROWS = ROWS_IN_A_THREAD * 4 / COLUMNS;
constexpr int MARGIN = (RADIUS_X * COMPONENTS + 3) / 4 * 4;
constexpr int WIDE = TILE_X + 2 * MARGIN, TALL = TILE_Y + 2 * RADIUS_Y;
constexpr int PACKETS = TALL * WIDE / PACKET, FETCHES = (PACKETS + THREADS - 1) / THREADS;

struct tile_taps {
    real along[3][2 * WIDEST_RADIUS + 1];
};

// This thread's share of a slice with its margins.
struct fetcher {
    coordinate offsets[FETCHES];
    int beyond[FETCHES]; // -1 or 1 for a whole packet that lies left or right of the image
    real values[FETCHES][PACKET];

    VXG_INLINE fetcher(const separable_pass &pass, coordinate left, coordinate top)
    {
        const coordinate width = (coordinate)pass.input_size[0] * COMPONENTS;
#pragma unroll
        for (int i = 0; i < FETCHES; i++) {
            const int first = min((int)threadIdx.x + i * THREADS, PACKETS - 1) * PACKET;
            const coordinate y =
                vxg_clamp<coordinate>(top + first / WIDE, 0, pass.input_size[1] - 1);
            coordinate x = left + first % WIDE;
            beyond[i] = x < 0 ? -1 : x >= width;
            if (PACKET > 1)
                x = vxg_clamp<coordinate>(x, 0, width - PACKET);
            else if (beyond[i])
                x = (x < 0 ? 0 : width - COMPONENTS) + (x + MARGIN * COMPONENTS) % COMPONENTS;
            offsets[i] = y * width + x;
        }
    }

    VXG_INLINE static bool takes(int i)
    {
        return (i + 1) * THREADS <= PACKETS || (int)threadIdx.x + i * THREADS < PACKETS;
    }

    template <class Input> VXG_INLINE void fetch(const Input &in, int64_t slice)
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            if (takes(i))
                in.template load<PACKET>(slice + offsets[i], values[i]);
    }

    template <class Input> VXG_INLINE void prefetch(const Input &in, int64_t slice) const
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            in.prefetch(slice + offsets[i]);
    }

    VXG_INLINE void put(real *tile) const
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++) {
            real packet[PACKET];
#pragma unroll
            for (int k = 0; k < PACKET; k++)
                packet[k] = values[i][k];
#pragma unroll
            for (int k = 0; k < PACKET; k++)
                if (beyond[i])
                    packet[k] = beyond[i] < 0 ? values[i][0] : values[i][PACKET - 1];
            if (takes(i))
                vxg_write<PACKET, true>(tile + (threadIdx.x + i * THREADS) * PACKET, packet);
        }
    }
};

VXG_INLINE void filter_along_x(const real *tile, real *rows, const real *taps)
{
#pragma unroll
    for (int first = 0; first < TALL; first += THREADS / LANES) {
        const int y = first + threadIdx.x / LANES, x = threadIdx.x % LANES * 4;
        if (first + THREADS / LANES > TALL && y >= TALL)
            break;
        real line[4 + 2 * MARGIN], sums[4];
        vxg_read<4 + 2 * MARGIN, true>(tile + y * WIDE + x, line);
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const real *under = line + k + MARGIN - RADIUS_X * COMPONENTS;
            sums[k] = taps[0] * under[0];
#pragma unroll
            for (int tap = 1; tap <= 2 * RADIUS_X; tap++)
                sums[k] = fma(taps[tap], under[tap * COMPONENTS], sums[k]);
        }
        vxg_write<4, true>(rows + y * TILE_X + x, sums);
    }
}

VXG_INLINE void filter_along_y(const real *rows, const real *taps, real sums[ROWS][COLUMNS])
{
#pragma unroll
    for (int y = 0; y < ROWS + 2 * RADIUS_Y; y++) {
        real row[COLUMNS];
        vxg_read<COLUMNS, true>(rows + y * TILE_X, row);
#pragma unroll
        for (int own = 0; own < ROWS; own++) {
            const int tap = y - own;
#pragma unroll
            for (int k = 0; k < COLUMNS; k++)
                if (tap >= 0 && tap <= 2 * RADIUS_Y)
                    sums[own][k] = tap ? fma(taps[tap], row[k], sums[own][k]) : taps[0] * row[k];
        }
    }
}

// Adds a slice's value to the sums that are under way, and returns the one that it completes.
VXG_INLINE real advance_along_z(real value, real *partial, const real *taps)
{
    if (RADIUS_Z == 0)
        return value;
    const real complete = fma(taps[2 * RADIUS_Z], value, partial[2 * RADIUS_Z]);
#pragma unroll
    for (int tap = 2 * RADIUS_Z - 1; tap > 0; tap--)
        partial[tap + 1] = fma(taps[tap], value, partial[tap]);
    partial[RADIUS_Z > 0] = taps[0] * value;
    return complete;
}

template <class Output>
VXG_INLINE void store_row(const Output &out, int64_t offset, coordinate room, real operand,
                          real *values)
{
#pragma unroll
    for (int k = 0; k < COLUMNS; k++)
        values[k] = FINISHED(values[k], FINISH, operand);
    if (room > 0)
        out.template store<COLUMNS>(offset, values);
}

template <class Input, class Output>
__global__ void separable_tile(const Input &in, const Output &out, real operand,
                               const separable_pass &pass, const tile_taps &taps,
                               coordinate slices_in_a_block)
{
    __shared__ __align__(16) real tile[TALL * WIDE];
    __shared__ __align__(16) real rows[TALL * TILE_X];

    const coordinate width = (coordinate)pass.output_size[0] * COMPONENTS;
    const coordinate height = (coordinate)pass.output_size[1],
                     depth = (coordinate)pass.output_size[2];
    const unsigned across = (width + TILE_X - 1) / TILE_X, down = (height + TILE_Y - 1) / TILE_Y;
    const unsigned deep = (depth + slices_in_a_block - 1) / slices_in_a_block;
    const coordinate left = (coordinate)(blockIdx.x % across) * TILE_X;
    const coordinate top = (coordinate)(blockIdx.x / across % down) * TILE_Y;
    const coordinate front = (coordinate)(blockIdx.x / across / down % deep) * slices_in_a_block;
    const coordinate back = min(front + slices_in_a_block, depth);
    const int64_t volume = blockIdx.x / across / down / deep;
    const int own_x = threadIdx.x % (TILE_X / COLUMNS) * COLUMNS;
    const int own_y = threadIdx.x / (TILE_X / COLUMNS) * ROWS;

    const auto slice_at = [&](coordinate z) {
        const coordinate inside =
            vxg_clamp<coordinate>(z + (coordinate)pass.shift[2], 0, pass.input_size[2] - 1);
        return (volume * pass.input_size[2] + inside) *
               (pass.input_size[1] * pass.input_size[0] * COMPONENTS);
    };
    fetcher next(pass, left + (coordinate)pass.shift[0] * COMPONENTS - MARGIN,
                 top + (coordinate)pass.shift[1] - RADIUS_Y);
    next.fetch(in, slice_at(front - RADIUS_Z));
    real partial[ROWS][COLUMNS][2 * RADIUS_Z + 1] = {};
    int64_t offset = ((volume * depth + front) * height + top + own_y) * width + left + own_x;

#pragma unroll 1
    for (coordinate z = front - RADIUS_Z; z < back + RADIUS_Z; z++) {
        next.put(tile);
        __syncthreads();
        if (z + 1 < back + RADIUS_Z)
            next.fetch(in, slice_at(z + 1));
        if (PREFETCHED && z + PREFETCHED < back + RADIUS_Z)
            next.prefetch(in, slice_at(z + PREFETCHED));
        filter_along_x(tile, rows, taps.along[0]);
        __syncthreads();

        real sums[ROWS][COLUMNS];
        filter_along_y(rows + own_y * TILE_X + own_x, taps.along[1], sums);
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
#pragma unroll
            for (int k = 0; k < COLUMNS; k++)
                sums[row][k] = advance_along_z(sums[row][k], partial[row][k], taps.along[2]);
            if (z - RADIUS_Z >= front && top + own_y + row < height)
                store_row(out, offset + row * width, width - left - own_x, operand, sums[row]);
        }
        if (z - RADIUS_Z >= front)
            offset += (int64_t)height * width;
    }
}
