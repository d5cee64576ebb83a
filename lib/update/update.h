/* An update from its start to its end. */
#ifndef UPDATE_UPDATE_H
#define UPDATE_UPDATE_H

#include "plan/update.h"

/* During the information pass: brings the measurements of a visited filter up to date. */
vxg_status update_measure(update *current, vxg_filter *measurer);

#endif
