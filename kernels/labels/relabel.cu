// The passes of relabel_component over the image, and over its table.
#include "../common/block_scan.cuh"
#include "relabel.h"

enum { PACKETS = 4 };

// The block has PACKETS * BLOCK packets in each round. A thread loads all of its own at once, and
// gets 0 beyond the end.
template <class Input> struct packets {
    typedef typename Input::type T;
    static constexpr int WIDTH = 16 / sizeof(T), ROUND = PACKETS * BLOCK * WIDTH;
    T labels[PACKETS][WIDTH];

    static VXG_INLINE int64_t offset(int64_t first, int packet)
    {
        return first + (packet * BLOCK + threadIdx.x) * WIDTH;
    }

    VXG_INLINE packets(const Input &in, int64_t first, int64_t end)
    {
#pragma unroll
        for (int packet = 0; packet < PACKETS; packet++) {
            const int64_t at = offset(first, packet);
            if (at + WIDTH <= end) {
                in.template load<WIDTH>(at, labels[packet]);
                continue;
            }
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                labels[packet][i] = at + i < end ? in.load(at + i) : 0;
        }
    }
};

// Calls visit(first, packets) for each round of the block's CHUNK voxels.
template <class Input, class Visit>
VXG_INLINE void traverse(const Input &in, int64_t voxels, Visit visit)
{
    const int64_t start = (int64_t)blockIdx.x * CHUNK, end = min(start + CHUNK, voxels);
    for (int64_t first = start; first < end; first += packets<Input>::ROUND)
        visit(first, packets<Input>(in, first, end));
}

template <class Input>
__global__ void count_corners(const Input &in, int64_t voxels, int64_t row, int64_t slice,
                              int64_t *counts)
{
    int corners = 0, total;
    traverse(in, voxels, [&](int64_t first, const packets<Input> &own) {
#pragma unroll
        for (int packet = 0; packet < PACKETS; packet++)
#pragma unroll
            for (int i = 0; i < own.WIDTH; i++) {
                const auto label = own.labels[packet][i];
                const int64_t at = own.offset(first, packet) + i;
                const auto differs = [&](int64_t step) {
                    return at < step || in.load(at - step) != label;
                };
                corners += label != 0 &&
                           (i > 0 ? own.labels[packet][i - 1] != label : differs(1)) &&
                           differs(row) && differs(slice);
            }
    });
    sum_before(corners, &total);
    if (threadIdx.x == 0)
        counts[blockIdx.x] = total;
}

// `counts` are those of the kept labels and of all.
__global__ void clear_table(const label_table &table, int64_t *counts)
{
    if (vxg_thread() < table.slot_count)
        table.slots[vxg_thread()] = {};
    if (vxg_thread() < 2)
        counts[vxg_thread()] = 0;
}

// Takes the place for a label if it is free, and says whether it is that label's now.
VXG_INLINE bool claim(int64_t *place, int64_t label)
{
    int64_t held = *(volatile int64_t *)place;
    if (held == 0)
        held = atomicCAS((uint64_t *)place, 0ull, (uint64_t)label);
    return held == 0 || held == label;
}

__device__ __noinline__ void add_to_table(const label_table &table, int64_t label, unsigned count)
{
    int64_t slot = first_slot(&table, label);
    while (!claim(&table.slots[slot].label, label))
        slot = next_slot(&table, label, slot);
    atomicAdd(&table.slots[slot].number, (uint64_t)count);
}

// A thread counts while its label stays the same, and the block gathers those counts, so that a
// large object takes few additions to the table.
template <class Input>
__global__ void count_sizes(const Input &in, int64_t voxels, const label_table &table)
{
    constexpr int PLACE_BITS = 10, PLACES = 1 << PLACE_BITS;
    __shared__ int64_t labels[PLACES];
    __shared__ unsigned counts[PLACES];
    for (int place = threadIdx.x; place < PLACES; place += BLOCK)
        labels[place] = counts[place] = 0;
    __syncthreads();

    typename Input::type current = 0;
    unsigned count = 0;
    const auto hand_in = [&]() {
        const int place = scrambled((int64_t)current) >> (64 - PLACE_BITS);
        if (count > 0 && claim(&labels[place], (int64_t)current))
            atomicAdd(&counts[place], count);
        else if (count > 0)
            add_to_table(table, (int64_t)current, count);
        count = 0;
    };
    traverse(in, voxels, [&](int64_t, const packets<Input> &own) {
#pragma unroll
        for (int i = 0; i < PACKETS * own.WIDTH; i++) {
            const auto label = own.labels[i / own.WIDTH][i % own.WIDTH];
            if (label != 0 && label != current) {
                hand_in();
                current = label;
            }
            count += label != 0;
        }
    });
    hand_in();
    __syncthreads();
    for (int place = threadIdx.x; place < PLACES; place += BLOCK)
        if (labels[place] != 0)
            add_to_table(table, labels[place], counts[place]);
}

// In any order.
template <class Label>
__global__ void list_labels(const label_table &table, int64_t *counts, Label *labels)
{
    if (vxg_thread() >= table.slot_count || table.slots[vxg_thread()].label == 0)
        return;
    label_slot *slot = &table.slots[vxg_thread()];
    atomicAdd((uint64_t *)&counts[1], 1ull);
    if (is_kept(&table, slot))
        labels[atomicAdd((uint64_t *)&counts[0], 1ull)] = slot->label;
}

template <class Label, class Size>
__global__ void list_sizes(const label_table &table, int64_t *counts, Label *labels, Size *sizes)
{
    if (vxg_thread() < counts[0])
        sizes[vxg_thread()] = slot_of(&table, labels[vxg_thread()])->number;
}

template <class Label>
__global__ void renumber(const label_table &table, int64_t *counts, Label *labels, double *measured)
{
    if (vxg_thread() < counts[0])
        slot_of(&table, labels[vxg_thread()])->number = vxg_thread() + 1;
    if (vxg_thread() < 2)
        measured[vxg_thread()] = counts[vxg_thread()];
}

template <class Input, class Output>
__global__ void replace_labels(const Input &in, int64_t voxels, const label_table &table,
                               const Output &out)
{
    typedef typename Input::type T;
    constexpr int WIDTH = packets<Input>::WIDTH;
    T current = 0, replacement = 0;
    traverse(in, voxels, [&](int64_t first, const packets<Input> &own) {
#pragma unroll
        for (int packet = 0; packet < PACKETS; packet++) {
            const int64_t at = own.offset(first, packet);
            T results[WIDTH];
#pragma unroll
            for (int i = 0; i < WIDTH; i++) {
                const T label = own.labels[packet][i];
                if (label != 0 && label != current)
                    replacement = (T)slot_of(&table, (int64_t)(current = label))->number;
                results[i] = label != 0 ? replacement : 0;
            }
            if (at + WIDTH <= voxels) {
                out.template store<WIDTH>(at, results);
                continue;
            }
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                if (at + i < voxels)
                    out.store(at + i, results[i]);
        }
    });
}
