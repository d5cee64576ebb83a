/* Turns a compiler's output into an error message. */
#ifndef DEVICE_DIAGNOSTICS_H
#define DEVICE_DIAGNOSTICS_H

#include <voxgraft/status.h>

#include <string.h>

/* A long account of instantiations may come before the first error, and a message is short. */
static inline vxg_status fail_to_compile(const char *compiler, const char *log)
{
    enum { MOST_BEFORE_THE_ERROR = 600 };
    const char *error = strstr(log, "error");
    for (const char *end; error && error - log > MOST_BEFORE_THE_ERROR; log = end + 1)
        if (!(end = memchr(log, '\n', (size_t)(error - log))))
            break;
    return vxg_fail(VXG_ERROR_DEVICE, "%s cannot compile the kernel:\n%s", compiler, log);
}

#endif
