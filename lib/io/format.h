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
    bool compress;
    deflate_levels levels;
    /* What any format may store: no stale key, and DICOM tags only if the user asked for them. */
    vxg_metadata *metadata;
    vxg_write_options options; /* as given, so their metadata is for DICOM files alone */
    const char *temporary;     /* for one of numbered files: where its voxels wait; else NULL */
} write_request;

/* A library that takes an image's rows in order, and writes the whole file. */
typedef struct row_encoder {
    size_t state_size; /* it starts zeroed */
    /* Rows count through all slices. The first one starts the file, and the last one ends it. */
    vxg_status (*encode)(void *state, output *to, const write_request *request, int64_t first,
                         int64_t count, const void *voxels);
    void (*close)(void *state); /* NULL if the state owns nothing */
} row_encoder;

/* `data_name` is what the header should call its data file, or NULL, and `data_bytes` is the size
 * of the voxels as they are stored. */
typedef vxg_status header_writer(output *to, const write_request *request, const char *data_name,
                                 int64_t data_bytes);

/* How an image is written: by an encoder, or as a header and then the voxels in one run. */
typedef struct file_layout {
    const row_encoder *encoder;
    header_writer *write_header;
    /* If header and voxels are two files: the first, and the second or else the extension of a
     * name that is chosen at the commit. The paths are new strings. */
    char *header_path, *data_path;
    const char *data_extension;
    bool header_counts_bytes; /* so it is written again at the end, at the same length */
    output_packing packing;
    bool big_endian;      /* it starts as the host's */
    bool is_planar;       /* each component is a whole image, in the order of component_of_plane */
    bool mirrors_vectors; /* the first two of those planes, of floats, change their sign */
    bool has_planar_slices; /* each component of an x-y slice is a whole picture */
    deflate_levels levels;  /* they start as the request's */
} file_layout;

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
    /* Closes what it holds open, so that `read` opens it again. NULL if that is nothing. */
    void (*suspend)(void *state);

    /* Refuses what the format cannot hold. NULL if it holds everything. */
    vxg_status (*check_write)(const write_request *request);
    vxg_status (*lay_out)(const write_request *request, file_layout *layout);
} file_format;

typedef struct file_stamp file_stamp;

struct vxg_file {
    const file_format *format;
    char *path;
    hash version;             /* of the file at `path`, when its header was read */
    vxg_file_options options; /* what they point to lasts only while the file is being opened */
    const char *const
        *listed;      /* likewise: the DICOM files that count in place of `path`, or NULL */
    bool is_numbered; /* it is read as one of numbered files */
    vxg_info info;
    vxg_metadata *metadata; /* the format adds to it by vxg_metadata_set */
    stored_voxels stored;
    output *decoded_rows; /* see rows.h */
    int64_t pieces_read;
    void *state;
    LIST(file_stamp) stamps;
};

vxg_file *file_open_numbered(const char *path, const vxg_file_options *options);
/* Notes the present state of a further file that the image depends on, for vxg_file_changed. */
vxg_status file_watch(vxg_file *file, const char *path);
vxg_status file_take_watches(vxg_file *file, vxg_file *from);
size_t file_slice_bytes(const vxg_file *file);
/* Fails unless type, components and sizes agree. */
vxg_status file_require_same_layout(const vxg_info *expected, const vxg_info *found);

/* The data files that a header names, whatever state they are in. None if it cannot be read. */
vxg_status file_list_data(const file_format *format, const char *header, path_list *paths);

/* Call layout_free even if this fails. */
vxg_status layout_make(const write_request *request, file_layout *layout);
void layout_free(file_layout *layout);
/* Has the header name a data file with this extension. */
vxg_status layout_detach(file_layout *layout, const char *path, const char *extension);
vxg_status require_one_slice(const char *format, const vxg_info *info, int64_t longest_side);

/* NULL, with a message, if there is no such format or this build lacks it. */
const file_format *format_for_reading(const char *path);
const file_format *format_for_writing(const char *path);
/* Whether a single file of this name may hold several images. */
bool format_has_series(const char *path);
const file_format *format_of_dicom(void);
bool format_is_dicom(const file_format *format);
bool has_dicom_extension(const char *path);
/* Whether these first 8 bytes look like an old DICOM file's, which has no signature. */
bool dicom_starts_bare(const char *start);

extern const file_format hdf5_format, mgh_format, mrc_format;
extern const file_format dicom_format, jpeg_format, metaimage_format, nifti_format, npy_format,
    nrrd_format, png_format, raw_format, series_format, tiff_format, vtk_format, zarr_format;

#endif
