/* Any rank among those members of a window that lie in the image. The key of that rank is found a
 * bit at a time, from the top, by counting the keys below a guess. */
#ifndef FILTERS_BISECTION_H
#define FILTERS_BISECTION_H

#include "rank.h"

#include "kernels/rank/bisection.h"

typedef struct bisection {
    float rank;
    int64_t count;
    const int32_t *members; /* each one's place in the window, along all VXG_AXES */
    bool border_only;       /* leaves the outputs whose whole window lies in the image */
} bisection;

vxg_status rank_by_bisection(rank_work *work, const bisection *problem);

#endif
