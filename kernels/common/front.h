/* What the host and the kernel know of a front. Axes of one voxel are left out. */
#include "keys.h"

typedef struct front_grid {
    int64_t size[4], tiles[4];
    double spacing[4], parameters[8];
    uint64_t outside; /* as a sample of the rule's type */
    key_order order;
} front_grid;

enum { COUNTS = 4 };

/* The tiles of a round lie in lists[round % 2], and counts[round % COUNTS] says how many they are.
 */
typedef struct front_lists {
    uint64_t *lists[2], *counts;
    uint64_t *rounds; /* the last one for which each tile was listed */
    int shifts[5];    /* where each axis starts in the bits of a list's entry */
} front_lists;

/* How far a neighbour lies along an axis. Face neighbours come axis by axis, and full ones in the
 * order of memory. */
VXG_INLINE int neighbour_step(int neighbour, int neighbours, int dimension, int axis)
{
    if (neighbours == 2 * dimension)
        return neighbour / 2 == axis ? neighbour % 2 * 2 - 1 : 0;
    const int cell = neighbour + (neighbour >= neighbours / 2);
    return cell / (axis == 0 ? 1 : axis == 1 ? 3 : axis == 2 ? 9 : 27) % 3 - 1;
}
