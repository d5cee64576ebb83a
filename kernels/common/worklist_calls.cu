// What a rule of a worklist may call on the device. filters/worklist.h describes it.
#include "worklist.h"

#define VXG_UNROLLED _Pragma("unroll")

struct worklist_visit {
    uint64_t *entries, *count;
    worklist_totals totals;
};

VXG_INLINE void append_if(worklist_visit *visit, bool condition, uint64_t entry)
{
    if (condition)
        visit->entries[atomicAdd(visit->count, 1ull)] = entry;
}

// The bits of floats of one sign rise with their magnitude.
VXG_INLINE float lower_magnitude(float *value, float seen, float magnitude)
{
    if (magnitude < fabsf(seen))
        seen = __uint_as_float(
            atomicMin((unsigned *)value, __float_as_uint(copysignf(magnitude, seen))));
    return fabsf(seen);
}
