/* The temporary files that this process shares with other ranks, for vxg_mpi_remove_drafts. */
#ifndef MPI_TEMPORARY_FILES_H
#define MPI_TEMPORARY_FILES_H

#include "plan/team.h"

vxg_status temporary_files_note(team *members, const char *path);
/* Forgets those that are gone. The others may be waiting in the caller's transaction. */
void temporary_files_prune(void);

#endif
