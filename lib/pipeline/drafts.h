/* The files that an update writes stay drafts until all of it has succeeded. So a failure leaves
 * the earlier files, and a step that runs again still finds what it read before. */
#ifndef PIPELINE_DRAFTS_H
#define PIPELINE_DRAFTS_H

#include "pipeline/graph.h"

/* Commits them if `status` is VXG_OK, and abandons them otherwise. Passes on the first failure. */
vxg_status drafts_end(vxg_pipeline *planner, vxg_status status);
void draft_close(vxg_filter *filter);

#endif
