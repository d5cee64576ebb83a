// A block counts the digits of one chunk for one group of wanted values. `key` has 32 or 64 bits.
#include "percentiles.h"

#include "chunks.cuh"

struct counter {
    digit of;
    uint32_t *counts;
    key starts[IN_A_GROUP];

    VXG_INLINE int bin_of(const uint32_t *wanted_starts, float value) const
    {
        return bin_of_single(&of, wanted_starts, single_key(value + (float)of.bias));
    }

    VXG_INLINE int bin_of(const uint64_t *wanted_starts, double value) const
    {
        return bin_of_double(&of, wanted_starts, ordered_bits(value + of.bias));
    }

    template <class T> VXG_INLINE void add(T sample)
    {
        const int bin = bin_of(starts, sample);
        if (bin >= 0 && sample == sample)
            atomicAdd(&counts[bin], 1u);
    }
};

template <class Input, class Sought, class Output>
__global__ void count_digits(const Input &in, chunks all, digit of, const Sought &sought,
                             const Output &out)
{
    __shared__ uint32_t counts[IN_A_GROUP << WIDEST_DIGIT];
    const int bins = bins_in_a_group(&of);
    for (int i = threadIdx.x; i < bins; i += blockDim.x)
        counts[i] = 0;
    counter own = {of, counts};
#pragma unroll
    for (int slot = 0; slot < IN_A_GROUP; slot++)
        own.starts[slot] = of.is_first
                               ? first_start(&of, slot)
                               : sought.load((blockIdx.y * IN_A_GROUP + slot) * WANTED_WORDS);
    __syncthreads();
    add_chunk(own, all, chunk_at(&all, blockIdx.x), in);
    __syncthreads();
    for (int i = threadIdx.x; i < bins; i += blockDim.x)
        out.store(((int64_t)blockIdx.x * gridDim.y + blockIdx.y) * bins + i, counts[i]);
}
