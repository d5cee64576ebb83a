/* The lock is on a file of its own, which is there only while it is held. A lock on the folder
 * itself would not reach other machines, and would wait forever under "flock . voxgraft". */
#include "io/locks.h"

#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct folder_lock {
    char *path;
    dev_t device;
    ino_t inode; /* of the folder */
    int descriptor;
};

static int compare_folders(const void *first, const void *second)
{
    const folder_lock *a = first, *b = second;
    return a->inode != b->inode ? (a->inode > b->inode) - (a->inode < b->inode)
                                : (a->device > b->device) - (a->device < b->device);
}

static vxg_status add_folder(folder_locks *locks, const char *folder)
{
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return system_failure("cannot write", folder);
    folder_lock fresh = {.device = facts.st_dev, .inode = facts.st_ino, .descriptor = -1};
    for (int i = 0; i < locks->count; i++)
        if (compare_folders(&locks->items[i], &fresh) == 0)
            return VXG_OK;
    fresh.path = path_printf("%s" TEMPORARY_PREFIX "lock", folder);
    if (fresh.path && LIST_ADD(*locks, fresh) == VXG_OK)
        return VXG_OK;
    free(fresh.path);
    return VXG_ERROR_MEMORY;
}

vxg_status locks_add(folder_locks *locks, const char *path)
{
    char *target = path_resolve(path), *folder = target ? path_folder(target) : NULL;
    vxg_status status = folder ? add_folder(locks, folder) : vxg_last_status();
    free(folder);
    free(target);
    return status;
}

static int open_lock(const char *path)
{
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    for (;;) {
        int descriptor = open(path, flags | O_RDWR | O_CREAT | O_EXCL, DEFFILEMODE);
        if (descriptor >= 0)
            fchmod(descriptor, DEFFILEMODE); /* other users may write into this folder too */
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
        descriptor = open(path, flags | O_RDWR);
        if (descriptor < 0 && errno == EACCES)
            descriptor = open(path, flags | O_RDONLY);
        if (descriptor >= 0 || errno != ENOENT)
            return descriptor;
    }
}

/* Whoever held the lock before has removed its file, and a newcomer may have made another. */
static bool is_still_there(const folder_lock *lock)
{
    struct stat held, named;
    return fstat(lock->descriptor, &held) == 0 && lstat(lock->path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

static void acquire(folder_lock *lock)
{
    while ((lock->descriptor = open_lock(lock->path)) >= 0) {
        if (flock(lock->descriptor, LOCK_EX) == 0 ? is_still_there(lock) : errno != EINTR)
            return;
        close(lock->descriptor);
    }
}

void locks_acquire(folder_locks *locks)
{
    if (locks->count > 1) /* all processes take them in one order, and so cannot deadlock */
        qsort(locks->items, (size_t)locks->count, sizeof *locks->items, compare_folders);
    for (int i = 0; i < locks->count; i++)
        acquire(&locks->items[i]);
}

void locks_release(folder_locks *locks)
{
    for (int i = 0; i < locks->count; i++) {
        folder_lock *lock = &locks->items[i];
        if (lock->descriptor >= 0) {
            unlink(lock->path);
            flock(lock->descriptor, LOCK_UN); /* a forked child may share the descriptor */
            close(lock->descriptor);
        }
        free(lock->path);
    }
    free(locks->items);
    *locks = (folder_locks){0};
}
