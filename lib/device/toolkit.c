#include "device/toolkit.h"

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

static bool is_in_a_usual_folder(const char *file, char path[PATH_MAX])
{
    static const char *const below[] = {"/lib64", "/lib", "/lib/x86_64-linux-gnu",
                                        "/lib/aarch64-linux-gnu"};
    const char *toolkits[] = {getenv("CUDA_HOME"), CUDA_TOOLKIT, "/usr/local/cuda"};
    for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits; i++)
        for (size_t j = 0; toolkits[i] && j < sizeof below / sizeof *below; j++)
            if (is_in(file, toolkits[i], strlen(toolkits[i]), below[j], path))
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
    void *handle = dlopen(file, RTLD_LAZY);
    struct link_map *map;
    bool located = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0;
    snprintf(path, PATH_MAX, "%s", located ? map->l_name : file);
    return handle != NULL;
}

bool toolkit_find(const char *name, int version, char path[PATH_MAX])
{
    char file[64];
    snprintf(file, sizeof file, "lib%s.so.%d", name, version);
    return is_in_a_usual_folder(file, path) || is_known_to_the_loader(file, path);
}
