/* Finding the CUDA Toolkit's libraries, which the loader often does not know. */
#ifndef DEVICE_TOOLKIT_H
#define DEVICE_TOOLKIT_H

#include <limits.h>
#include <stdbool.h>

/* These look for libNAME.so.VERSION: in $CUDA_HOME alone, and there and everywhere else. */
bool toolkit_find_in_chosen(const char *name, int version, char path[PATH_MAX]);
bool toolkit_find(const char *name, int version, char path[PATH_MAX]);

#endif
