/* Finds cases that would get in each other's way. */
#ifndef TOOLS_EACH_CLASHES_H
#define TOOLS_EACH_CLASHES_H

#include "template.h"

/* Fails if a file would be written twice, or be written by one case and read by another. A case
 * may replace its own input, unless cases that are done are to be skipped. */
vxg_status refuse_clashes(const each_request *request, const path_templates *paths,
                          const string_list *cases);

#endif
