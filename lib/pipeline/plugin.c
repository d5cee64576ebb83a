/* Loads filters from shared objects. */
#include "core/error.h"
#include "core/lock.h"
#include "core/text.h"
#include "pipeline/registry.h"

#include <dlfcn.h>
#include <string.h>

static vxg_status check_filters(const vxg_filter_type *const *filters)
{
    for (int i = 0; filters[i]; i++) {
        TRY(check_filter_type(filters[i]));
        const vxg_filter_type *rival = NULL;
        for (int j = 0; j < i && !rival; j++)
            if (strcmp(filters[j]->name, filters[i]->name) == 0)
                rival = filters[j];
        for (int j = 0; vxg_filter_type_at(j) && !rival; j++)
            if (strcmp(vxg_filter_type_at(j)->name, filters[i]->name) == 0)
                rival = vxg_filter_type_at(j);
        if (rival && rival != filters[i])
            return vxg_fail(VXG_ERROR_ARGUMENT, "a filter named %s exists already", rival->name);
    }
    return VXG_OK;
}

static vxg_status load(const char *path)
{
    void *handle = library_open(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return vxg_fail(VXG_ERROR_IO, "%s", dlerror());
    const vxg_filter_type *const *filters =
        (const vxg_filter_type *const *)dlsym(handle, "vxg_plugin_filters");
    vxg_status status = filters ? check_filters(filters)
                                : vxg_fail(VXG_ERROR_ARGUMENT, "it has no VXG_PLUGIN list");
    if (status != VXG_OK) {
        library_close(handle);
        return status;
    }
    for (; *filters; filters++)
        TRY(vxg_register(*filters));
    return VXG_OK;
}

vxg_status vxg_load_plugin(const char *path)
{
    if (!path)
        return error_null(__func__, "the path");
    /* Without a slash, the loader would search the system's folders. */
    text located = {0};
    text_printf(&located, "%s%s", strchr(path, '/') ? "" : "./", path);
    vxg_status status = text_status(&located);
    if (status == VXG_OK)
        status = load(text_string(&located));
    text_free(&located);
    return status == VXG_OK ? VXG_OK : error_prefix("cannot load the plugin %s", path);
}
