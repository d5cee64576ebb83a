/* The first pass of an update: types and grids flow downstream, and so do versions. */
#ifndef UPDATE_INFORMATION_H
#define UPDATE_INFORMATION_H

#include "plan/update.h"

/* Visits a filter and all that it depends on, and adds them to the plan. Where a
 * parameter follows a measurement, that is computed on the way. With a null update, it only looks
 * at an inner pipeline that is still being built. */
vxg_status inform_upstream(update *current, vxg_filter *filter);

/* Before that: lets go of results that are plainly out of date, so that what is measured on the way
 * finds their memory idle, as it did in the first update. */
void drop_outdated_upstream(uint64_t pass, vxg_filter *filter);

#endif
