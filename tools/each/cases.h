/* The cases that are to be run. */
#ifndef TOOLS_EACH_CASES_H
#define TOOLS_EACH_CASES_H

#include "template.h"

/* The first rank looks for them, refuses clashes and leaves out what is done. All ranks get its
 * list. */
vxg_status cases_find(const each_request *request, const path_templates *paths, string_list *cases,
                      int *skipped);

#endif
