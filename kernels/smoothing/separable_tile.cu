// A separable filter along x, y and z in one pass. A block marches along z with a tile of
// TILE_X by TILE_Y samples. Each slice is filtered along x and y through shared memory, while the
// next one is on its way into registers. The sums along z stay in registers.
//
// For a stencil that follows, the tile is filtered with a halo, into a ring of slices.
#include "finish.h"
#include "separable_pass.h"

// Along x, a thread takes RUN samples at a time. Along y and z, it has a patch of COLUMNS by ROWS.
// Patches are whole, so the outermost columns may lie beyond the halo, and hold anything.
constexpr int OUTSET = (HALO_X + COLUMNS - 1) / COLUMNS * COLUMNS;
constexpr int FILTERED_X = TILE_X + 2 * OUTSET, FILTERED_Y = TILE_Y + 2 * HALO_Y;
constexpr int LANES = FILTERED_X / COLUMNS, PATCHES = LANES * ((FILTERED_Y + ROWS - 1) / ROWS);
constexpr int MARGIN = (HALO_X + RADIUS_X * COMPONENTS + 3) / 4 * 4;
constexpr int TALL = FILTERED_Y + 2 * RADIUS_Y;
constexpr int PACKETS = TALL * INPUT_PITCH / PACKET, FETCHES = (PACKETS + THREADS - 1) / THREADS;

struct tile_taps {
    real along[3][2 * WIDEST_RADIUS + 1];
};

// Which results a block computes.
struct brick {
    coordinate width, height, depth; // of all results
    coordinate left, top, front, back, volume;

    VXG_INLINE brick(const tile_results &results)
        : width(results.size[0] * COMPONENTS), height(results.size[1]), depth(results.size[2])
    {
        const coordinate slices = (coordinate)results.slices_in_a_block;
        const unsigned across = (width + TILE_X - 1) / TILE_X;
        const unsigned down = (height + TILE_Y - 1) / TILE_Y, deep = (depth + slices - 1) / slices;
        left = (coordinate)(blockIdx.x % across) * TILE_X;
        top = (coordinate)(blockIdx.x / across % down) * TILE_Y;
        front = (coordinate)(blockIdx.x / across / down % deep) * slices;
        back = min(front + slices, depth);
        volume = blockIdx.x / across / down / deep;
    }

    VXG_INLINE coordinate offset(int x, int y, coordinate z) const
    {
        return ((volume * depth + z) * height + top + y) * width + left + x;
    }
};

// This thread's share of a slice with its margins.
template <class Input> struct fetcher {
    const Input &in;
    coordinate offsets[FETCHES];
    int beyond[FETCHES]; // -1 or 1 for a whole packet that lies left or right of the image
    bool is_at_a_side;
    decltype(in.template start_load<PACKET>(0)) fetched[FETCHES] = {};

    VXG_INLINE fetcher(const Input &in, const separable_pass &pass, coordinate left, coordinate top)
        : in(in)
    {
        const coordinate width = (coordinate)pass.input_size[0] * COMPONENTS;
        is_at_a_side = left < 0 || left + TILE_X + 2 * MARGIN > width;
#pragma unroll
        for (int i = 0; i < FETCHES; i++) {
            const int first = min((int)threadIdx.x + i * THREADS, PACKETS - 1) * PACKET;
            const coordinate y =
                vxg_clamp<coordinate>(top + first / INPUT_PITCH, 0, pass.input_size[1] - 1);
            coordinate x = left + min(first % INPUT_PITCH, TILE_X + 2 * MARGIN - PACKET);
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

    VXG_INLINE void fetch(coordinate slice)
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            if (takes(i))
                fetched[i] = in.template start_load<PACKET>(slice + offsets[i]);
    }

    VXG_INLINE void prefetch(coordinate slice) const
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            in.prefetch(slice + offsets[i]);
    }

    VXG_INLINE void put(real *tile) const
    {
        real values[FETCHES][PACKET];
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            in.template finish_load<PACKET>(fetched[i], values[i]);
        if (PACKET > 1 && is_at_a_side) {
#pragma unroll
            for (int i = 0; i < FETCHES; i++) {
                const real edge = beyond[i] < 0 ? values[i][0] : values[i][PACKET - 1];
#pragma unroll
                for (int k = 0; k < PACKET; k++)
                    values[i][k] = beyond[i] ? edge : values[i][k];
            }
        }
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            if (takes(i))
                vxg_write<PACKET, true>(tile + (threadIdx.x + i * THREADS) * PACKET, values[i]);
    }
};

