// Finds the key of each line's median bit by bit, from the top: a bit is 1 if too few of the
// remaining candidates have a 0 there. The rows of a block share the lines of its columns.
#include "../common/words.cuh"
#include "../rank/rank_keys.cuh"
#include "lines.h"

// A thread has LINES neighbouring lines, whose keys share a word.
constexpr int KEY_BITS = 8 * sizeof(key), STEPS = KEY_BITS < 32 ? KEY_BITS : 32,
              BITS = STEPS * LINES;
// Whole words of narrow keys stay as they are, since the order of a line's keys does not matter.
constexpr int LOADED_WORDS = KEY_BITS < 32 ? WIDTH * LINES * KEY_BITS / 32 : 0;
constexpr uint32_t KEY_ONES = ~0u / (uint32_t)(key)~0ull;

template <class Count> struct selection {
    Count (*counters)[LINES][32]; // for each bit
    int64_t line, start;
    Count ranks[LINES];
    key found[LINES] = {};

    VXG_INLINE selection(const lines &all, Count (*shared)[LINES][32]) : counters(shared)
    {
        line = min(vxg_thread() * LINES, all.inner * all.outer - LINES);
        start = line + line / all.inner * all.inner * (all.length - 1);
#pragma unroll
        for (int i = 0; i < LINES; i++) {
            ranks[i] = (Count)(all.length / 2);
            for (int bit = threadIdx.y; blockDim.y > 1 && bit < KEY_BITS; bit += blockDim.y)
                counters[bit][i][threadIdx.x] = 0;
        }
        __syncthreads();
    }

    // Takes this thread's counts of zeros, and replaces them by the lines' next bits.
    VXG_INLINE void vote(int bit, Count *zeros)
    {
        if (blockDim.y > 1) {
#pragma unroll
            for (int i = 0; i < LINES; i++)
                atomicAdd(&counters[bit][i][threadIdx.x], zeros[i]);
            __syncthreads();
        }
#pragma unroll
        for (int i = 0; i < LINES; i++) {
            const Count all = blockDim.y > 1 ? counters[bit][i][threadIdx.x] : zeros[i];
            zeros[i] = ranks[i] >= all;
            ranks[i] -= zeros[i] ? all : 0;
            found[i] = found[i] << 1 | zeros[i];
        }
    }

    template <class Output>
    VXG_INLINE void store(const Output &out, const rank_window &window) const
    {
#pragma unroll
        for (int i = 0; i < LINES; i++)
            if (threadIdx.y == 0 && vxg_thread() * LINES == line)
                out.store(line + i, value_of<typename Output::type>(found[i], window));
    }
};

// Before, word i holds keys i, i + BITS and so on. After, word b holds bit b of all 32.
VXG_INLINE void transpose(uint32_t *words)
{
#pragma unroll
    for (int half = BITS / 2; half > 0; half /= 2) {
        const uint32_t low = ~0u / ((1u << half) + 1);
#pragma unroll
        for (int i = 0; i < BITS; i++) {
            if (i & half)
                continue;
            const uint32_t a = words[i], b = words[i + half];
            words[i] = half == 16  ? __byte_perm(a, b, 0x5410)
                       : half == 8 ? __byte_perm(a, b, 0x6240)
                                   : (a & low) | (b << half & ~low);
            words[i + half] = half == 16  ? __byte_perm(a, b, 0x7632)
                              : half == 8 ? __byte_perm(a, b, 0x7351)
                                          : (a >> half & low) | (b & ~low);
        }
    }
}

// A thread holds 32 keys of a line as bit planes, so one instruction looks at all of them. It loads
// WIDTH of them at once if lines lie along memory, and the rows of the block take turns.
template <class Input, class Output>
__global__ void __launch_bounds__(1024)
    select_in_planes(const Input &in, const Output &out, lines all, const rank_window &window)
{
    __shared__ uint32_t counters[KEY_BITS][LINES][32];
    selection<uint32_t> own(all, counters);
    const int count =
        ((uint32_t)all.length / WIDTH - threadIdx.y + blockDim.y - 1) / blockDim.y * WIDTH;
    const int64_t first = own.start + WIDTH * threadIdx.y * all.inner,
                  step = WIDTH * blockDim.y * all.inner;
    uint32_t candidates[LINES];
#pragma unroll
    for (int line = 0; line < LINES; line++)
        candidates[line] = LOADED_WORDS && LINES == 1
                               ? (~0u >> (32 - count * STEPS / 32)) * KEY_ONES
                               : ~0u >> (32 - count);
#pragma unroll 1
    for (int shift = KEY_BITS - STEPS; shift >= 0; shift -= STEPS) {
        uint32_t words[BITS] = {};
        int64_t at = first;
        // Beyond its count, a thread repeats a load rather than branch.
#pragma unroll
        for (int i = 0; i < 32; i += WIDTH, at += i < count ? step : 0) {
            if constexpr (LOADED_WORDS > 0) {
                uint32_t *loaded = words + i / WIDTH * LOADED_WORDS;
                load_words<LOADED_WORDS>(in, at, loaded);
#pragma unroll
                for (int k = 0; k < LOADED_WORDS; k++)
                    loaded[k] ^= (key)window.flip * KEY_ONES;
                continue;
            }
            typename Input::type values[WIDTH * LINES];
            in.template load<WIDTH * LINES>(at, values);
#pragma unroll
            for (int k = 0; k < WIDTH * LINES; k++) {
                const int place = i + k / LINES;
                words[place % BITS] |= (uint32_t)(key_of(values[k], window) >> shift)
                                       << (place / BITS * BITS + k % LINES * STEPS);
            }
        }
        transpose(words);
#pragma unroll
        for (int bit = STEPS - 1; bit >= 0; bit--) {
            uint32_t votes[LINES];
#pragma unroll
            for (int line = 0; line < LINES; line++)
                votes[line] = __popc(candidates[line] & ~words[line * STEPS + bit]);
            own.vote(shift + bit, votes);
#pragma unroll
            for (int line = 0; line < LINES; line++)
                candidates[line] &= words[line * STEPS + bit] ^ (votes[line] - 1);
        }
    }
    own.store(out, window);
}

// For lines that are too long for a block's registers. LINES is 1.
template <class Input, class Output>
__global__ void __launch_bounds__(1024)
    select_by_reading(const Input &in, const Output &out, lines all, const rank_window &window)
{
    __shared__ uint64_t counters[KEY_BITS][LINES][32];
    selection<uint64_t> own(all, counters);
    for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
        uint64_t zeros = 0;
        for (int64_t i = threadIdx.y; i < all.length; i += blockDim.y)
            zeros += key_of(in.load(own.start + i * all.inner), window) >> bit ==
                     (key)(own.found[0] << 1);
        own.vote(bit, &zeros);
    }
    own.store(out, window);
}
