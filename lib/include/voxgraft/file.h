/* Image files. The filters `read` and `write` are built on these functions.
 *
 * A path names a file, a Zarr store, a folder of DICOM files, or a numbered series such as
 * "slice%03d.png". In a file's name, %% is a percent sign. */
#ifndef VOXGRAFT_FILE_H
#define VOXGRAFT_FILE_H

#include <voxgraft/info.h>
#include <voxgraft/metadata.h>

/* It belongs to one thread at a time. */
typedef struct vxg_file vxg_file;

/* What becomes of a DICOM series whose slices are not evenly spaced. */
typedef enum vxg_uneven_slices {
    VXG_UNEVEN_REFUSED = 0,
    VXG_UNEVEN_STACKED,  /* as they are, at their mean step, and so not where they belong */
    VXG_UNEVEN_RESAMPLED /* linearly */
} vxg_uneven_slices;

typedef struct vxg_file_options {
    size_t struct_size;
    /* Which series of a DICOM folder: its place in the list, its UID or its description. */
    const char *series;
    /* The first and last number of a numbered series. NULL for all that are there. */
    const int64_t *numbers;
    /* If set, the file has no header that counts, and holds such an image. */
    const vxg_info *raw;
    int64_t raw_offset; /* bytes before the voxels, or -1 if the voxels are the file's last bytes */
    bool raw_big_endian;
    /* Which array of an HDF5 file, such as "exchange/data". NULL for its only one. */
    const char *dataset;
    int64_t level; /* of an OME-Zarr pyramid; 0 is the finest */
    /* Of a DICOM series with several images in each place: which one, from 0. NULL for all. */
    const int64_t *volume;
    vxg_uneven_slices uneven;
    double slice_step; /* of resampled slices, even if they were even; 0 for their narrowest */
    VXG_RESERVED(3);
} vxg_file_options;

#define VXG_FILE_OPTIONS(...)                                                                      \
    ((vxg_file_options){.struct_size = sizeof(vxg_file_options), __VA_ARGS__})

/* Reads the header, and refuses one that promises more than the file can hold. */
VXG_API vxg_file *vxg_file_open(const char *path);
VXG_API vxg_file *vxg_file_open_with(const char *path, const vxg_file_options *options);
/* The same for DICOM files in any order. `paths` ends with NULL, and `options` may be NULL. */
VXG_API vxg_file *vxg_file_open_list(const char *const *paths, const vxg_file_options *options);
VXG_API void vxg_file_close(vxg_file *file);

VXG_API const vxg_info *vxg_file_info(const vxg_file *file);
VXG_API const vxg_metadata *vxg_file_metadata(const vxg_file *file);
/* Reads `count` consecutive slices along the last axis into packed host memory. */
VXG_API vxg_status vxg_file_read(vxg_file *file, int64_t first, int64_t count, void *voxels);
/* Holds no descriptor until the next vxg_file_read, which opens the file again. */
VXG_API void vxg_file_suspend(vxg_file *file);
/* Whether the file, or one that its header names, was rewritten or removed since it was opened. */
VXG_API bool vxg_file_changed(const vxg_file *file);

/* A DICOM series. Its text is UTF-8, and empty where the files have none. */
typedef struct vxg_series {
    const char *uid, *description, *modality;
    int64_t series_number;    /* the scanner's; the option `series` takes the index plus 1 */
    const char *const *files; /* in the order of the slices, up to a NULL */
    const vxg_info *info;     /* what opening it without options gives, or else NULL */
    const char *refusal;      /* and then why */
    VXG_RESERVED(8);
} vxg_series;

/* The series of a DICOM folder or file. */
typedef struct vxg_series_list vxg_series_list;

VXG_API vxg_series_list *vxg_series_list_new(const char *path);
/* Lends one until the list is freed. NULL after the last. */
VXG_API const vxg_series *vxg_series_at(const vxg_series_list *list, int index);
VXG_API void vxg_series_list_free(vxg_series_list *list);

enum {
    VXG_WRITE_COMPRESSED = 1 << 0,
    /* Lets the metadata's DICOM tags, which name the patient, into a file of another format. */
    VXG_WRITE_DICOM_TAGS = 1 << 1
};
/* A flag that compresses at a level from 1, the quickest, to 9, which gives the smallest files. */
#define VXG_WRITE_LEVEL(level) ((unsigned)(level) << 8)
/* Whether a TIFF has pages for each component, or pixels with all. By default, only channels get
 * pages. Other formats ignore these. */
