/* A filter's measurements and objects, as the program prints them. */
#ifndef TOOLS_RESULTS_H
#define TOOLS_RESULTS_H

#include <voxgraft/voxgraft.h>

/* One JSON object on a line of standard output, if the filter has any. */
vxg_status print_results(vxg_filter *filter);

#endif
