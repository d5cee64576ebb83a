// A warp makes two words of bits in each of WORDS rounds, from loads that it has started before.
template <class Label>
VXG_INLINE void mark(const Label *labels, int64_t voxels, Label background, uint64_t *changes,
                     uint64_t *filled, bool adds)
{
    const int lane = threadIdx.x % 32;
    const int64_t word = vxg_thread() / 32 * WORDS, first = word * 64;
    if (first >= voxels)
        return;
    Label own[2 * WORDS], before[2 * WORDS];
#pragma unroll
    for (int i = 0; i < 2 * WORDS; i++) {
        const int64_t at = min(first + 32 * i + lane, voxels - 1);
        own[i] = __ldg(labels + at);
        before[i] = __ldg(labels + at - (at > 0));
    }
    uint64_t my_changes = 0, my_filled = 0;
#pragma unroll
    for (int i = 0; i < 2 * WORDS; i++) {
        const bool is_inside = first + 32 * i + lane < voxels;
        const uint64_t differ = __ballot_sync(~0u, !is_inside || own[i] != before[i]);
        const uint64_t count = __ballot_sync(~0u, is_inside && own[i] != background);
        my_changes |= lane == i / 2 ? differ << 32 * (i % 2) : 0;
        my_filled |= lane == i / 2 ? count << 32 * (i % 2) : 0;
    }
    if (lane >= WORDS || first + 64 * lane >= voxels)
        return;
    changes[word + lane] = my_changes | (adds ? changes[word + lane] : 0);
    if (filled)
        filled[word + lane] = my_filled;
}

#include "changes.h"

__global__ void mark_changes(const change_marks &self)
{
    const auto as = [&](auto zero) {
        typedef decltype(zero) Label;
        mark((const Label *)self.labels.memory, self.voxels, (Label)self.background, self.changes,
             self.filled, self.adds);
    };
    if (self.labels.size == 1)
        as(uint8_t());
    else if (self.labels.size == 2)
        as(uint16_t());
    else if (self.labels.size == 4)
        as(uint32_t());
    else
        as(uint64_t());
}
