/* The module lies in $VOXGRAFT_MODULES if that is set. Otherwise it is in voxgraft/ beside the
 * installed library, or directly beside the library in a build tree. */
#include "io/dicom/loader.h"

#include "core/lock.h"
#include "io/path.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#define QUOTED(name) QUOTED_EXPANDED(name)
#define QUOTED_EXPANDED(name) #name

static const dicom_module *_Atomic loaded;

static char *find_module(void)
{
    const char *chosen = secure_getenv("VOXGRAFT_MODULES");
    if (chosen && *chosen)
        return path_printf("%s/" DICOM_MODULE_FILE, chosen);
    Dl_info library = {0};
    char *folder = path_folder(dladdr((const void *)&loaded, &library) ? library.dli_fname : "");
    char *path = folder ? path_printf("%s/" DICOM_MODULE_FILE, folder) : NULL;
    if (path && !path_exists(path)) {
        free(path);
        path = path_printf("%s/voxgraft/" DICOM_MODULE_FILE, folder);
    }
    free(folder);
    return path;
}

const dicom_module *dicom_load_module(void)
{
    if (loaded)
        return loaded;
    char *path = find_module();
    if (!path)
        return NULL;
    void *handle = library_open(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    const dicom_module *module = handle ? dlsym(handle, QUOTED(DICOM_MODULE_SYMBOL)) : NULL;
    if (module)
        loaded = module;
    else
        vxg_fail(VXG_ERROR_UNSUPPORTED, "DICOM needs its module, and GDCM (libgdcm-dev): %s",
                 dlerror());
    return module;
}
