/* Puts complete temporary files in the places of earlier ones: all of them, or none.
 *
 * Several renames cannot happen at once. So the earlier files first get second names in a folder
 * "voxgraft-earlier-*", from which a failure puts them back, and where a kill leaves them. */
#ifndef IO_COMMIT_H
#define IO_COMMIT_H

#include "core/list.h"
#include "io/output.h"
#include "io/path.h"

/* One file that is to take its place. */
typedef struct commit_step {
    char *path;
    char *target;     /* the path with its links followed */
    char *model;      /* whose permissions it gets; NULL for those of a new file */
    char *file_model; /* the same for the files in a folder */
    char *temporary, *guard, *backup;
    bool is_folder, is_guarded, is_touched;
} commit_step;

/* Starts zeroed. */
typedef struct commit {
    LIST(commit_step) steps;
    void *targets; /* a tree of the steps' targets, for tsearch */
    path_list backup_folders;
    path_list obsolete; /* removed if the commit succeeds */
    path_list helpers;  /* removed in any case, unless an earlier file cannot be put back */
    bool is_stuck;      /* that has happened */
} commit;

/* Takes the temporary file and its string over, even when it fails. It gets the permissions of the
 * file at `path`, or else those of `model`, if that is not NULL. Files go in the order given. */
vxg_status commit_add(commit *self, const char *path, char *temporary, const char *model);
/* The same for a finished output. A device or a pipe needs nothing more. */
vxg_status commit_add_output(commit *self, const char *path, output *from, const char *model);
/* A folder on the file system of `path` is to replace what is there, which the caller has found
 * may be removed. Its files get the permissions of the earlier folder's `model`, if not NULL. */
vxg_status commit_add_folder(commit *self, const char *path, const char *temporary,
                             const char *model);
/* For the file that was added last, if an image cannot be read without it. `guard` takes its place
 * before any other file is replaced, and it comes after them, so no reader mixes old with new. */
vxg_status commit_guard(commit *self, output *guard);
/* Whether a file is to take this place, which path_resolve has given. */
bool commit_has_target(const commit *self, const char *target);

vxg_status commit_run(commit *self);
/* Removes the temporary files that are left. */
void commit_free(commit *self);

/* Has `fill` write a temporary file, and commits that alone. */
typedef vxg_status output_filler(output *to, const void *data);
vxg_status commit_one_file(const char *path, output_filler *fill, const void *data);

#endif
