/* What the public writer shares with the ways of writing: one file, numbered ones, or a store. */
#ifndef IO_WRITER_H
#define IO_WRITER_H

#include "io/locks.h"
#include "io/placing.h"

typedef struct write_method {
    vxg_status (*check)(const write_request *request);
    /* The state starts zeroed. `shared` is another writer's temporary file to join, or NULL. */
    size_t state_size;
    vxg_status (*start)(void *state, const write_request *request, const char *shared);
    vxg_status (*share)(void *state, const char **temporary);
    /* The slices are in range, and new. */
    vxg_status (*write)(void *state, int64_t first, int64_t count, const void *voxels);
    /* Completes the temporary files. NULL if `write` leaves nothing to do. */
    vxg_status (*finish)(void *state);
    /* The writer that made those files then calls these two, and holds the locks for the second. */
    vxg_status (*add_locks)(void *state, folder_locks *locks);
    vxg_status (*place)(void *state, placement *into);
    void (*close)(void *state);
} write_method;

extern const write_method single_file_method, series_method, zarr_method, dicom_method;

/* In place of series_method's `write`, for a method that makes each file's bytes itself. */
vxg_status series_fill_slice(void *state, int64_t index, output_filler *fill, const void *data);

/* The steps of vxg_writer_commit, for a transaction to take for several writers. */
vxg_status writer_finish(vxg_writer *writer, const char *function);
vxg_status writer_add_locks(vxg_writer *writer, folder_locks *locks);
vxg_status writer_place(vxg_writer *writer, placement *into);

static inline int64_t slice_count(const vxg_info *info)
{
    return info->size[info->dimension - 1];
}

#endif
