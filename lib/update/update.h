/* An update from its start to its end. */
#ifndef UPDATE_UPDATE_H
#define UPDATE_UPDATE_H

#include "plan/update.h"

/* During the information pass: brings the measurements of a visited filter up to date. */
vxg_status update_measure(update *current, vxg_filter *measurer);
/* Plans a region of the target without running it, and widens `needs` by what that would read of
 * each source. Nothing in the pipeline may measure. */
vxg_status update_find_needs(vxg_filter *target, const vxg_region *region, int count,
                             vxg_filter *const *sources, vxg_region *needs);

#endif
