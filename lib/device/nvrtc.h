/* Compiles kernels for real cards. This needs no card, and NVRTC is loaded only on a cache miss. */
#ifndef DEVICE_NVRTC_H
#define DEVICE_NVRTC_H

#include "core/text.h"

#include <limits.h>

/* The major versions of CUDA that will do. */
enum { NVRTC_OLDEST = 12, NVRTC_NEWEST = 13 };

typedef struct nvrtc_library {
    char path[PATH_MAX];
    int major;
} nvrtc_library;

/* A driver runs what was compiled by its own major version, `newest`, or by an older one. Of those,
 * one in $CUDA_HOME comes first, and then the newest. */
vxg_status nvrtc_find(nvrtc_library *library, int newest);
/* Gives a cubin for an architecture such as 90, or PTX for one that is newer than this NVRTC. Puts
 * the dialect before `source`. */
vxg_status nvrtc_compile(const nvrtc_library *library, const char *source, int architecture,
                         text *binary);

#endif
