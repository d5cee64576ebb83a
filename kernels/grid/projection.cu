// Sums up each line. Several threads share one, and each loads WIDTH samples at once.
#include "block_reduction.h"
#include "lines.h"

// A deviation is summed from the line's first value, so that a large mean costs no digits. Sums of
// integers are exact, and are moved there at the end.
struct summary {
    static constexpr bool IS_EXACT = vxg_traits<total>::is_integer;
    total sum = OPERATION == BLOCK_MAXIMUM ? vxg_traits<total>::lowest : 0, squares = 0;

    VXG_INLINE void merge(total other, total other_squares)
    {
        sum = OPERATION != BLOCK_MAXIMUM ? sum + other : other > sum ? other : sum;
        squares += other_squares;
    }

    VXG_INLINE void add(total value, total first)
    {
        const total distance = IS_EXACT ? value : value - first;
        if constexpr (OPERATION == BLOCK_DEVIATION)
            merge(distance, distance * distance);
        else
            merge(value, 0);
    }

    VXG_INLINE auto result(double length, total first) const
    {
        if constexpr (OPERATION == BLOCK_DEVIATION) {
            const double moved = IS_EXACT ? sum - length * first : sum;
            const double spread =
                (IS_EXACT ? squares - first * (sum + moved) : squares) - moved * moved / length;
            return spread < 0 || length == 1 ? 0 : sqrt(spread / (length - 1));
        } else if constexpr (OPERATION == BLOCK_MEAN) {
            return sum * (1 / length);
        } else {
            return sum;
        }
    }
};

// A thread has WIDTH neighbouring lines, and the rows of a block take turns along them.
template <class Input, class Output>
__global__ void __launch_bounds__(1024 / (WIDTH > 1 ? 4 : 1))
    project_columns(const Input &in, const Output &out, lines all)
{
    __shared__ total sums[32][32], squares[OPERATION == BLOCK_DEVIATION ? 32 : 1][32];
    const int64_t count = all.inner * all.outer, line = min(vxg_thread() * WIDTH, count - WIDTH);
    const int64_t start = line + line / all.inner * all.inner * (all.length - 1);
    total firsts[WIDTH] = {};
    if constexpr (OPERATION == BLOCK_DEVIATION && !summary::IS_EXACT)
        in.template load<WIDTH>(start, firsts);
    summary own[WIDTH];
    int64_t at = start + threadIdx.y * all.inner;
    const int64_t step = blockDim.y * all.inner;
    for (int64_t left = (all.length - threadIdx.y + blockDim.y - 1) / blockDim.y; left > 0;) {
        const int now = (int)min(left, (int64_t)1 << 30);
#pragma unroll(WIDTH > 2 ? 4 : 8)
        for (int row = 0; row < now; row++, at += step) {
            total values[WIDTH];
            in.template load<WIDTH>(at, values);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                own[i].add(values[i], firsts[i]);
        }
        left -= now;
    }
    // Roots are slow, so there the rows share the results.
    constexpr bool IS_SHARED = OPERATION == BLOCK_DEVIATION;
    const auto is_own = [](int i) { return threadIdx.y == (IS_SHARED ? i & (blockDim.y - 1) : 0); };
#pragma unroll
    for (int i = 0; i < WIDTH && blockDim.y > 1; i++) {
        __syncthreads();
        sums[threadIdx.y][threadIdx.x] = own[i].sum;
        if constexpr (OPERATION == BLOCK_DEVIATION)
            squares[threadIdx.y][threadIdx.x] = own[i].squares;
        __syncthreads();
        if (!is_own(i))
            continue;
        own[i] = {sums[0][threadIdx.x], OPERATION == BLOCK_DEVIATION ? squares[0][threadIdx.x] : 0};
        for (int share = 1; share < blockDim.y; share++)
            own[i].merge(sums[share][threadIdx.x],
                         OPERATION == BLOCK_DEVIATION ? squares[share][threadIdx.x] : 0);
    }
    if (vxg_thread() * WIDTH >= count)
        return;
    if constexpr (OPERATION == BLOCK_DEVIATION && summary::IS_EXACT)
        in.template load<WIDTH>(start, firsts);
    decltype(own->result(0, 0)) results[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        if (is_own(i))
            results[i] = own[i].result((double)all.length, firsts[i]);
        if (IS_SHARED && is_own(i))
            out.store(line + i, results[i]);
    }
    if (!IS_SHARED && is_own(0))
        out.template store<WIDTH>(line, results);
}

// Lines lie in memory one after another, and 2^lane_bits threads take turns along each.
template <class Input, class Output>
__global__ void project_rows(const Input &in, const Output &out, lines all, int lane_bits)
{
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1);
    const int64_t line = vxg_thread() >> lane_bits, start = min(line, all.outer - 1) * all.length;
    const total first = OPERATION == BLOCK_DEVIATION ? in.load(start) : 0;
    summary own;
    int64_t at = start + lane * WIDTH;
    for (int64_t left = (all.length / WIDTH - lane + lanes - 1) >> lane_bits; left > 0;) {
        const int now = (int)min(left, (int64_t)1 << 30);
#pragma unroll(WIDTH > 2 ? 4 : 8)
        for (int turn = 0; turn < now; turn++, at += lanes * WIDTH) {
            total values[WIDTH];
            in.template load<WIDTH>(at, values);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                own.add(values[i], first);
        }
        left -= now;
    }
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        own.merge(__shfl_down_sync(~0u, own.sum, distance),
                  OPERATION == BLOCK_DEVIATION ? __shfl_down_sync(~0u, own.squares, distance) : 0);
    if (lane == 0 && line < all.outer)
        out.store(line, own.result((double)all.length, first));
}
