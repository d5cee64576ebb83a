/* Where an image of labels changes, as one stream of bits in memory order. */
#ifndef KERNELS_CHANGES_H
#define KERNELS_CHANGES_H

#include "../common/steps.h"
#include "run_graph.h"

typedef struct change_marks {
    samples labels;
    int64_t voxels;
    uint64_t background;
    uint64_t *changes; /* the voxels that differ from the one before, or lie beyond the last */
    uint64_t *filled;  /* those that are not background; may be NULL */
    bool adds;         /* to the changes that are marked already */
} change_marks;

/* Of the run that starts at a bit, and ends with its word at the latest. */
VXG_INLINE int length_from(uint64_t changes, int bit)
{
    const uint64_t later = changes >> bit >> 1;
    return later ? LOWEST_BIT(later) + 1 : WORD_BITS - bit;
}

#endif
