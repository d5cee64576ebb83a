/* A module lies in $VOXGRAFT_MODULES if that is set. Otherwise it is in voxgraft/ beside the
 * installed library, or directly beside the library in a build tree. */
#include "io/modules.h"

#include "core/lock.h"
#include "io/path.h"

#include <dlfcn.h>
#include <stdlib.h>

static char *find_module(const char *file)
{
    static const char in_this_library;
    const char *chosen = secure_getenv("VOXGRAFT_MODULES");
    if (chosen && *chosen)
        return path_printf("%s/%s", chosen, file);
    Dl_info library = {0};
    char *folder = path_folder(dladdr(&in_this_library, &library) ? library.dli_fname : "");
    char *path = folder ? path_printf("%s/%s", folder, file) : NULL;
    if (path && !path_exists(path)) {
        free(path);
        path = path_printf("%s/voxgraft/%s", folder, file);
    }
    free(folder);
    return path;
}

const void *module_load(const char *file, const char *symbol, const char *format, const char *needs)
{
    char *path = find_module(file);
    if (!path)
        return NULL;
    void *handle = library_open(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    const void *table = handle ? dlsym(handle, symbol) : NULL;
    if (!table)
        vxg_fail(VXG_ERROR_UNSUPPORTED, "%s needs its module, and %s: %s", format, needs,
                 dlerror());
    return table;
}
