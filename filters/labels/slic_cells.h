/* Where the clusters of slic start. */
#ifndef FILTERS_LABELS_SLIC_CELLS_H
#define FILTERS_LABELS_SLIC_CELLS_H

#include "family.h"

/* Cells of one size, as many as fit and at least one, lie in the middle of a grid of up to three
 * axes. This gives the voxel nearest to each one's centre, as three indices, x fastest. */
void find_cell_centres(const vxg_info *grid, const int64_t cell[3], int64_t *centres);

#endif
