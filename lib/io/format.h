/* What a file format provides. Each is one file; formats.c lists them. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "core/list.h"
#include "io/stored.h"

#include <voxgraft/file.h>

typedef struct write_request {
    const char *path;
    vxg_info info;
    const void *voxels; /* NULL while the request is only checked */
    bool compress;
} write_request;

typedef struct file_format {
    /* Reads the header into file->info, and refuses one that promises more than the file holds.
     * Voxels that lie in a plain run are described in file->stored, and need no `read`. */
    vxg_status (*open)(vxg_file *file);
    /* Reads consecutive slices along the last axis. The range is already checked. */
    vxg_status (*read)(vxg_file *file, int64_t first, int64_t count, void *voxels);
    /* The format's own state starts zeroed; `close` frees what it points to. */
    size_t state_size;
    void (*close)(void *state);
    /* Refuses what the format cannot hold. NULL if it holds everything. */
    vxg_status (*check_write)(const write_request *request);
    vxg_status (*write)(const write_request *request);
} file_format;

typedef struct file_stamp file_stamp;

struct vxg_file {
    const file_format *format;
    char *path;
    vxg_info info;
    stored_voxels stored;
    void *state;
    LIST(file_stamp) stamps;
};

/* Notes the present state of a further file that the image depends on, for vxg_file_changed. */
vxg_status file_watch(vxg_file *file, const char *path);
size_t file_slice_bytes(const vxg_file *file);

/* NULL, with a message, if there is no such format or this build lacks it. */
const file_format *format_for_reading(const char *path);
const file_format *format_for_writing(const char *path);

extern const file_format metaimage_format, png_format;

#endif
