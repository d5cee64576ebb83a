/* Reading by pieces where a decoder can only start at the top of the picture, as in PNG and JPEG.
 * From the second piece on, the rows come from a temporary file into which all were decoded. */
#ifndef IO_ROWS_H
#define IO_ROWS_H

#include "io/format.h"

/* Where the decoded rows from `first` up to `end` go. */
typedef struct row_target {
    int64_t first, end;
    size_t row_bytes;
    unsigned char *voxels; /* all these rows, or one on its way to the file */
    output *file;
} row_target;

/* The memory for a row, or NULL if it is not wanted. */
unsigned char *row_place(const row_target *rows, int64_t y);
/* Brings back what an earlier pass stored there. */
vxg_status row_recall(const row_target *rows, int64_t y);
vxg_status row_store(const row_target *rows, int64_t y);

typedef vxg_status row_decoder(vxg_file *file, const row_target *rows);
vxg_status rows_read(vxg_file *file, row_decoder *decode, int64_t first, int64_t count,
                     void *voxels);

#endif
