// What a rule of a worklist may call on the device. filters/worklist.h describes it.
#include "worklist.h"

#define VXG_UNROLLED _Pragma("unroll")

// A block collects its entries, since atomic additions to the list's one count take turns.
enum { BATCH_ENTRIES = 1024 };

struct worklist_batch {
    uint64_t entries[BATCH_ENTRIES], start;
    unsigned count;
};

struct worklist_visit {
    uint64_t *entries, *count;
    worklist_batch *batch;
    int64_t end;
    worklist_totals totals;
};

VXG_INLINE void prefetch(const float *, int64_t)
{
}

VXG_INLINE void append_if(worklist_visit *visit, bool condition, uint64_t entry)
{
    if (!condition)
        return;
    const unsigned place = atomicAdd(&visit->batch->count, 1u);
    if (place < BATCH_ENTRIES)
        visit->batch->entries[place] = entry;
    else
        visit->entries[atomicAdd(visit->count, 1ull)] = entry;
}

VXG_INLINE uint32_t lower_word(void *word, uint32_t seen, uint32_t limit)
{
    return limit < seen ? atomicMin((uint32_t *)word, limit) : seen;
}
