/* Writes a file that takes its name only when it is complete. Until then it is a draft. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "core/text.h"

typedef struct output output;

typedef enum output_packing { OUTPUT_PLAIN, OUTPUT_ZLIB, OUTPUT_GZIP } output_packing;

/* Fails if it is plain already that no file can be written there. */
vxg_status output_check(const char *path);

/* These three set *to even if they fail. */
vxg_status output_open(const char *path, output **to);
/* A file beside `path` that never takes its place. */
vxg_status output_open_scratch(const char *path, output **to);
/* Another process's draft, which output_share has named. */
vxg_status output_join(const char *path, const char *draft, output **to);
/* Gives the draft its final size and a name, which lasts as long as `to`. */
vxg_status output_share(output *to, int64_t size, const char **draft);
/* Has a draft take another path in the same folder, and leave the file at its own alone. */
vxg_status output_redirect(output *to, const char *path);
/* Puts the draft in the place of what was at its path. One that was joined is only flushed. */
vxg_status output_commit(output *to);
/* Removes a draft that was neither committed nor joined. */
void output_free(output *to);

/* Opens a draft, has `fill` write it, and commits it. */
typedef vxg_status output_filler(output *to, const void *data);
vxg_status output_replace(const char *path, output_filler *fill, const void *data);

/* `data_name` is what the header should call the data file, and `data_bytes` is its size. */
typedef vxg_status output_header_filler(output *to, const void *data, const char *data_name,
                                        int64_t data_bytes);

/* A header in a file of its own. */
typedef struct output_header {
    const char *path;
    output_header_filler *fill;
    const void *data;
    bool names_data;
} output_header;

vxg_status output_commit_with_header(output *voxels, const output_header *header);

/* What is written from now on is packed in this way. A change ends the stream before. */
vxg_status output_pack(output *to, output_packing packing);
vxg_status output_write(output *to, const void *bytes, size_t count);
/* Writes the text and frees it. */
vxg_status output_take_text(output *to, text *header);
/* How many bytes the file has, those of output_write_at aside. */
int64_t output_size(const output *to);
vxg_status output_resize(output *to, int64_t size);
/* Goes back to the start, to write the header again. */
vxg_status output_rewind(output *to);
/* For a library that seeks and writes by itself. */
int output_descriptor(const output *to);

/* False for a device or a pipe, which is written directly and from front to back. */
bool output_can_seek(const output *to);
vxg_status output_write_at(output *to, int64_t offset, const void *bytes, size_t count);
vxg_status output_read_at(output *from, int64_t offset, void *bytes, size_t count);

#endif
