/* The unfinished files of this process's running updates, for vxg_mpi_remove_drafts. */
#ifndef MPI_DRAFTS_H
#define MPI_DRAFTS_H

#include "pipeline/team.h"

vxg_status drafts_note(team *owner, const char *path);
void drafts_forget(const team *owner);

#endif
