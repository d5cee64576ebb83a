/* Medians on the device, of windows between those of a network and those of sorted tiles. */
#ifndef FILTERS_MEDIAN_PLANES_H
#define FILTERS_MEDIAN_PLANES_H

#include "rank.h"

bool median_planes_suit(const rank_work *work);
vxg_status median_by_planes(const rank_work *work);

#endif
