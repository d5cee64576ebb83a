/* A file that a team writes. The first member owns its temporary file, and every member's filter
 * joins that as a guest, so a member can start its share again without the others. */
#ifndef SHARING_FILES_H
#define SHARING_FILES_H

#include "pipeline/graph.h"

/* All members call this together. */
vxg_status shared_file_open(team *members, vxg_filter *writer);
/* These two do nothing for other filters. The first ends this member's share. */
vxg_status shared_file_flush(vxg_filter *writer);
/* With the team's outcome. On the first member, the whole file then awaits the update's end. */
void shared_file_close(vxg_filter *writer, vxg_status status);

#endif
