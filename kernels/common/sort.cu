// Each block takes a share of whole tiles. The caller defines the unsigned types `key` and `value`,
// and HAS_VALUES.
#include "block_scan.cuh"
#include "sort.h"

enum { WARPS = BLOCK / 32, EACH = SORT_TILE / BLOCK };

// The host does not know the count, so blocks beyond `blocks` may be left without work.
struct share {
    int64_t count, first, end;
    int blocks, copy;

    VXG_INLINE share(const sorting &all, int pass, int launched)
    {
        count = sorted_count(&all);
        const int64_t tiles = (count + SORT_TILE - 1) / SORT_TILE;
        const int64_t each = max(1ll, (tiles + launched - 1) / launched);
        blocks = (tiles + each - 1) / each;
        first = blockIdx.x * each * SORT_TILE;
        end = min(count, first + each * SORT_TILE);
        copy = pass ? all.copies[pass - 1] : IN_SOURCE;
    }

    // A count for each block, and then one for all.
    VXG_INLINE int64_t *places_of(const sorting &all, int digit) const
    {
        return all.places + digit * (blocks + 1);
    }
};

VXG_INLINE value value_at(const sorting &all, int copy, int64_t index)
{
    return all.values[copy] ? ((const value *)all.values[copy])[index] : (value)index;
}

__global__ void count_digits(const sorting &all, int pass)
{
    const share own(all, pass, gridDim.x);
    if (blockIdx.x >= max(own.blocks, 1))
        return;
    __shared__ unsigned counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int64_t first = own.first + threadIdx.x; first < own.end; first += SORT_TILE) {
        key keys[EACH];
#pragma unroll
        for (int i = 0; i < EACH; i++)
            keys[i] = ((const key *)all.keys[own.copy])[min(first + i * BLOCK, own.end - 1)];
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (first + i * BLOCK < own.end)
                atomicAdd(&counts[digit_of(&all.order, keys[i], pass)], 1u);
    }
    __syncthreads();
    // A lone block has none before it, and its counts are those of all: it needs no place_digits.
    int64_t *places = own.places_of(all, threadIdx.x);
    if (gridDim.x == 1)
        places[0] = 0;
    places[gridDim.x == 1 ? own.blocks : blockIdx.x] = counts[threadIdx.x];
}

// A block for each digit.
__global__ void place_digits(const sorting &all, int launched)
{
    const share own(all, 0, launched);
    int64_t *places = own.places_of(all, blockIdx.x);
    const int64_t total = accumulate(places, own.blocks);
    if (threadIdx.x == 0)
        places[own.blocks] = total;
}

// Counts the warp's digits, and gives how many like this lane's came before it.
VXG_INLINE int rank_in_warp(int *counts, int digit)
{
    const int lane = threadIdx.x % 32;
    unsigned alike = ~0u;
#pragma unroll
    for (int bit = 1; bit < DIGITS; bit *= 2)
        alike &= __ballot_sync(~0u, digit & bit) ^ (digit & bit ? 0 : ~0u);
    const int rank = counts[digit] + __popc(alike & ((1u << lane) - 1));
    __syncwarp();
    if (alike >> lane == 1)
        counts[digit] = rank + 1;
    __syncwarp();
    return rank;
}

// A tile is sorted in shared memory, so that each digit's keys leave it side by side. Thread d also
// keeps the books for digit d.
__global__ void move_digits(const sorting &all, int pass)
{
    const share own(all, pass, gridDim.x);
    if (blockIdx.x >= max(own.blocks, 1))
        return;
    const int64_t *places = own.places_of(all, threadIdx.x);
    const bool moves = !__syncthreads_or(places[own.blocks] == own.count);
    const int to = moves ? next_copy(own.copy) : own.copy;
    if (vxg_thread() == 0)
        all.copies[pass] = to;
    if (!moves)
        return;

    __shared__ key tile_keys[SORT_TILE];
    __shared__ value tile_values[SORT_TILE];
    __shared__ int counts[WARPS][DIGITS];
    __shared__ int64_t shifts[DIGITS];
    int64_t total, next = sum_before(places[own.blocks], &total) + places[blockIdx.x];
    const int warp = threadIdx.x / 32, start = warp * 32 * EACH + threadIdx.x % 32;
    for (int64_t first = own.first; first < own.end; first += SORT_TILE) {
        const int length = min(own.end - first, (int64_t)SORT_TILE);
        key keys[EACH];
        value values[EACH];
        int digits[EACH], ranks[EACH], in_tile = 0, unused;
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const int64_t index = first + min(start + 32 * i, length - 1);
            keys[i] = ((const key *)all.keys[own.copy])[index];
            values[i] = HAS_VALUES ? value_at(all, own.copy, index) : 0;
            counts[warp][32 * i + threadIdx.x % 32] = 0;
        }
        __syncwarp();
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            digits[i] = start + 32 * i < length ? digit_of(&all.order, keys[i], pass) : DIGITS - 1;
            ranks[i] = rank_in_warp(counts[warp], digits[i]);
        }
        __syncthreads();
        for (int other = 0; other < WARPS; other++)
            in_tile += counts[other][threadIdx.x];
        int place = sum_before(in_tile, &unused);
        shifts[threadIdx.x] = next - place;
        next += in_tile;
        for (int other = 0; other < WARPS; other++) {
            const int count = counts[other][threadIdx.x];
            counts[other][threadIdx.x] = place;
            place += count;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            place = counts[warp][digits[i]] + ranks[i];
            tile_keys[place] = keys[i];
            if (HAS_VALUES)
                tile_values[place] = values[i];
        }
        __syncthreads();
        for (int i = threadIdx.x; i < length; i += BLOCK) {
            const int64_t index = shifts[digit_of(&all.order, tile_keys[i], pass)] + i;
            ((key *)all.keys[to])[index] = tile_keys[i];
            if (HAS_VALUES)
                ((value *)all.values[to])[index] = tile_values[i];
        }
    }
}

__global__ void copy_to_result(const sorting &all, int passes)
{
    const share own(all, passes, gridDim.x);
    for (int64_t i = own.first + threadIdx.x; own.copy != IN_RESULT && i < own.end; i += BLOCK) {
        ((key *)all.keys[IN_RESULT])[i] = ((const key *)all.keys[own.copy])[i];
        if (HAS_VALUES)
            ((value *)all.values[IN_RESULT])[i] = value_at(all, own.copy, i);
    }
}
