/* Compiles kernels on threads that come and go with the work. One set serves the process. A fork
 * and the process's exit wait for the compilations that are running, and not for the others. */
#ifndef MEMORY_COMPILER_H
#define MEMORY_COMPILER_H

#include "core/error.h"
#include "device/device.h"

typedef enum compilation_state { UNSCHEDULED, SCHEDULED, COMPILING, COMPILED } compilation_state;

/* Starts with its first three members, and the rest zeroed. It must not move. */
typedef struct compilation {
    device *device;
    char *source, *entry; /* freed once it is COMPILED */
    _Atomic compilation_state state;
    bool is_urgent;        /* something will wait for it */
    device_kernel *kernel; /* NULL after a failure */
    saved_error failure;
    struct compilation *next;
} compilation;

/* Has it compiled in the background, by up to `threads` threads. One that is not urgent gives way
 * to later ones, and may become UNSCHEDULED again. */
void compilation_schedule(compilation *self, bool is_urgent, int threads);
void compilation_unschedule(compilation *self);
/* Waits for it, or compiles it here if no thread has begun to. */
vxg_status compilation_finish(compilation *self);
/* Waits only if a thread is at it. */
void compilation_free(compilation *self);

#endif
