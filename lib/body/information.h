/* What the passes of an update need to know of bodies. */
#ifndef BODY_INFORMATION_H
#define BODY_INFORMATION_H

#include "pipeline/graph.h"

/* Before and after the filter's own generate_output_information. The second sets its hooks. */
vxg_status body_begin_information(vxg_filter *filter);
vxg_status body_end_information(vxg_filter *filter);
/* Whether a new memory limit, or a team, calls for another way to run it. */
bool body_is_outdated(vxg_filter *filter);

#endif
