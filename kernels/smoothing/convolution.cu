// Convolution with TAPS_X by TAPS_Y by TAPS_Z taps. A block marches along z with a tile of TILE_X
// by TILE_Y samples, and a thread takes 4 by ROWS of them. Each slice passes through shared memory
// once, while the next one is on its way, and adds to the sums of TAPS_Z slices in registers.
#include "../common/window.h"
#include "convolution.h"
#include "finish.h"

constexpr int LANES = TILE_X / 4, THREADS = LANES * TILE_Y / ROWS;
constexpr int LINE = (4 + (TAPS_X - 1) * COMPONENTS + 3) / 4 * 4;
constexpr int WIDE = TILE_X - 4 + LINE, TALL = TILE_Y + TAPS_Y - 1;
constexpr int FETCHES = (TALL * WIDE + THREADS - 1) / THREADS;
constexpr int TAPS = TAPS_X * TAPS_Y * TAPS_Z;

// This thread's share of a slice with its margins.
struct fetcher {
    coordinate offsets[FETCHES]; // negative for a zero
    real values[FETCHES];

    // Finds the source of each row and column once for the block, in `sources`.
    VXG_INLINE fetcher(const window &box, coordinate left, coordinate top, coordinate *sources)
    {
        for (int i = threadIdx.x; i < WIDE + TALL; i += THREADS) {
            const bool is_row = i >= WIDE;
            const coordinate step = is_row ? top + i - WIDE : (left + i) / COMPONENTS;
            const coordinate source = (coordinate)window_source(&box, is_row, step);
            sources[i] = is_row ? source * (coordinate)box.input_size[0] * COMPONENTS
                                : source * COMPONENTS + (left + i) % COMPONENTS;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < FETCHES; i++) {
            const int sample = min((int)threadIdx.x + i * THREADS, TALL * WIDE - 1);
            const coordinate x = sources[sample % WIDE], y = sources[WIDE + sample / WIDE];
            offsets[i] = x < 0 || y < 0 ? -1 : x + y;
        }
    }

    template <class Input> VXG_INLINE void fetch(const Input &in, coordinate slice)
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            values[i] =
                PADS_WITH_ZERO && (slice | offsets[i]) < 0 ? 0 : (real)in.load(slice + offsets[i]);
    }

    VXG_INLINE void put(real *tile) const
    {
#pragma unroll
        for (int i = 0; i < FETCHES; i++)
            tile[threadIdx.x + i * THREADS] = values[i];
    }
};

// sums[z] belongs to the slice of output for which this slice meets the taps at z.
VXG_INLINE void add_slice(const real *tile, const real *taps, real sums[TAPS_Z][ROWS][4])
{
    real lines[ROWS + TAPS_Y - 1][LINE];
#pragma unroll
    for (int y = 0; y < TAPS_Y; y++) {
#pragma unroll
        for (int row = y ? ROWS - 1 : 0; row < ROWS; row++)
            vxg_read<LINE, true>(tile + (y + row) * WIDE, lines[y + row]);
#pragma unroll
        for (int z = TAPS_Z - 1; z >= 0; z--) {
#pragma unroll
            for (int x = 0; x < TAPS_X; x++) {
                const real tap = taps[(y * TAPS_Z + TAPS_Z - 1 - z) * TAPS_X + x];
#pragma unroll
                for (int i = 0; i < ROWS * 4; i++) {
                    const int row = i / 4, k = i % 4;
                    const real value = lines[y + row][k + x * COMPONENTS];
                    sums[z][row][k] = x || y ? fma(tap, value, sums[z][row][k])
                                      : z    ? fma(tap, value, sums[z - 1][row][k])
                                             : tap * value;
                }
            }
        }
    }
}

template <class Output>
VXG_INLINE void store_row(const Output &out, const real *earlier, real divisor, coordinate offset,
                          coordinate room, const real *sums)
{
#pragma unroll
    for (int first = 0; first < 4; first += STORED_AT_ONCE) {
        if (first >= room)
            break;
        real results[STORED_AT_ONCE];
        if (CONTINUES)
            vxg_read<STORED_AT_ONCE, true>(earlier + offset + first, results);
#pragma unroll
        for (int k = 0; k < STORED_AT_ONCE; k++) {
            results[k] = CONTINUES ? results[k] + sums[first + k] : sums[first + k];
            results[k] = FINISHED(results[k], FINISH, divisor);
        }
        out.template store<STORED_AT_ONCE>(offset + first, results);
    }
}

// With CONTINUES, adds the `earlier` parts' sums. What FINISH divides by is the kernel's sum.
template <class Input, class Kernel, class Output>
__global__ void convolve(const Input &in, const Kernel &kernel, const Output &out,
                         const real *earlier, const real *kernel_sum, const window &box,
                         const kernel_part &part, coordinate slices_in_a_block)
{
    __shared__ __align__(16) real tiles[2][FETCHES * THREADS];
    __shared__ __align__(16) real taps[(TAPS + 3) / 4 * 4];
    __shared__ coordinate sources[WIDE + TALL];

    const coordinate width = (coordinate)box.output_size[0] * COMPONENTS;
    const coordinate height = (coordinate)box.output_size[1],
                     depth = (coordinate)box.output_size[2];
    const unsigned across = (width + TILE_X - 1) / TILE_X, down = (height + TILE_Y - 1) / TILE_Y;
    const unsigned deep = (depth + slices_in_a_block - 1) / slices_in_a_block;
    const coordinate left = (coordinate)(blockIdx.x % across) * TILE_X;
    const coordinate top = (coordinate)(blockIdx.x / across % down) * TILE_Y;
    const coordinate front = (coordinate)(blockIdx.x / across / down % deep) * slices_in_a_block;
    const coordinate steps = min(slices_in_a_block, depth - front) + TAPS_Z - 1;
    const coordinate volume = blockIdx.x / across / down / deep;
    const int own_x = threadIdx.x % LANES * 4, own_y = threadIdx.x / LANES * ROWS;

    for (int i = threadIdx.x; i < TAPS; i += THREADS)
        taps[i] = (real)kernel.load(
            tap_offset(&part, i % TAPS_X, i / TAPS_X / TAPS_Z, TAPS_Z - 1 - i / TAPS_X % TAPS_Z));
    const real divisor = FINISH & DIVIDE ? *kernel_sum : 1;
    const coordinate source_volume = (coordinate)window_source(&box, 3, volume);
    const auto slice_at = [&](coordinate step) -> coordinate {
        const coordinate z = (coordinate)window_source(&box, 2, front + step);
        if (PADS_WITH_ZERO && (source_volume | z) < 0)
            return -1;
        return (source_volume * (coordinate)box.input_size[2] + z) *
               (coordinate)(box.input_size[1] * box.input_size[0] * COMPONENTS);
    };
    fetcher next(box, left, top, sources);
    next.fetch(in, slice_at(0));
    real sums[TAPS_Z][ROWS][4] = {};

#pragma unroll 1
    for (coordinate step = 0; step < steps; step++) {
        next.put(tiles[step % 2]);
        __syncthreads();
        if (step + 1 < steps)
            next.fetch(in, slice_at(step + 1));
        add_slice(tiles[step % 2] + own_y * WIDE + own_x, taps, sums);
        const coordinate slice = volume * depth + front + step - (TAPS_Z - 1);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            if (step >= TAPS_Z - 1 && top + own_y + row < height)
                store_row(out, earlier, divisor,
                          (slice * height + top + own_y + row) * width + left + own_x,
                          width - left - own_x, sums[TAPS_Z - 1][row]);
    }
}
