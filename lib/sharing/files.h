/* A file that a team writes. The first member owns its draft, and every member's filter joins that
 * as a guest, so a member can start its share again without the others. */
#ifndef SHARING_FILES_H
#define SHARING_FILES_H

#include "pipeline/graph.h"

/* All members call this together. */
vxg_status shared_file_open(team *members, vxg_filter *writer);
/* Once all have written their shares. These two do nothing for other filters. */
vxg_status shared_file_commit(vxg_filter *writer);
void shared_file_close(vxg_filter *writer);

#endif
