/* Opens a context's device. For CUDA that takes long enough to read a large file, so it may happen
 * in the background. Whatever needs the device, or needs to know that there is none, waits first.
 */
#ifndef MEMORY_OPENING_H
#define MEMORY_OPENING_H

#include "core/error.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <voxgraft/context.h>

#define HOST_DESCRIPTION "the host's processors"

typedef struct device_opening {
    char name[16];
    atomic_bool is_awaited; /* from its start in the background until somebody has waited for it */
    atomic_bool has_failed;
    sem_t begun, done;
    saved_error failure;
    double start, end;
} device_opening;

/* In the background, it fails at once only for an unknown name. */
vxg_status opening_begin(vxg_context *context, const char *name, bool in_background);
void opening_wait(const vxg_context *context);
/* Waits too. */
vxg_status opening_outcome(const vxg_context *context);

#endif
