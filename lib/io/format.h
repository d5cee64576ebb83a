/* What a file format provides. Each is one file; formats.c lists them. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "core/list.h"
#include "io/output.h"
#include "io/stored.h"

#include <voxgraft/file.h>

typedef struct write_request {
    const char *path;
    vxg_info info;
    const void *voxels; /* NULL while the request is only checked */
    bool compress;
} write_request;

typedef struct file_format {
    /* One of these two fills in file->info, and refuses a header that promises more than the file
     * holds. The second is handed the file, opened at its start. */
    vxg_status (*open)(vxg_file *file);
    vxg_status (*read_header)(vxg_file *file, input *from);
    /* Reads consecutive slices along the last axis; the range is already checked. A format whose
     * voxels lie in a plain run describes them in file->stored instead. */
    vxg_status (*read)(vxg_file *file, int64_t first, int64_t count, void *voxels);
    /* The format's own state starts zeroed; `close` frees what it points to. */
    size_t state_size;
    void (*close)(void *state);

    /* Refuses what the format cannot hold. NULL if it holds everything. */
    vxg_status (*check_write)(const write_request *request);
    /* One of these two: fills a single new file from a write_request, or writes several. */
    output_filler *fill;
    vxg_status (*write)(const write_request *request);
} file_format;

typedef struct file_stamp file_stamp;

struct vxg_file {
    const file_format *format;
    char *path;
    vxg_file_options options; /* what they point to lasts only while the file is being opened */
    vxg_info info;
    stored_voxels stored;
    void *state;
    LIST(file_stamp) stamps;
};

/* Notes the present state of a further file that the image depends on, for vxg_file_changed. */
vxg_status file_watch(vxg_file *file, const char *path);
vxg_status file_take_watches(vxg_file *file, vxg_file *from);
size_t file_slice_bytes(const vxg_file *file);
/* Fails unless type, components and sizes agree. */
vxg_status file_require_same_layout(const vxg_info *expected, const vxg_info *found);

/* Checks the request, and writes its voxels if it has any. */
vxg_status file_write_as(const file_format *format, const write_request *request);
/* A header, and the data file that it names, which differs from it in the extension. */
vxg_status file_write_detached(const write_request *request, const char *extension,
                               output_filler *fill_data, output_header_filler *fill_header);
vxg_status require_one_slice(const char *format, const vxg_info *info, int64_t longest_side);

/* NULL, with a message, if there is no such format or this build lacks it. */
const file_format *format_for_reading(const char *path);
const file_format *format_for_writing(const char *path);
/* Whether these first 8 bytes look like an old DICOM file's, which has no signature. */
bool dicom_starts_bare(const char *start);

extern const file_format dicom_format, jpeg_format, metaimage_format, nifti_format, npy_format,
    nrrd_format, png_format, raw_format, series_format, tiff_format, vtk_format;

#endif
