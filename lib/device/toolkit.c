#include "device/toolkit.h"

#include "core/lock.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_in(const char *file, const char *folder, size_t length, const char *below,
                  char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%.*s%s/%s", (int)length, folder, below, file);
    return length && access(path, R_OK) == 0;
}

static bool is_in_toolkit(const char *file, const char *toolkit, char path[PATH_MAX])
{
    static const char *const below[] = {"/lib64", "/lib", "/lib/x86_64-linux-gnu",
                                        "/lib/aarch64-linux-gnu"};
    for (size_t i = 0; toolkit && i < sizeof below / sizeof *below; i++)
        if (is_in(file, toolkit, strlen(toolkit), below[i], path))
            return true;
    return false;
}

static bool is_in_a_usual_folder(const char *file, char path[PATH_MAX])
{
    static const char *const toolkits[] = {CUDA_TOOLKIT, "/usr/local/cuda"};
    for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits; i++)
        if (is_in_toolkit(file, toolkits[i], path))
            return true;
    for (const char *list = getenv("LD_LIBRARY_PATH"); list && *(list += strspn(list, ":"));
         list += strcspn(list, ":"))
        if (is_in(file, list, strcspn(list, ":"), "", path))
            return true;
    return false;
}

/* The last resort, since the loader tells where a library is only by loading it. */
static bool is_known_to_the_loader(const char *file, char path[PATH_MAX])
{
    void *handle = library_open(file, RTLD_LAZY);
    struct link_map *map;
    bool located = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0;
    snprintf(path, PATH_MAX, "%s", located ? map->l_name : file);
    return handle != NULL;
}

typedef struct file_name {
    char text[64];
} file_name;

static file_name file_of(const char *name, int version)
{
    file_name file;
    snprintf(file.text, sizeof file.text, "lib%s.so.%d", name, version);
    return file;
}

bool toolkit_find_in_chosen(const char *name, int version, char path[PATH_MAX])
{
    return is_in_toolkit(file_of(name, version).text, getenv("CUDA_HOME"), path);
}

bool toolkit_find(const char *name, int version, char path[PATH_MAX])
{
    file_name file = file_of(name, version);
    return toolkit_find_in_chosen(name, version, path) || is_in_a_usual_folder(file.text, path) ||
           is_known_to_the_loader(file.text, path);
}
