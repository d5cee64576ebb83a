/* The files that an update writes stay temporary until all of it has succeeded. So a failure leaves
 * the earlier files, and a step that runs again still finds what it read before. */
#ifndef PIPELINE_FILES_H
#define PIPELINE_FILES_H

#include "pipeline/graph.h"

/* If `status` is VXG_OK, commits them together, or hands them to the caller's transaction.
 * Otherwise abandons them. Passes on the first failure. All members of a team call it. */
vxg_status files_end(vxg_pipeline *planner, vxg_status status);
/* Abandons what the filter is writing, and forgets what it wrote before. */
void files_forget(vxg_filter *filter);
/* Whether a file that it wrote is missing, or has been changed since. */
bool files_have_changed(const vxg_filter *filter);
/* Makes the filter's transaction, unless it has one. */
vxg_status files_need_transaction(vxg_filter *filter);

#endif
