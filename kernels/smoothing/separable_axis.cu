// One axis of a separable filter, for any radius. A block takes a chunk of 32 lines into shared
// memory, for BAND taps at a time, and a thread slides a window along RUN samples of one line.
// With TRANSPOSES the lines lie along memory, so a warp loads and stores along a line.
#include "finish.h"

// The image is `outer` blocks of rows of `inner` samples. A line has one sample of each row.
struct axis_pass {
    int64_t inner, outer, input_length, output_length, shift, radius;
};

constexpr int STRETCH = WARPS * RUN, BAND = 96, PITCH = 32 + TRANSPOSES;

// The line and the position of the i-th sample that this thread moves to or from memory.
VXG_INLINE int moved_line(int i)
{
    return TRANSPOSES ? i % (32 / WARPS) * WARPS + threadIdx.y : threadIdx.x;
}

VXG_INLINE int moved_position(int i)
{
    return TRANSPOSES ? i / (32 / WARPS) * 32 + threadIdx.x : i * WARPS + threadIdx.y;
}

// Adds up to RUN taps, after which the window has turned full circle.
VXG_INLINE void add_taps(const real *line, const real *taps, int count, real *window, real *sums)
{
#pragma unroll
    for (int tap = 0; tap < RUN; tap++) {
        if (tap == count)
            break;
        window[(tap + RUN - 1) % RUN] = line[(tap + RUN - 1) * PITCH];
#pragma unroll
        for (int i = 0; i < RUN; i++)
            sums[i] = fma(taps[tap], window[(tap + i) % RUN], sums[i]);
    }
}

VXG_INLINE void add_band(const real *line, const real *taps, int count, real *sums)
{
    real window[RUN];
#pragma unroll
    for (int i = 0; i < RUN - 1; i++)
        window[i] = line[i * PITCH];
    int tap = 0;
#pragma unroll 1
    for (; tap + RUN <= count; tap += RUN)
        add_taps(line + tap * PITCH, taps + tap, RUN, window, sums);
    add_taps(line + tap * PITCH, taps + tap, count - tap, window, sums);
}

template <class Input, class Output>
__global__ void separable_axis(const Input &in, const Output &out, real operand, const real *taps,
                               const axis_pass &pass)
{
    __shared__ real tile[STRETCH + BAND][PITCH];
    __shared__ __align__(16) real band[BAND];
    const coordinate inner = (coordinate)pass.inner, lines = inner * (coordinate)pass.outer;
    const coordinate length = (coordinate)pass.output_length;
    const coordinate last = (coordinate)pass.input_length - 1;
    const unsigned chunks = (length + STRETCH - 1) / STRETCH;
    const coordinate first_line = (coordinate)(blockIdx.x / chunks) * 32;
    const coordinate first = (coordinate)(blockIdx.x % chunks) * STRETCH;
    const int results = (int)min(length - first, (coordinate)STRETCH), own = threadIdx.y * RUN;
    const int thread = threadIdx.y * 32 + threadIdx.x, tap_count = 2 * (int)pass.radius + 1;

    constexpr int LINES = TRANSPOSES ? 32 / WARPS : 1;
    coordinate inputs[LINES], outputs[LINES];
#pragma unroll
    for (int i = 0; i < LINES; i++) {
        const coordinate line = min(first_line + moved_line(i), lines - 1);
        const coordinate block = line / inner, sample = line - block * inner;
        inputs[i] = block * (last + 1) * inner + sample;
        outputs[i] = (block * length + first) * inner + sample;
    }

    real sums[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++)
        sums[i] = -(real)0; // adding a product to this gives that product
    for (int done = 0; done < tap_count; done += BAND) {
        const int count = min(tap_count - done, BAND);
        const coordinate start = first + (coordinate)(pass.shift - pass.radius) + done;
        real moved[(STRETCH + BAND) / WARPS];
#pragma unroll
        for (int i = 0; i < (STRETCH + BAND) / WARPS; i++) {
            const coordinate row = max(min(start + moved_position(i), last), (coordinate)0);
            const bool is_needed = moved_position(i) < results + count - 1;
            moved[i] = is_needed ? (real)in.load(inputs[i % LINES] + row * inner) : 0;
        }
        if (thread < count)
            band[thread] = taps[done + thread];
#pragma unroll
        for (int i = 0; i < (STRETCH + BAND) / WARPS; i++)
            tile[moved_position(i)][moved_line(i)] = moved[i];
        __syncthreads();
        if (own < results)
            add_band(&tile[own][threadIdx.x], band, count, sums);
        if (TRANSPOSES || done + BAND < tap_count)
            __syncthreads();
    }

    if (TRANSPOSES) {
#pragma unroll
        for (int i = 0; i < RUN; i++)
            tile[own + i][threadIdx.x] = sums[i];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const int position = TRANSPOSES ? moved_position(i) : own + i;
        const real sum = TRANSPOSES ? tile[position][moved_line(i)] : sums[i];
        if (position < results && first_line + moved_line(i) < lines)
            out.store(outputs[i % LINES] + position * inner, FINISHED(sum, FINISH, operand));
    }
}
