/* The files that an update writes stay temporary until all of it has succeeded. So a failure leaves
 * the earlier files, and a step that runs again still finds what it read before. */
#ifndef PLAN_FILES_H
#define PLAN_FILES_H

#include "plan/update.h"

/* If `status` is VXG_OK, commits them together, or hands them to the caller's transaction.
 * Otherwise abandons them. Passes on the first failure. All members of a team call it. */
vxg_status files_end(update *current, vxg_status status);
/* Whether a file that it wrote is missing, or has been changed since. */
bool files_have_changed(const vxg_filter *filter);
/* Makes the filter's transaction, unless it has one. */
vxg_status files_need_transaction(vxg_filter *filter);

#endif
