/* File names. A function that gives a new string gives NULL, with a message, when it fails. */
#ifndef IO_PATH_H
#define IO_PATH_H

#include "core/hash.h"
#include "core/list.h"

enum { MOST_FILES = 1 << 20 };

/* What has such a name is never part of an image, and may be removed after a kill. */
#define TEMPORARY_PREFIX ".voxgraft-"

/* Owns its strings. */
typedef LIST(char *) path_list;

/* Takes the string over, even when it fails. NULL passes on the failure that gave it. */
vxg_status path_list_take(path_list *list, char *path);
/* Adds the paths of what is in a folder, sorted by name. */
vxg_status path_list_folder(path_list *list, const char *folder);
void path_list_free(path_list *list);

char *path_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* What follows the last slash. */
const char *path_name(const char *path);
char *path_folder(const char *path);

char *path_with_extension(const char *path, const char *extension);
bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_is_regular(const char *path);
bool path_is_link(const char *path);
/* The absolute path with all links followed, also where no file is there yet. A link in /proc
 * stands for an open file, and is not followed. */
char *path_resolve(const char *path);
/* Whether the two lead to one name in one folder. Hard links do not. */
vxg_status path_compare_places(const char *a, const char *b, bool *is_same);
/* Differs once the file has been replaced or written to. Zero if there is none. */
hash path_version(const char *path);
/* Fails if the file is no longer the one whose header was read. */
vxg_status path_require_version(const char *path, hash version);

/* The file that a header means by `name`. A header from Windows may have backslashes, another
 * letter case, or the folder in which the two files once lay. If the header is a link and the
 * file is not beside that, it may be beside the header itself. */
char *path_beside(const char *header, const char *name);

/* Fails with "`action` 'path': " and the words for errno. */
vxg_status system_failure(const char *action, const char *path);
/* Puts the path before the last failure's message, unless that is about it already. */
vxg_status blame_file(const char *path);

#endif
