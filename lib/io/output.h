/* Writes a file that takes its name only when it is complete. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "core/text.h"

typedef struct output output;

typedef enum output_packing { OUTPUT_PLAIN, OUTPUT_ZLIB, OUTPUT_GZIP } output_packing;

/* Fails if it is plain already that no file can be written there. */
vxg_status output_check(const char *path);

/* Has `fill` write a new file, and then puts it in the place of what was at `path`. */
typedef vxg_status output_filler(output *to, const void *data);
vxg_status output_replace(const char *path, output_filler *fill, const void *data);

/* `data_name` is what the header should call the data file, and `data_bytes` is its size. */
typedef vxg_status output_header_filler(output *to, const void *data, const char *data_name,
                                        int64_t data_bytes);

/* A header with a data file beside it. */
typedef struct output_pair {
    const char *header_path, *data_path;
    output_filler *fill_data;
    output_header_filler *fill_header;
    bool header_names_data;
} output_pair;

vxg_status output_replace_pair(const output_pair *pair, const void *data);

/* What is written from now on is packed in this way. Ends the stream before. */
vxg_status output_pack(output *to, output_packing packing);
vxg_status output_write(output *to, const void *bytes, size_t count);
/* Writes the text and frees it. */
vxg_status output_take_text(output *to, text *header);
vxg_status output_write_big_endian(output *to, const void *samples, size_t size, int64_t count);
/* How many bytes have been written. */
int64_t output_size(const output *to);
/* Goes back to the start, to write the header again. */
vxg_status output_rewind(output *to);
/* For a library that seeks and writes by itself. */
int output_descriptor(const output *to);

#endif
