/* Folders with all that is in them. Links are never followed. */
#ifndef IO_FOLDERS_H
#define IO_FOLDERS_H

#include <voxgraft/status.h>

typedef vxg_status folder_visitor(const char *path, bool is_folder, void *data);

/* Visits what is in a folder, and then the folder itself. It stops at a failure. It does not enter
 * another file system, but fails. */
vxg_status folder_walk(const char *folder, folder_visitor *visit, void *data);
/* As far as it can. It leaves no message. */
void folder_remove(const char *folder);
/* Gives the name of a new private folder beside `path`, or of the `shared` one of another writer.
 * Free it, also after a failure. */
vxg_status folder_start_temporary(const char *path, const char *shared, char **folder);
/* Makes those that are missing on the way to a file. The first `known` characters exist. */
vxg_status folder_make_for(const char *path, size_t known);

#endif
