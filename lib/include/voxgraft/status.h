/* How calls report failure. A function returns a status, or NULL in place of a pointer, and leaves
 * a message for the calling thread. The library never exits, aborts or prints. */
#ifndef VOXGRAFT_STATUS_H
#define VOXGRAFT_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define VXG_API extern "C" __attribute__((visibility("default")))
#else
#define VXG_API extern __attribute__((visibility("default")))
#endif

/* A public struct keeps its size and its members' places in every release. A new member takes the
 * place of reserved words, and 0 in it means what happened before it came. So start a struct with
 * an initialiser or as a copy, which leaves them 0. The library refuses any that are not. */
#define VXG_RESERVED(words) uint64_t reserved[words]

typedef enum vxg_status {
    VXG_OK = 0,
    VXG_ERROR_ARGUMENT,    /* an unknown name, a value out of range, a null pointer, a cycle */
    VXG_ERROR_MISMATCH,    /* a pixel type or grid that does not fit */
    VXG_ERROR_IO,          /* a file cannot be read or written */
    VXG_ERROR_MEMORY,      /* on the host or the device */
    VXG_ERROR_UNSUPPORTED, /* this build or machine lacks what is needed */
    VXG_ERROR_CANCELLED,
    VXG_ERROR_DEVICE,     /* a compilation, transfer or launch failed; a retry may work */
    VXG_ERROR_DEVICE_LOST /* a kernel faulted, and this process cannot use the device again */
} vxg_status;

/* The message and status of this thread's last failure. Successful calls leave them alone. */
VXG_API const char *vxg_last_error(void);
VXG_API vxg_status vxg_last_status(void);

/* Records a failure for this thread and returns `status`. For hooks and callbacks. */
VXG_API vxg_status vxg_fail(vxg_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

VXG_API const char *vxg_version(void);

#endif
