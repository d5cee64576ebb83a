/* What the public writer shares with the two ways of writing: one image file, or numbered ones. */
#ifndef IO_WRITER_H
#define IO_WRITER_H

#include "io/format.h"

typedef struct write_method {
    vxg_status (*check)(const write_request *request);
    /* The state starts zeroed. `shared` is another writer's draft to join, or NULL. */
    size_t state_size;
    vxg_status (*start)(void *state, const write_request *request, const char *shared);
    vxg_status (*share)(void *state, const char **draft);
    /* The slices are in range, and new. */
    vxg_status (*write)(void *state, int64_t first, int64_t count, const void *voxels);
    vxg_status (*commit)(void *state);
    void (*close)(void *state);
} write_method;

extern const write_method single_file_method, series_method;

const char *writer_path(const vxg_writer *writer);

static inline int64_t slice_count(const vxg_info *info)
{
    return info->size[info->dimension - 1];
}

#endif
