// The passes of relabel_component that go over its table. The host does not know how many labels
// there are, nor which passes of the sort they need, so the kernels find that out in the census.
#include "../common/block_scan.cuh"
#include "relabel.h"

VXG_INLINE int64_t thread_count()
{
    return (int64_t)gridDim.x * BLOCK;
}

__global__ void clear_table(const label_table &table)
{
    for (int64_t slot = vxg_thread(); slot < table.slot_count; slot += thread_count())
        table.slots[slot] = {};
    if (vxg_thread() == 0)
        *table.census = {};
}

VXG_INLINE int64_t length_for(const label_table &table, int pass)
{
    return pass == LISTING_PASS ? table.slot_count : table.census->kept;
}

// How many warps take part in a pass, in whole blocks. None do if it is not needed.
VXG_INLINE int64_t warps_for(const label_table &table, int pass)
{
    if (pass != LISTING_PASS && !is_needed(&table, pass))
        return 0;
    return sorting_blocks(length_for(table, pass)) * (BLOCK / 32);
}

// `places` has a row for each digit, with a count for each warp and then one for all.
VXG_INLINE int64_t *row_of(int64_t *places, int digit, int64_t warps)
{
    return places + digit * (warps + 1);
}

// Each warp goes through a stretch of the list twice. It first counts each digit, and when those
// counts have become places, it `moves` the entries there.
__global__ void distribute(const label_table &table, int pass, int64_t *places, bool moves)
{
    static_assert((int)DIGITS == BLOCK, "a thread for each digit");
    const int64_t warps = warps_for(table, pass), first_warp = blockIdx.x * (BLOCK / 32);
    if (first_warp >= warps)
        return;
    __shared__ int64_t next_places[BLOCK / 32][DIGITS];
    int64_t *row = row_of(places, threadIdx.x, warps), total;
    const int64_t start = sum_before(moves ? row[warps] : 0, &total);
    for (int warp = 0; warp < BLOCK / 32; warp++)
        next_places[warp][threadIdx.x] = moves ? start + row[first_warp + warp] : 0;
    __syncthreads();

    const bool lists = pass == LISTING_PASS;
    const int lane = threadIdx.x % 32, from = lists ? 1 : list_before(&table, pass);
    const int64_t length = length_for(table, pass);
    const int64_t stretch = (length + warps * 32 - 1) / (warps * 32) * 32;
    const int64_t first = vxg_thread() / 32 * stretch, end = min(first + stretch, length);
    int64_t *next = next_places[threadIdx.x / 32];
    for (int64_t entry = first + lane; entry - lane < end; entry += 32) {
        // The listing gives kept labels the digit 0 and the others 1.
        const int64_t slot = entry >= end ? -1 : lists ? entry : table.lists[from][entry];
        const label_slot own = slot < 0 ? label_slot{} : table.slots[slot];
        const int digit = own.label == 0 ? -1
                          : lists        ? !is_kept(&table, own)
                                         : digit_of(&table, own, pass);
        const unsigned alike = __match_any_sync(~0u, digit);
        const int64_t place = digit < 0 ? 0 : next[digit] + __popc(alike & ((1u << lane) - 1));
        __syncwarp();
        if (digit >= 0 && alike >> lane == 1)
            next[digit] = place + 1;
        __syncwarp();
        if (moves && lists && digit == 1)
            table.slots[slot].number = 0;
        else if (moves && digit >= 0)
            table.lists[!from][place] = slot;
    }
    __syncthreads();
    for (int warp = 0; !moves && warp < BLOCK / 32; warp++)
        row[first_warp + warp] = next_places[warp][threadIdx.x];
    if (moves && lists && vxg_thread() == 0) {
        table.census->kept = row[warps];
        table.census->all = total;
    }
}

// A block for each digit.
__global__ void accumulate_digits(const label_table &table, int pass, int64_t *places)
{
    const int64_t warps = warps_for(table, pass);
    if (warps == 0)
        return;
    int64_t *row = row_of(places, blockIdx.x, warps);
    const int64_t total = accumulate(row, warps);
    if (threadIdx.x == 0)
        row[warps] = total;
}

VXG_INLINE void add_bits(uint64_t *all, uint64_t own)
{
    for (int distance = 16; distance > 0; distance /= 2)
        own |= __shfl_xor_sync(~0u, own, distance);
    if (threadIdx.x % 32 == 0 && own)
        atomicOr(all, own);
}

__global__ void survey_list(const label_table &table)
{
    label_census own = {};
    const int64_t length = table.census->kept;
    for (int64_t entry = vxg_thread() + 1; entry < length; entry += thread_count())
        note_changes(&table, entry, &own);
    add_bits(&table.census->label_changes, own.label_changes);
    add_bits(&table.census->size_changes, own.size_changes);
    add_bits(&table.census->labels_descend, own.labels_descend);
}

__global__ void renumber_list(const label_table &table, double *measurements)
{
    const int64_t length = table.census->kept, *sorted = table.lists[list_before(&table, PASSES)];
    for (int64_t entry = vxg_thread(); entry < length; entry += thread_count())
        renumber(&table, sorted, entry);
    if (vxg_thread() == 0) {
        measurements[0] = (double)length;
        measurements[1] = (double)table.census->all;
    }
}
