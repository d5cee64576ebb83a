// Medians of large windows. A block sorts the span of a tile once. For 32 sorted voxels at a time,
// a mask for each x, y and z says which of them the windows there hold, so an output counts its own
// with one population count, until it reaches the middle.
#include "rank_keys.cuh"

#include "median_tile.h"

constexpr int THREADS = 256, WARPS = THREADS / 32, DIGITS = 256, WORDS = 16;
constexpr int OUTPUTS = TILE_X * TILE_Y * TILE_Z, TURNS = (OUTPUTS + THREADS - 1) / THREADS;
constexpr unsigned ALL_LANES = ~0u;
static_assert(THREADS == DIGITS, "a thread sums the counts of each digit");

// The sum of `value` over the threads before this one.
VXG_INLINE uint32_t sum_before(uint32_t value)
{
    __shared__ uint32_t totals[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    uint32_t sum = value;
    for (int step = 1; step < 32; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(ALL_LANES, sum, step);
        sum += lane >= step ? earlier : 0;
    }
    if (lane == 31)
        totals[warp] = sum;
    __syncthreads();
    for (int earlier = 0; earlier < warp; earlier++)
        sum += totals[earlier];
    return sum - value;
}

// A stable pass of a radix sort. Each warp takes a consecutive share of the positions.
VXG_INLINE void sort_by_byte(const key *keys, int byte, const uint32_t *from, uint32_t *to,
                             uint32_t count)
{
    __shared__ uint32_t places[WARPS][DIGITS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const uint32_t share = (count + THREADS - 1) / THREADS * 32;
    const uint32_t first = warp * share, end = min(first + share, count);
    const auto digit_at = [&](uint32_t position) {
        return (int)(keys[position] >> 8 * byte & 255);
    };

    for (int digit = lane; digit < DIGITS; digit += 32)
        places[warp][digit] = 0;
    __syncwarp();
#pragma unroll 4
    for (uint32_t i = first + lane; i < end; i += 32)
        atomicAdd(&places[warp][digit_at(from[i])], 1u);
    __syncthreads();

    uint32_t total = 0;
    for (int other = 0; other < WARPS; other++)
        total += places[other][threadIdx.x];
    uint32_t place = sum_before(total);
    for (int other = 0; other < WARPS; other++) {
        const uint32_t counted = places[other][threadIdx.x];
        places[other][threadIdx.x] = place;
        place += counted;
    }
    __syncthreads();

    for (uint32_t i = first + lane; i - lane < end; i += 32) {
        const uint32_t position = i < end ? from[i] : 0;
        const int digit = i < end ? digit_at(position) : DIGITS;
        const unsigned peers = __match_any_sync(ALL_LANES, digit);
        const int before = __popc(peers & ((1u << lane) - 1));
        if (i < end)
            to[places[warp][digit] + before] = position;
        __syncwarp();
        if (i < end && before == 0)
            places[warp][digit] += __popc(peers);
        __syncwarp();
    }
    __syncthreads();
}

struct word_masks {
    unsigned x[TILE_X], y[TILE_Y], z[TILE_Z];

    VXG_INLINE unsigned of_output(unsigned number) const
    {
        return x[number % TILE_X] & y[number / TILE_X % TILE_Y] &
               z[number / (TILE_X * TILE_Y) % TILE_Z];
    }
};

// Each lane of the warp brings the place of one voxel along an axis.
template <int SIZE> VXG_INLINE void vote(unsigned (&masks)[SIZE], uint32_t place, int64_t width)
{
#pragma unroll
    for (int output = 0; output < SIZE; output++)
        masks[output] = __ballot_sync(ALL_LANES, place - output < (uint32_t)width);
}

// Replaces each of the thread's `medians` with a position in the span.
VXG_INLINE void count_to_the_middle(const rank_window &window, const median_tile &tile,
                                    const uint32_t *order, uint32_t *medians)
{
    __shared__ word_masks masks[WORDS];
    int wanted[TURNS];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        wanted[turn] = (int)tile.middle;

    for (uint32_t first = 0, is_seeking = true; __syncthreads_or(is_seeking); first += 32 * WORDS) {
        for (uint32_t i = threadIdx.x; i < 32 * WORDS; i += THREADS) {
            // What stands in beyond the end is never reached.
            uint32_t position = order[min(first + i, (uint32_t)tile.voxels - 1)];
            vote(masks[i / 32].x, take_digit(position, tile.span[0]), window.width[0]);
            vote(masks[i / 32].y, take_digit(position, tile.span[1]), window.width[1]);
            vote(masks[i / 32].z, take_digit(position, tile.span[2]), window.width[2]);
        }
        __syncthreads();

        int held[TURNS] = {};
#pragma unroll 2
        for (int word = 0; word < WORDS; word++)
#pragma unroll
            for (int turn = 0; turn < TURNS; turn++)
                held[turn] += __popc(masks[word].of_output(threadIdx.x % THREADS + turn * THREADS));

        is_seeking = false;
#pragma unroll
        for (int turn = 0; turn < TURNS; turn++) {
            if (wanted[turn] >= 0 && wanted[turn] < held[turn]) {
                int word = 0, left = wanted[turn];
                unsigned mask;
                while (left >= __popc(mask = masks[word].of_output(threadIdx.x + turn * THREADS)))
                    left -= __popc(mask), word++;
                for (; left > 0; left--)
                    mask &= mask - 1;
                medians[turn] = order[first + 32 * word + __ffs(mask) - 1];
            }
            wanted[turn] -= held[turn];
            is_seeking |= wanted[turn] >= 0;
        }
    }
}

// Each block has room for the keys of a span, and for two lists of its positions.
template <class Input, class Output>
__global__ void median_tiles(const Input &in, const Output &out, const rank_window &window,
                             const median_tile &tile, key *all_keys, uint32_t *all_lists,
                             int64_t tasks)
{
    const uint32_t voxels = (uint32_t)tile.voxels;
    key *const keys = all_keys + blockIdx.x * tile.voxels;
    uint32_t *order = all_lists + 2 * tile.voxels * blockIdx.x, *spare = order + voxels;

    for (int64_t task = blockIdx.x; task < tasks; task += gridDim.x) {
        int64_t rest = task, first[4], start[4];
        const int64_t component = take_digit(rest, window.components);
#pragma unroll
        for (int axis = 0; axis < 4; axis++) {
            first[axis] = take_digit(rest, tile.count[axis]) * tile.size[axis];
            start[axis] = span_start(&window, &tile, axis, first[axis]);
        }

        for (uint32_t i = threadIdx.x; i < voxels; i += THREADS) {
            coordinate offset = 0, stride = (coordinate)window.components;
            uint32_t position = i;
#pragma unroll
            for (int axis = 0; axis < 4; stride *= (coordinate)window.input_size[axis++]) {
                const coordinate place = take_digit(position, tile.span[axis]);
                offset += stride * inside(window, axis, (coordinate)start[axis] + place);
            }
            keys[i] = key_of(in.load(offset + component), window);
            order[i] = i;
        }
        __syncthreads();
#pragma unroll 1
        for (int byte = 0; byte < (int)sizeof(key); byte++) {
            sort_by_byte(keys, byte, order, spare, voxels);
            uint32_t *const sorted = spare;
            spare = order, order = sorted;
        }

        uint32_t medians[TURNS];
        const bool is_weighted = IS_WEIGHTED < 0 ? tile.is_weighted : IS_WEIGHTED;
        if (!is_weighted)
            count_to_the_middle(window, tile, order, medians);
#pragma unroll(IS_WEIGHTED ? 1 : TURNS)
        for (int turn = 0; turn < TURNS; turn++) {
            const int number = threadIdx.x + turn * THREADS;
            const int64_t *size = window.output_size;
            const int64_t at[4] = {first[0] + number % TILE_X, first[1] + number / TILE_X % TILE_Y,
                                   first[2] + number / (TILE_X * TILE_Y), first[3]};
            if (number >= OUTPUTS || at[0] >= size[0] || at[1] >= size[1] || at[2] >= size[2])
                continue;
            const uint32_t median =
                is_weighted ? weighted_median(&window, &tile, start, at, order) : medians[turn];
            const int64_t voxel = ((at[3] * size[2] + at[2]) * size[1] + at[1]) * size[0] + at[0];
            out.store(voxel * window.components + component,
                      value_of<typename Output::type>(keys[median], window));
        }
        __syncthreads();
    }
}
