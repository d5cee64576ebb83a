#include "core/compatibility.h"

static vxg_status refuse(const char *what, const char *fault)
{
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "%s has %s: it needs a later Voxgraft than %s, or was not initialised", what,
                    fault, vxg_version());
}

vxg_status check_struct_size(const char *what, size_t given, size_t own)
{
    if (given < own)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s has the struct_size %zu: set it to its sizeof, %zu",
                        what, given, own);
    return given == own ? VXG_OK : refuse(what, "too large a struct_size");
}

vxg_status check_reserved(const char *what, const uint64_t *reserved, size_t bytes)
{
    for (size_t word = 0; word < bytes / sizeof *reserved; word++)
        if (reserved[word])
            return refuse(what, "a reserved member that is not 0");
    return VXG_OK;
}

vxg_status check_flags(const char *what, unsigned flags, unsigned known)
{
    return flags & ~known ? refuse(what, "an unknown flag") : VXG_OK;
}
