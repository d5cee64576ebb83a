/* Turns a compiler's output into an error message. */
#ifndef DEVICE_DIAGNOSTICS_H
#define DEVICE_DIAGNOSTICS_H

#include <voxgraft/status.h>

#include <string.h>

#define CANNOT_COMPILE " cannot compile the kernel:\n"

/* A long account of instantiations may come before the first error, and a message is short. */
static inline vxg_status fail_to_compile(const char *compiler, const char *log)
{
    enum { MOST_BEFORE_THE_ERROR = 600 };
    const char *error = strstr(log, "error");
    for (const char *end; error && error - log > MOST_BEFORE_THE_ERROR; log = end + 1)
        if (!(end = memchr(log, '\n', (size_t)(error - log))))
            break;
    return vxg_fail(VXG_ERROR_DEVICE, "%s" CANNOT_COMPILE "%s", compiler, log);
}

/* Whether the thread's last failure came from fail_to_compile. */
static inline bool is_refused_by_compiler(void)
{
    return strstr(vxg_last_error(), CANNOT_COMPILE) != NULL;
}

#endif
