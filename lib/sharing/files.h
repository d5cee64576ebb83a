/* A file that a team writes. The first member owns its temporary file, and every member's filter
 * joins that as a guest, so a member can start its share again without the others. */
#ifndef SHARING_FILES_H
#define SHARING_FILES_H

#include "plan/update.h"

/* Starts zeroed. */
typedef struct shared_file {
    char *temporary;
    vxg_writer *owner; /* of the first member */
} shared_file;

/* All members call this together. */
vxg_status shared_file_open(shared_file *self, team *members, node *writer);
/* These two do nothing for other filters. The first ends this member's share. */
vxg_status shared_file_flush(const node *writer);
/* With the team's outcome. On the first member, the whole file then awaits the update's end. */
void shared_file_close(shared_file *self, node *writer, vxg_status status);

#endif
