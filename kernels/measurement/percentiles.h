/* Radix selection: each pass counts the next digit of the keys that start as a wanted one does. */
#ifndef KERNELS_PERCENTILES_H
#define KERNELS_PERCENTILES_H

#include "../common/atomics.h"

/* The values on both sides of two percentiles are looked for together. */
enum { IN_A_GROUP = 4, WIDEST_DIGIT = 11 };

/* A wanted value: the digits of its key so far, and its rank among the keys that start so. */
typedef struct wanted {
    uint64_t key;
    int64_t rank, count; /* the count is of all values */
} wanted;

enum { WANTED_WORDS = sizeof(wanted) / sizeof(uint64_t) };

typedef struct digit {
    double bias;    /* makes a short integer the last bits of a float */
    uint64_t start; /* what all keys have before the first digit */
    int32_t shift, width, is_first, is_single;
} digit;

VXG_INLINE uint32_t single_key(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((0 - (bits >> 31)) | 1U << 31);
}

VXG_INLINE double value_of_key(const digit *of, uint64_t key)
{
    const uint32_t bits = key >> 31 ? (uint32_t)key ^ 1U << 31 : ~(uint32_t)key;
    float single = 0;
    memcpy(&single, &bits, sizeof single);
    return of->is_single ? single - of->bias : ordered_value(key);
}

/* Which of a group's bins counts a key, or -1. Wanted keys that start alike share the last's. */
#define DEFINE_BIN_OF_KEY(name, Key)                                                               \
    VXG_INLINE int32_t name(const digit *of, const Key starts[IN_A_GROUP], Key key)                \
    {                                                                                              \
        const Key digits = key >> of->shift, before = digits >> of->width;                         \
        const int32_t slot = before == starts[3]   ? 3                                             \
                             : before == starts[2] ? 2                                             \
                             : before == starts[1] ? 1                                             \
                                                   : 0;                                            \
        const int32_t bin = (slot << of->width) + (int32_t)(digits - (before << of->width));       \
        return slot > 0 || before == starts[0] ? bin : -1;                                         \
    }
DEFINE_BIN_OF_KEY(bin_of_single, uint32_t)
DEFINE_BIN_OF_KEY(bin_of_double, uint64_t)

/* In the first pass, all look for the same, so one slot of one group is counted. */
VXG_INLINE uint64_t first_start(const digit *of, int slot)
{
    return slot ? ~0ULL : of->start;
}

VXG_INLINE int32_t bins_in_a_group(const digit *of)
{
    return (of->is_first ? 1 : IN_A_GROUP) << of->width;
}

VXG_INLINE double position_of(double percent, int64_t count)
{
    return count > 0 ? (double)(count - 1) * (percent / 100) : 0;
}

/* Finds the next digit of wanted value `which`. */
VXG_INLINE wanted narrow(const digit *of, const wanted *all, const int64_t *counts, double percent,
                         int64_t which)
{
    const int32_t bins = 1 << of->width;
    wanted next = {of->start, 0, 0};
    if (of->is_first) {
        for (int32_t bin = 0; bin < bins; bin++)
            next.count += counts[bin];
        const double position = position_of(percent, next.count);
        next.rank = (int64_t)(which % 2 ? ceil(position) : floor(position));
    } else {
        next = all[which];
        int64_t sharer = which | (IN_A_GROUP - 1);
        while (all[sharer].key != next.key)
            sharer--;
        counts += sharer * bins;
    }
    int64_t sum = 0, below = 0, found = 0;
    for (int32_t bin = 0; bin < bins - 1; bin++) {
        sum += counts[bin];
        found += sum <= next.rank;
        below = sum <= next.rank ? sum : below;
    }
    next.key = next.key << of->width | (uint64_t)found;
    next.rank -= below;
    return next;
}

/* NumPy's arithmetic, where that is finite. */
VXG_INLINE double percentile_of(const digit *of, const wanted pair[2], double percent)
{
    const double low = value_of_key(of, pair[0].key), high = value_of_key(of, pair[1].key);
    const double position = position_of(percent, pair->count), share = position - floor(position);
    if (pair->count == 0 || low == high)
        return pair->count ? low : NAN;
    if (!isfinite(high - low))
        return low * (1 - share) + high * share;
    return share < 0.5 ? low + (high - low) * share : high - (high - low) * (1 - share);
}

/* What the steps between the passes work on. Without `counts`, the digits are all known. */
typedef struct selection {
    digit of;
    const double *percents;
    const wanted *all;
    const int64_t *counts;
    wanted *next;
    double *ends, *percent_column, *value_column;
    int64_t percent_count;
} selection;

/* An item is a wanted value, and at the end a percentile. */
VXG_INLINE void select_item(const selection *self, int64_t item)
{
    const int64_t last = self->percent_count - 1;
    if (self->counts) {
        const double percent = self->percents[item / 2 < last ? item / 2 : last];
        self->next[item] = narrow(&self->of, self->all, self->counts, percent, item);
        return;
    }
    const double value = percentile_of(&self->of, self->all + 2 * item, self->percents[item]);
    if (self->value_column)
        self->percent_column[item] = self->percents[item], self->value_column[item] = value;
    if (item == 0)
        self->ends[0] = value;
    if (item == last)
        self->ends[1] = value;
}

#endif
