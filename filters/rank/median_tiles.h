/* Medians of windows that are too large for a network. */
#ifndef FILTERS_MEDIAN_TILES_H
#define FILTERS_MEDIAN_TILES_H

#include "rank.h"

/* Whether the voxels of such a window, in an image of `size`, are few enough to be numbered. */
bool median_tiles_can_count(const int64_t *width, const int64_t *size);
vxg_status median_by_tiles(const rank_work *work);

#endif
