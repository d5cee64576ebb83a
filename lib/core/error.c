#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local saved_error last;
static _Thread_local saved_error last_without_handle;

const char *vxg_last_error(void)
{
    return last.message;
}

vxg_status vxg_last_status(void)
{
    return last.status;
}

const char *vxg_version(void)
{
    return PACKAGE_VERSION;
}

vxg_status vxg_fail(vxg_status status, const char *format, ...)
{
    char message[ERROR_CAPACITY]; /* an argument may be the previous message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last.message, message, strlen(message) + 1);
    last.status = status;
    return status;
}

vxg_status error_prefix(const char *format, ...)
{
    char subject[ERROR_CAPACITY / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    return vxg_fail(last.status, "%s: %s", subject, last.message);
}

vxg_status error_no_memory(void)
{
    return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}

void *error_no_handle(void)
{
    last_without_handle = last;
    return NULL;
}

vxg_status error_null(const char *function, const char *argument)
{
    if (last_without_handle.status == VXG_OK)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: %s is null", function, argument);
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s: %s is null; an earlier call failed with: %s", function,
                    argument, last_without_handle.message);
}

vxg_status error_save(saved_error *saved, vxg_status status)
{
    if (status != VXG_OK && saved->status == VXG_OK) {
        *saved = last;
        saved->status = status;
    }
    return status;
}

vxg_status error_restore(const saved_error *saved)
{
    if (saved->status != VXG_OK)
        last = *saved;
    return saved->status;
}
