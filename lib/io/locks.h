/* Keeps processes from putting images of several files into one folder at the same time. */
#ifndef IO_LOCKS_H
#define IO_LOCKS_H

#include "core/list.h"

typedef struct folder_lock folder_lock;
/* Starts zeroed. */
typedef LIST(folder_lock) folder_locks;

/* Notes the folder in which the file at `path` really lies. */
vxg_status locks_add(folder_locks *locks, const char *path);
/* Waits for them all. A file system without locks is no failure. */
void locks_acquire(folder_locks *locks);
void locks_release(folder_locks *locks);

#endif
