/* Voxels that lie in one run, in one file or shared equally among several: most formats' data. */
#ifndef IO_STORED_H
#define IO_STORED_H

#include "io/bookmarks.h"
#include "io/path.h"
#include "io/samples.h"

typedef enum stored_encoding {
    STORED_RAW,
    STORED_DEFLATED,
    STORED_BZIP2,
    STORED_TEXT
} stored_encoding;

enum { STORED_AT_END = -1 };

typedef struct stored_voxels {
    /* The format fills these in. */
    path_list paths;
    stored_encoding encoding;
    bool big_endian;
    vxg_type type; /* if it is not the image's */
    rescaling rescaling;
    int plane_axes;           /* how many of the image's axes run faster than the components */
    bool has_lower_triangles; /* the components come in the order of component_of_plane */
    int64_t offset;           /* bytes to skip in each file, */
    int64_t skipped_lines;    /* then lines, */
    int64_t skipped_bytes;    /* then bytes after inflating, or STORED_AT_END */
    int64_t compressed_bytes; /* what the header says, if anything */

    int64_t part_samples;
    LIST(hash) versions; /* of the files, when the header was read */
    /* The file that was read last stays open, so it can be read even after it has been replaced. */
    input *stream;
    int64_t part, next_sample; /* within that part */
    bookmarks bookmarks;
} stored_voxels;

vxg_status stored_add_file(stored_voxels *stored, const char *path);
/* Whether a header means numbered files by this name, and not one file with a % in its name. */
bool stored_names_pattern(const char *header, const char *name);
/* Adds the files of "slice%03d.raw 1 30 1": first and last number, and step. */
vxg_status stored_add_pattern(stored_voxels *stored, const char *header, const char *pattern,
                              int64_t first, int64_t last, int64_t step);
/* Adds the files that the remaining lines of a header name. */
vxg_status stored_add_list(stored_voxels *stored, const char *header, input *lines);
/* Fails unless there is one file for each block of `axes` axes. Further files are dropped. */
vxg_status stored_expect_parts(stored_voxels *stored, int dimension, const int64_t *size,
                               int64_t axes);

/* Checks that the files can hold the image. */
vxg_status stored_prepare(stored_voxels *stored, const vxg_info *info);
/* Consecutive slices along the last axis, as the image has them. */
vxg_status stored_read_slices(stored_voxels *stored, const vxg_info *info, int64_t first,
                              int64_t count, void *voxels);
/* Consecutive samples, in the file's order and type. */
vxg_status stored_read(stored_voxels *stored, int64_t first, int64_t count, void *samples);
/* Closes the file until the next read. */
void stored_suspend(stored_voxels *stored);
void stored_free(stored_voxels *stored);

#endif
