// Linear filters of TAPS_X by TAPS_Y taps on a large 2-D image. A thread has WIDTH samples of a row
// and marches down, with the sums that are under way in its registers. It reads its neighbours'
// samples too, through the L1 cache, and so never waits for another thread.
#include "../common/store_runs.cuh"
#include "../common/window.h"
#include "finish.h"

// A thread's line starts at an aligned PACKET, which is SKEW samples before its first tap.
constexpr int LINE = (SKEW + WIDTH + (TAPS_X - 1) * COMPONENTS + PACKET - 1) / PACKET * PACKET;
// A convolution sums the parts of its rows separately, and then adds those sums in their order.
constexpr int PARTS = (TAPS_X + TAPS_IN_A_PART - 1) / TAPS_IN_A_PART;
typedef real running_sums[PARTS][TAPS_Y][WIDTH];
constexpr int PREFETCHED = 4; // how many rows ahead
constexpr int COLUMNS = (THREADS - 1) * WIDTH + LINE;

// Where the rows and columns of a block lie in the input. They are negative for zeros.
struct sources {
    int64_t rows[MOST_ROWS + TAPS_Y - 1];
    int columns[COLUMNS];
};

template <bool IS_AT_EDGE, class Input>
VXG_INLINE void load_line(const Input &in, int64_t row, const int *columns, int first, real *line)
{
    if (IS_AT_EDGE) {
#pragma unroll
        for (int i = SKEW; i < SKEW + WIDTH + (TAPS_X - 1) * COMPONENTS; i++)
            line[i] =
                PADS_WITH_ZERO && (row | columns[i]) < 0 ? 0 : (real)in.load(row + columns[i]);
    } else {
#pragma unroll
        for (int i = 0; i < LINE; i += PACKET)
            in.template load<PACKET>(row + first + i, line + i);
    }
}

// filter.add(line, sums) takes the samples under a row of taps. A sum at y belongs to the row of
// output for which this line meets the taps at y; it continues the former sum at y - 1.
template <class Input, class Output, class Filter>
VXG_INLINE void march_down(const Input &in, const Output &out, const Filter &filter, real operand,
                           const window &box, int rows_in_a_block)
{
    __shared__ sources from;
    const int width = (int)box.output_size[0] * COMPONENTS, height = (int)box.output_size[1];
    const int input_width = (int)box.input_size[0] * COMPONENTS;
    const unsigned across = (width + THREADS * WIDTH - 1) / (THREADS * WIDTH);
    const int left = blockIdx.x % across * THREADS * WIDTH, x = left + threadIdx.x * WIDTH;
    const int top = blockIdx.x / across * rows_in_a_block;
    const int steps = min(rows_in_a_block, height - top) + TAPS_Y - 1;
    const int first = (int)(box.start[0] - box.input_index[0]) * COMPONENTS + x - SKEW;

    bool is_outside = first < 0 || first + LINE > input_width;
#pragma unroll 1
    for (int i = threadIdx.x; i < steps; i += THREADS)
        from.rows[i] = window_source(&box, 1, top + i) * input_width;
    if (PADS_WITH_ZERO)
        is_outside |= box.start[1] + top < 0 || box.start[1] + top + steps > box.image_size[1];
    if (__syncthreads_or(is_outside)) {
#pragma unroll 1
        for (int i = threadIdx.x; i < COLUMNS - SKEW; i += THREADS)
            from.columns[SKEW + i] =
                (int)window_source(&box, 0, (left + i) / COMPONENTS) * COMPONENTS +
                (left + i) % COMPONENTS;
        __syncthreads();
    }
    if (x - (int)threadIdx.x % 32 * WIDTH >= width)
        return;

    const bool is_at_edge = __any_sync(~0u, is_outside);
    const int own = vxg_clamp(first + LINE / 2, 0, input_width - 1);
    running_sums sums = {};
    int64_t offset = (int64_t)(top - (TAPS_Y - 1)) * width + x;
    const auto prefetch = [&](int step) {
        if (step < steps && (!PADS_WITH_ZERO || from.rows[step] >= 0))
            in.prefetch(from.rows[step] + own);
    };
#pragma unroll 1
    for (int step = 1; step < PREFETCHED; step++)
        prefetch(step);
#pragma unroll 1
    for (int step = 0; step < steps; step++, offset += width) {
        prefetch(step + PREFETCHED);
        real line[LINE], results[WIDTH];
        if (is_at_edge) {
            load_line<true>(in, from.rows[step], from.columns + threadIdx.x * WIDTH, first, line);
            filter.add(line + SKEW, sums);
        } else {
            load_line<false>(in, from.rows[step], from.columns, first, line);
            filter.add(line + SKEW, sums);
        }
        if (step < TAPS_Y - 1)
            continue;
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            real sum = sums[0][TAPS_Y - 1][k];
#pragma unroll
            for (int part = 1; part < PARTS; part++)
                sum += sums[part][TAPS_Y - 1][k];
            results[k] = FINISHED(sum, FINISH, operand);
        }
        if constexpr (!IS_ALIGNED)
            store_runs<WIDTH>(out, offset, width - x, results);
        else if (x < width)
            out.template store<WIDTH>(offset, results);
    }
}

struct separable_taps {
    real along[2][MOST_TAPS];

    VXG_INLINE void add(const real *line, running_sums sums) const
    {
#pragma unroll
        for (int k = 0; k < WIDTH; k++) {
            real sum = along[0][0] * line[k];
#pragma unroll
            for (int x = 1; x < TAPS_X; x++)
                sum = fma(along[0][x], line[k + x * COMPONENTS], sum);
#pragma unroll
            for (int y = TAPS_Y - 1; y > 0; y--)
                sums[0][y][k] = fma(along[1][y], sum, sums[0][y - 1][k]);
            sums[0][0][k] = along[1][0] * sum;
        }
    }
};

template <class Input, class Output>
__global__ void separable_picture(const Input &in, const Output &out, real operand,
                                  const separable_taps &taps, const window &box,
                                  int rows_in_a_block)
{
    march_down(in, out, taps, operand, box, rows_in_a_block);
}

struct kernel_taps {
    real flipped[TAPS_Y * TAPS_X];

    VXG_INLINE void add(const real *line, running_sums sums) const
    {
#pragma unroll
        for (int i = 0; i < TAPS_X * WIDTH; i++) {
            const int x = i / WIDTH, k = i % WIDTH, starts = x % TAPS_IN_A_PART == 0;
            real(*const of_part)[WIDTH] = sums[x / TAPS_IN_A_PART];
            const real value = line[k + x * COMPONENTS];
#pragma unroll
            for (int y = TAPS_Y - 1; y > 0; y--)
                of_part[y][k] = fma(flipped[y * TAPS_X + x], value, of_part[y - starts][k]);
            of_part[0][k] = starts ? flipped[x] * value : fma(flipped[x], value, of_part[0][k]);
        }
    }
};

template <class Input, class Kernel, class Output>
__global__ void convolve_picture(const Input &in, const Kernel &kernel, const Output &out,
                                 const real *kernel_sum, const window &box, int rows_in_a_block)
{
    __shared__ __align__(16) kernel_taps taps;
    for (int i = threadIdx.x; i < TAPS_X * TAPS_Y; i += THREADS)
        taps.flipped[i] = (real)kernel.load(TAPS_X * TAPS_Y - 1 - i);
    march_down(in, out, taps, FINISH & DIVIDE ? *kernel_sum : 1, box, rows_in_a_block);
}
