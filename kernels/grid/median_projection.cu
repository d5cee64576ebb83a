// Finds the key of each line's median bit by bit, from the top: a bit is 1 if too few of the
// remaining candidates have a 0 there. The rows of a block share the lines of its columns.
#include "../rank/rank_keys.cuh"
#include "lines.h"

constexpr int KEY_BITS = 8 * sizeof(key), BITS = KEY_BITS < 32 ? KEY_BITS : 32;

struct selection {
    int64_t line, start;
    key found = 0;

    VXG_INLINE selection(const lines &all)
    {
        line = min(vxg_thread(), all.inner * all.outer - 1);
        start = line + line / all.inner * all.inner * (all.length - 1);
    }

    // Takes this thread's count of zeros, and gives the line's bit. Each bit has its own counters.
    template <class Count> VXG_INLINE bool vote(Count *counters, Count zeros, Count &rank)
    {
        if (blockDim.y > 1) {
            atomicAdd(counters + threadIdx.x, zeros);
            __syncthreads();
            zeros = counters[threadIdx.x];
        }
        const bool is_one = rank >= zeros;
        rank -= is_one ? zeros : 0;
        found = found << 1 | is_one;
        return is_one;
    }

    template <class Output>
    VXG_INLINE void store(const Output &out, const rank_window &window) const
    {
        if (threadIdx.y == 0 && vxg_thread() == line)
            out.store(line, value_of<typename Output::type>(found, window));
    }
};

template <class Count> VXG_INLINE void clear(Count (*counters)[32])
{
    for (int bit = threadIdx.y; threadIdx.x < 32 && bit < KEY_BITS; bit += blockDim.y)
        counters[bit][threadIdx.x] = 0;
    __syncthreads();
}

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

// A thread holds 32 keys as bit planes, so one instruction looks at all of them. WIDTH is 1 unless
// lines lie along memory.
template <class Input, class Output>
__global__ void __launch_bounds__(1024)
    select_in_planes(const Input &in, const Output &out, lines all, const rank_window &window)
{
    __shared__ uint32_t counters[KEY_BITS][32];
    clear(counters);
    selection own(all);
    const int count = min((int)all.length - 32 * (int)threadIdx.y, 32);
    const int64_t first = own.start + 32 * threadIdx.y * all.inner;
    uint32_t candidates = ~0u >> (32 - count), rank = (uint32_t)all.length / 2;
#pragma unroll 1
    for (int shift = KEY_BITS - BITS; shift >= 0; shift -= BITS) {
        uint32_t words[BITS] = {};
        typename Input::type values[32] = {};
        int64_t at = first;
#pragma unroll
        for (int i = 0; i < 32; i += WIDTH, at += WIDTH * all.inner)
            if (i < count)
                in.template load<WIDTH>(at, values + i);
#pragma unroll
        for (int i = 0; i < 32; i++)
            words[i % BITS] |= (uint32_t)(key_of(values[i], window) >> shift) << i / BITS * BITS;
        transpose(words);
#pragma unroll
        for (int bit = BITS - 1; bit >= 0; bit--) {
            const uint32_t zeros = candidates & ~words[bit];
            const bool is_one = own.vote(counters[shift + bit], (uint32_t)__popc(zeros), rank);
            candidates = is_one ? candidates ^ zeros : zeros;
        }
    }
    own.store(out, window);
}

// For lines that are too long for a block's registers.
template <class Input, class Output>
__global__ void __launch_bounds__(1024)
    select_by_reading(const Input &in, const Output &out, lines all, const rank_window &window)
{
    __shared__ uint64_t counters[KEY_BITS][32];
    clear(counters);
    selection own(all);
    uint64_t rank = all.length / 2;
    for (int bit = KEY_BITS - 1; bit >= 0; bit--) {
        uint64_t zeros = 0;
        for (int64_t i = threadIdx.y; i < all.length; i += blockDim.y)
            zeros +=
                key_of(in.load(own.start + i * all.inner), window) >> bit == (key)(own.found << 1);
        own.vote(counters[bit], zeros, rank);
    }
    own.store(out, window);
}
