/* Keeps the parts of a job from file to file from waiting for each other, even if it all fits. */
#ifndef STREAMING_OVERLAP_H
#define STREAMING_OVERLAP_H

#include "plan/update.h"

/* Before planning: reads the files while the device is still starting, and then waits for it. */
vxg_status overlap_device_start(update *current, double share);

/* For a plan that fits. If it is quicker in pieces, reads its files and gives the most slices that
 * a piece should have. Otherwise gives 0. Either way the plan is ready afterwards. */
vxg_status overlap_choose_pieces(update *current, double share, int64_t *thickest);

#endif
