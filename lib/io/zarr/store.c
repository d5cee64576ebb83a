#include "io/zarr/store.h"

#include "core/error.h"
#include "io/folders.h"
#include "io/path.h"
#include "io/words.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_file(const char *folder, size_t length, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           path_is_regular(path);
}

static const char *marker_in(const char *folder, size_t length)
{
    static const char *const markers[] = {"zarr.json", ".zarray", ".zgroup"};
    for (size_t i = 0; i < sizeof markers / sizeof *markers; i++)
        if (has_file(folder, length, markers[i]))
            return markers[i];
    return NULL;
}

const char *zarr_marker(const char *folder)
{
    return marker_in(folder, strlen(folder));
}

bool zarr_is_named(const char *path)
{
    char name[sizeof ".zarr"];
    size_t length = strlen(path), wanted = sizeof name - 1;
    while (length > 0 && path[length - 1] == '/')
        length--;
    if (length < wanted)
        return false;
    snprintf(name, sizeof name, "%s", path + length - wanted);
    return same_word(name, ".zarr");
}

/* A chunk's key, such as c/0/1 or 0.1, leads up to an array. */
static bool is_chunk(const char *path, size_t store_length)
{
    for (size_t end = strlen(path); end > store_length;) {
        const char *name = (const char *)memrchr(path, '/', end) + 1;
        if (name + (*name == 'c') + strspn(name + (*name == 'c'), "0123456789.") != path + end)
            return false;
        end = (size_t)(name - 1 - path);
        const char *marker = marker_in(path, end);
        if (marker)
            return strcmp(marker, ".zgroup") != 0;
    }
    return false;
}

typedef struct store_check {
    size_t length; /* of the store's path */
    bool is_store;
} store_check;

static vxg_status check_entry(const char *path, bool is_folder, void *data)
{
    const store_check *check = data;
    if (!check->is_store && path[check->length])
        return vxg_fail(VXG_ERROR_IO, "the folder there is no Zarr store, so it is not replaced");
    if (!is_folder && !is_chunk(path, check->length) &&
        !is_one_of(path_name(path),
                   "zarr.json|.zarray|.zgroup|.zattrs|.zmetadata|METADATA.ome.xml|.DS_Store"))
        return vxg_fail(VXG_ERROR_IO,
                        "the store there is not replaced, since '%s' in it is no part of a store",
                        path + check->length + 1);
    return access(path, W_OK) == 0 || path_is_link(path) ? VXG_OK
                                                         : system_failure("cannot replace", path);
}

static vxg_status check_target(const char *path, const char *target, const char *parent)
{
    if (access(parent, W_OK) != 0)
        return system_failure("cannot write in the folder of", path);
    if (!path_exists(target))
        return VXG_OK;
    if (!path_is_folder(target))
        return vxg_fail(VXG_ERROR_IO, "a file is there, and a Zarr store is a folder");
    return folder_walk(target, check_entry,
                       &(store_check){strlen(target), zarr_marker(target) != NULL});
}

vxg_status zarr_check_place(const char *path)
{
    char *target = path_resolve(path), *parent = target ? path_folder(target) : NULL;
    vxg_status status = parent ? check_target(path, target, parent) : vxg_last_status();
    free(parent);
    free(target);
    return status;
}