enum { VXG_WRITE_HYPERSTACK = 1 << 16, VXG_WRITE_INTERLEAVED = 1 << 17 };
/* For a Zarr store: version 2 in place of 3, and one compressor, which implies compression. */
enum {
    VXG_WRITE_ZARR_2 = 1 << 18,
    VXG_WRITE_GZIP = 1 << 19,
    VXG_WRITE_ZSTD = 1 << 20,
    VXG_WRITE_BLOSC = 1 << 21
};

/* How labels are written as a DICOM segmentation. */
typedef enum vxg_segmentation {
    VXG_SEGMENTATION_NONE = 0,
    VXG_SEGMENTATION_BINARY,   /* frames of bits for each segment; these may overlap */
    VXG_SEGMENTATION_LABEL_MAP /* frames of labels, which only recent programs read */
} vxg_segmentation;

/* For the functions that end in _with, in place of the flags alone. */
typedef struct vxg_write_options {
    size_t struct_size;
    unsigned flags;
    /* The file gets what its format can hold of this. A writer takes a reference. */
    const vxg_metadata *metadata;
    /* For DICOM. The series that the image is derived from: its path, and which one there. */
    const char *reference, *reference_series;
    const char *description; /* of the new series */
    vxg_segmentation segmentation;
    bool quantize; /* values that 16 bits cannot hold are rounded, with a slope and an intercept */
    VXG_RESERVED(8);
} vxg_write_options;

#define VXG_WRITE_OPTIONS(...)                                                                     \
    ((vxg_write_options){.struct_size = sizeof(vxg_write_options), __VA_ARGS__})

/* Whether the format that the extension names can hold such an image at this path. */
VXG_API vxg_status vxg_file_check_write(const char *path, const vxg_info *info, unsigned flags);
VXG_API vxg_status vxg_file_check_write_with(const char *path, const vxg_info *info,
                                             const vxg_write_options *options);
/* Replaces what is at `path` only once the new image is complete. */
VXG_API vxg_status vxg_file_write(const char *path, const vxg_info *info, const void *voxels,
                                  unsigned flags);
VXG_API vxg_status vxg_file_write_with(const char *path, const vxg_info *info, const void *voxels,
                                       const vxg_write_options *options);

/* Writes an image of any format by pieces, in bounded memory. It fills a temporary file, and what
 * is at `path` stays, and can be read, until the commit. It belongs to one thread at a time. */
typedef struct vxg_writer vxg_writer;

/* `shared` is NULL for a new temporary file, or what vxg_writer_share gave for the same image. */
VXG_API vxg_writer *vxg_writer_new(const char *path, const vxg_info *info, unsigned flags,
                                   const char *shared);
VXG_API vxg_writer *vxg_writer_new_with(const char *path, const vxg_info *info,
                                        const vxg_write_options *options, const char *shared);
/* Writes `count` consecutive slices along the last axis. Each slice comes once, in any order;
 * compressed files are quickest in rising order. After a failure the writer can only be freed. */
VXG_API vxg_status vxg_writer_write(vxg_writer *writer, int64_t first, int64_t count,
                                    const void *voxels);
/* Puts the temporary file in the place of what was at the path. Fails if slices are missing. */
VXG_API vxg_status vxg_writer_commit(vxg_writer *writer);
/* Removes the temporary file, unless it was committed. */
VXG_API void vxg_writer_free(vxg_writer *writer);

/* The temporary file's path, by which writers in other processes add their slices. Their commits
 * only flush, and must all come before this writer's, which trusts that no slice is missing. NULL
 * if it fails. */
VXG_API const char *vxg_writer_share(vxg_writer *writer);

/* Files that take their places together: all of them, or after a failure none. It belongs to one
 * thread at a time, the same as the pipelines that add to it. */
typedef struct vxg_transaction vxg_transaction;

VXG_API vxg_transaction *vxg_transaction_new(void);
/* Adds an image whose slices are all written. It takes the writer over, even if it fails. */
VXG_API vxg_status vxg_transaction_add(vxg_transaction *transaction, vxg_writer *writer);
/* Adds a file of any other kind, such as a table. The bytes are not needed afterwards. */
VXG_API vxg_status vxg_transaction_add_bytes(vxg_transaction *transaction, const char *path,
                                             const void *bytes, size_t count);
/* Fails if two of its files have one path. Whatever the outcome, it can then take new files. */
VXG_API vxg_status vxg_transaction_commit(vxg_transaction *transaction);
/* Abandons the files that were not committed. */
VXG_API void vxg_transaction_free(vxg_transaction *transaction);

#endif
