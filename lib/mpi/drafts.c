#include "mpi/drafts.h"

#include <voxgraft/mpi.h>

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SWEEPS = 16 };

typedef struct draft {
    struct draft *next;
    const team *owner;
    char path[];
} draft;

static draft *drafts;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

vxg_status drafts_note(team *owner, const char *path)
{
    size_t bytes = strlen(path) + 1;
    draft *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    fresh->owner = owner;
    memcpy(fresh->path, path, bytes);
    pthread_mutex_lock(&lock);
    fresh->next = drafts;
    drafts = fresh;
    pthread_mutex_unlock(&lock);
    return VXG_OK;
}

void drafts_forget(const team *owner)
{
    pthread_mutex_lock(&lock);
    for (draft **link = &drafts; *link;) {
        draft *each = *link;
        if (each->owner == owner) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

/* The draft of numbered files is a folder, to which ranks may still be adding. */
static void remove_draft(const char *path)
{
    for (int sweep = 0; sweep < MOST_SWEEPS && remove(path) != 0 && errno == ENOTEMPTY; sweep++) {
        DIR *listing = opendir(path);
        if (!listing)
            return;
        for (const struct dirent *entry = NULL; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
    }
}

void vxg_mpi_remove_drafts(void)
{
    pthread_mutex_lock(&lock);
    for (const draft *each = drafts; each; each = each->next)
        remove_draft(each->path);
    pthread_mutex_unlock(&lock);
}
