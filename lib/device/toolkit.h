/* Finding the CUDA Toolkit's libraries, which the loader often does not know. */
#ifndef DEVICE_TOOLKIT_H
#define DEVICE_TOOLKIT_H

#include <limits.h>
#include <stdbool.h>

/* Looks for libNAME.so.VERSION. */
bool toolkit_find(const char *name, int version, char path[PATH_MAX]);

#endif