// Neighbouring threads take neighbouring rows, which the pitches put into different banks.
VXG_INLINE void filter_along_x(const real *tile, real *rows, const real *taps)
{
    constexpr int RUNS = (FILTERED_X + RUN - 1) / RUN * TALL;
    constexpr int START = MARGIN - OUTSET - RADIUS_X * COMPONENTS, SKIPPED = START & 3;
    constexpr int LINE = (SKIPPED + RUN + 2 * RADIUS_X * COMPONENTS + 3) / 4 * 4;
#pragma unroll
    for (int first = 0; first < RUNS; first += THREADS) {
        const unsigned run = first + threadIdx.x, y = run % TALL, x = run / TALL * RUN;
        if (first + THREADS > RUNS && run >= RUNS)
            break;
        real line[LINE], sums[RUN];
        vxg_read<LINE, true>(tile + y * INPUT_PITCH + x + START - SKIPPED, line);
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            const real *under = line + SKIPPED + k;
            sums[k] = taps[0] * under[0];
#pragma unroll
            for (int tap = 1; tap <= 2 * RADIUS_X; tap++)
                sums[k] = fma(taps[tap], under[tap * COMPONENTS], sums[k]);
        }
        vxg_write<RUN, true>(rows + y * ROWS_PITCH + x, sums);
    }
}

VXG_INLINE void filter_along_y(const real *rows, const real *taps, real sums[ROWS][COLUMNS])
{
#pragma unroll
    for (int y = 0; y < ROWS + 2 * RADIUS_Y; y++) {
        real row[COLUMNS];
        vxg_read<COLUMNS, true>(rows + y * ROWS_PITCH, row);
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

// Gives each filtered slice to sink.take, patch by patch, and after a barrier calls sink.follow.
template <class Input, class Sink>
VXG_INLINE void march(const Input &in, real operand, const separable_pass &pass,
                      const tile_taps &taps, const tile_results &results, Sink sink)
{
    VXG_DYNAMIC_SHARED(real, shared);
    real *const tile = shared + INPUT_START, *const rows = shared + ROWS_START;
    const brick &own = sink.own;
    const auto shift = [&](int axis) {
        return (coordinate)(pass.shift[axis] + results.shift[axis]);
    };
    fetcher<Input> next(in, pass, own.left + shift(0) * COMPONENTS - MARGIN,
                        own.top + shift(1) - HALO_Y - RADIUS_Y);
    const coordinate last = (coordinate)pass.input_size[2] - 1;
    const coordinate area = (coordinate)(pass.input_size[1] * pass.input_size[0] * COMPONENTS);
    const coordinate first = own.front + shift(2) - HALO_Z - RADIUS_Z;
    const coordinate end = own.back + shift(2) + HALO_Z + RADIUS_Z;
    coordinate slice = (own.volume * (last + 1) + max(first, (coordinate)0)) * area;
    next.fetch(slice);
    next.put(tile);
    __syncthreads();
    const int x = threadIdx.x % LANES * COLUMNS, y = threadIdx.x / LANES * ROWS;
    real partial[ROWS][COLUMNS][2 * RADIUS_Z + 1] = {};

    const auto fetch_after = [&](coordinate z) {
        slice += z >= 0 && z < last ? area : 0;
        if (z + 1 < end)
            next.fetch(slice);
        if (PREFETCHED && z >= 0 && z + PREFETCHED < min(end, last + 1))
            next.prefetch(slice + (PREFETCHED - 1) * area);
    };
    if (FETCHES_EARLY)
        fetch_after(first);

#pragma unroll 1
    for (coordinate z = first; z < end; z++) {
        if (!FETCHES_EARLY)
            fetch_after(z);
        filter_along_x(tile, rows, taps.along[0]);
        __syncthreads();

        const coordinate filtered = z - shift(2) - RADIUS_Z;
        sink.begin(filtered);
        if (PATCHES == THREADS || threadIdx.x < PATCHES) {
            real sums[ROWS][COLUMNS];
            filter_along_y(rows + y * ROWS_PITCH + x, taps.along[1], sums);
#pragma unroll
            for (int row = 0; row < ROWS; row++) {
#pragma unroll
                for (int k = 0; k < COLUMNS; k++) {
                    const real sum = advance_along_z(sums[row][k], partial[row][k], taps.along[2]);
                    sums[row][k] = FINISHED(sum, FINISH, operand);
                }
            }
            sink.take(x, y, filtered, sums);
        }
        next.put(tile);
        if (FETCHES_EARLY)
            fetch_after(z + 1);
        __syncthreads();
        sink.follow(filtered);
    }
}

template <class Output> struct to_memory {
    const brick own;
    const Output &out;

    VXG_INLINE void take(int x, int y, coordinate z, const real values[ROWS][COLUMNS]) const
    {
        const coordinate rows = own.left + x < own.width ? own.height - own.top - y : 0;
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            if (z >= own.front && row < rows)
                out.template store<COLUMNS>(own.offset(x, y + row, z), values[row]);
    }

    VXG_INLINE void begin(coordinate) const
    {
    }

    VXG_INLINE void follow(coordinate) const
    {
    }
};

template <class Input, class Output>
__global__ void separable_tile(const Input &in, const Output &out, real operand,
                               const separable_pass &pass, const tile_taps &taps,
                               const tile_results &results)
{
    march(in, operand, pass, taps, results, to_memory<Output>{results, out});
}

#if RING_SLICE
#include "separable_stencil.cuh"
#endif
