/* All that differs between the two programs: voxgraft links one_rank.c, and voxgraft-mpi
 * mpi_ranks.c. A rank may give up at any point and return to main: the others learn of it in their
 * next call here, which then fails. */
#ifndef TOOLS_RANKS_H
#define TOOLS_RANKS_H

#include <voxgraft/pipeline.h>

#include <stdio.h>

void ranks_start(int *argc, char ***argv);
/* Gives the exit status of the whole job. */
int ranks_end(int exit_status);

/* Only the first rank prints, and runs the commands that cannot be shared. */
bool is_first_rank(void);
/* Where failures are told. Of all ranks' complaints, only one is shown. */
FILE *complaints(void);

vxg_context *ranks_new_context(const char *device);
/* Replaces *text, which is NULL or from malloc, by the first rank's. */
vxg_status ranks_share_text(char **text);
/* Updates all sinks. */
vxg_status ranks_update(vxg_pipeline *pipeline);
/* Commits the files, unless another rank has failed. */
vxg_status ranks_commit(vxg_transaction *files);
/* The further members of the JSON object of --stats. */
void ranks_print(FILE *to);

/* ---- For work that each rank does by itself. In between, a rank can only give up for all. ---- */

int ranks_count(void);
int ranks_number(void);
/* Returns once the first rank has taken the text. NULL arrives as an empty one. */
void ranks_send(const char *text);
/* That rank's next text, to free. */
char *ranks_receive(int rank);
vxg_status ranks_commit_own(vxg_transaction *files);
/* Ends such work. All ranks get the sum. */
int ranks_sum(int value);
/* Ends the other ranks, if there are any, and this one with them. Else returns `exit_status`. */
int ranks_abandon(int exit_status);

#endif
