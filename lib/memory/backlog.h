/* Work that has to wait for the compiler. The update goes on meanwhile, and so finds its further
 * kernels, which are then compiled side by side. */
#ifndef MEMORY_BACKLOG_H
#define MEMORY_BACKLOG_H

#include "core/list.h"
#include "memory/kernels.h"

/* A launch; without a kernel, an upload of its arguments; without arguments, a wait for the kernel.
 */
typedef struct postponed_work {
    cached_kernel *kernel;
    device_launch launch;
    void *destination; /* of an upload */
} postponed_work;

/* Starts zeroed. */
typedef LIST(postponed_work) backlog;

/* Retains the kernel, and copies the arguments. */
vxg_status backlog_add(backlog *self, postponed_work added);
/* Queues the work as its kernels come, and leaves the backlog zeroed, whatever the outcome. */
vxg_status backlog_run(backlog *self, device *owner, device_stream *stream);

#endif
