#include "mpi/temporary_files.h"

#include <voxgraft/mpi.h>

#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SWEEPS = 16, OPEN_FOLDERS = 8 };

typedef struct note {
    struct note *next;
    char path[];
} note;

static note *notes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The files are the parent's to remove, and one of its threads may have held the lock. */
static void reset_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    notes = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_after_fork);
}

vxg_status temporary_files_note(team *members, const char *path)
{
    (void)members;
    size_t bytes = strlen(path) + 1;
    note *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    memcpy(fresh->path, path, bytes);
    pthread_mutex_lock(&lock);
    fresh->next = notes;
    notes = fresh;
    pthread_mutex_unlock(&lock);
    return VXG_OK;
}

void temporary_files_prune(void)
{
    pthread_mutex_lock(&lock);
    for (note **link = &notes; *link;) {
        note *each = *link;
        if (access(each->path, F_OK) != 0) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* Numbered files and stores are made in a folder, to which ranks may still be adding. */
static void remove_with_contents(const char *path)
{
    for (int sweep = 0; sweep < MOST_SWEEPS && remove(path) != 0 && errno == ENOTEMPTY; sweep++)
        nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void vxg_mpi_remove_drafts(void)
{
    pthread_mutex_lock(&lock);
    for (const note *each = notes; each; each = each->next)
        remove_with_contents(each->path);
    pthread_mutex_unlock(&lock);
}
