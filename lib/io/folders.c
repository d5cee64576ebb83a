#include "io/folders.h"

#include "core/error.h"
#include "io/path.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEEPEST = 32 };

/* It allocates nothing itself, so that it can clean up after memory has run out. */
typedef struct walk {
    char path[PATH_MAX];
    dev_t device;
    folder_visitor *visit;
    void *data;
} walk;

static vxg_status walk_folder(walk *self, int depth);

static vxg_status walk_entry(walk *self, const struct dirent *entry, int depth)
{
    size_t length = strlen(self->path), room = sizeof self->path - length;
    bool fits = (size_t)snprintf(self->path + length, room, "/%s", entry->d_name) < room;
    struct stat facts = {0};
    vxg_status status = VXG_OK;
    errno = ENAMETOOLONG;
    if (!fits || ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                  lstat(self->path, &facts) != 0))
        status = system_failure("cannot open", self->path);
    else if (!S_ISDIR(facts.st_mode))
        status = self->visit(self->path, false, self->data);
    else if (facts.st_dev != self->device)
        status = vxg_fail(VXG_ERROR_IO, "'%s' is on another file system", self->path);
    else
        status = walk_folder(self, depth + 1);
    self->path[length] = '\0';
    return status;
}

static vxg_status walk_folder(walk *self, int depth)
{
    if (depth > DEEPEST)
        return vxg_fail(VXG_ERROR_IO, "the limit is %d folders within each other", DEEPEST);
    DIR *listing = opendir(self->path);
    if (!listing)
        return system_failure("cannot open", self->path);
    vxg_status status = VXG_OK;
    for (const struct dirent *entry = NULL; status == VXG_OK && (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            status = walk_entry(self, entry, depth);
    closedir(listing);
    return status == VXG_OK ? self->visit(self->path, true, self->data) : status;
}

vxg_status folder_walk(const char *folder, folder_visitor *visit, void *data)
{
    walk self = {.visit = visit, .data = data};
    struct stat facts;
    if (stat(folder, &facts) != 0)
        return system_failure("cannot open", folder);
    self.device = facts.st_dev;
    snprintf(self.path, sizeof self.path, "%s", folder);
    return walk_folder(&self, 0);
}

static vxg_status remove_entry(const char *path, bool is_folder, void *data)
{
    (void)is_folder, (void)data;
    remove(path);
    return VXG_OK;
}

void folder_remove(const char *folder)
{
    if (remove(folder) == 0 || !path_is_folder(folder) || path_is_link(folder))
        return;
    saved_error earlier = {0};
    error_save(&earlier, vxg_last_status());
    if (folder_walk(folder, remove_entry, NULL) != VXG_OK)
        error_restore(&earlier);
}

vxg_status folder_start_temporary(const char *path, const char *shared, char **folder)
{
    char *real = path_resolve(path);
    if (!real)
        return vxg_last_status();
    *folder =
        shared ? path_printf("%s", shared)
               : path_printf("%.*s" TEMPORARY_PREFIX "XXXXXX", (int)(path_name(real) - real), real);
    free(real);
    if (!*folder)
        return VXG_ERROR_MEMORY;
    return (shared ? path_is_folder(shared) : mkdtemp(*folder) != NULL)
               ? VXG_OK
               : system_failure("cannot write", path);
}

vxg_status folder_make_for(const char *path, size_t known)
{
    char folder[PATH_MAX];
    for (const char *slash = strchr(path + known + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
            return system_failure("cannot make", folder);
    }
    return VXG_OK;
}
