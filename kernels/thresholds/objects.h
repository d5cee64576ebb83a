/* Counts the labels that have enough voxels. A label's size is summed only until it has, so a huge
 * one costs few atomics. */
#include "../common/steps.h"

/* Many threads would queue at a single count. */
enum { SUBTOTALS = 256 };

typedef struct objects {
    const uint32_t *labels; /* from 1 on, without gaps */
    int64_t voxels, span;   /* in all, and for one item */
    uint64_t minimum_size;
    uint64_t *words; /* the subtotals, and then each label's size */
    double *count;
} objects;

VXG_INLINE void clear_sizes(const objects *self, int64_t word)
{
    self->words[word] = 0;
}

VXG_INLINE void sum_sizes(const objects *self, int64_t item)
{
    const int64_t end = least_of((item + 1) * self->span, self->voxels);
    uint64_t found = 0;
    for (int64_t voxel = item * self->span; voxel < end;) {
        const uint32_t label = self->labels[voxel];
        uint64_t length = 0, *size = self->words + SUBTOTALS + label;
        for (; voxel < end && self->labels[voxel] == label; voxel++)
            length++;
        if (label == 0 || atomic_read(size) >= self->minimum_size)
            continue;
        const uint64_t before = atomic_add(size, length);
        found += before < self->minimum_size && before + length >= self->minimum_size;
    }
    if (found)
        atomic_add(self->words + item % SUBTOTALS, found);
}

VXG_INLINE void report_count(const objects *self, int64_t item)
{
    uint64_t count = 0;
    for (int i = 0; i < SUBTOTALS; i++)
        count += self->words[i];
    self->count[item] = (double)count;
}

#define OBJECT_STEPS(STEP) STEP(clear_sizes) STEP(sum_sizes) STEP(report_count)
DEFINE_STEPS(objects, OBJECT_STEPS)
