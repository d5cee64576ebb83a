/* Named ranges for NVIDIA's profilers. They cost next to nothing when none is attached. */
#ifndef DEVICE_PROFILER_H
#define DEVICE_PROFILER_H

#include <stdbool.h>

/* True once profiler_begin has found none. */
bool profiler_is_absent(void);
/* Returns whether one is attached. */
bool profiler_begin(const char *name);
void profiler_end(void);

#endif
