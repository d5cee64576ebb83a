/* Parameters that follow measurements. An expression reads one straight from the device's memory,
 * and the host checks it later: before it next uses a result, or at the end of the update. */
#ifndef PASSES_FOLLOWING_H
#define PASSES_FOLLOWING_H

#include "plan/update.h"

/* Gives the parameter the result, whose work is done or queued. Waits only if it must. */
vxg_status following_take(update *current, vxg_filter *filter, int position, vxg_filter *measurer);
/* Outside an update nothing is measured. Between these two, a filter's information can still be
 * computed, unless its hook reads the value. */
vxg_status following_leave_open(vxg_filter *filter, int position);
void following_close(vxg_filter *filter);
/* Brings all of an update's to the host, and has their filters check them. */
vxg_status following_check(update *current);
/* At the end of an update, whatever its outcome. */
void following_end(update *current);

#endif
