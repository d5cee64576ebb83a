/* Writes the bytes of a temporary file, which commit.h later puts in its place. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "io/deflate/deflater.h"

typedef struct output output;

typedef enum output_packing { OUTPUT_PLAIN, OUTPUT_ZLIB, OUTPUT_GZIP } output_packing;

/* Whether it names a device, a pipe or an open descriptor. Those get no temporary file. */
bool output_is_direct(const char *path);
/* Fails if it is plain already that no file can be written there. */
vxg_status output_check(const char *path);
/* Also refuses what is written directly. */
vxg_status output_check_regular(const char *path);

/* These four set *to even if they fail. `path` is where the file belongs. */
vxg_status output_open(const char *path, output **to);
/* A file beside `path` that never takes its place. */
vxg_status output_open_scratch(const char *path, output **to);
/* A temporary file that the caller has named, and removes. */
vxg_status output_open_named(const char *path, const char *temporary, output **to);
/* Another process's temporary file, which output_share has named. */
vxg_status output_join(const char *path, const char *temporary, output **to);
/* A nameless file in $TMPDIR or /var/tmp, or NULL if none can be made. */
output *output_try_temporary(void);
/* Gives the file its final size and a name, which lasts as long as `to`. */
vxg_status output_share(output *to, int64_t size, const char **temporary);
/* Nothing is written after this. A file that was joined is flushed. */
vxg_status output_finish(output *to);
/* Finishes the file and gives its name, to free. NULL for one that was written directly. */
vxg_status output_take_file(output *from, char **temporary);
/* Removes a temporary file that is its own, and was not taken. */
void output_free(output *to);

/* What is written from now on is packed in this way, unless it already is. */
vxg_status output_pack(output *to, output_packing packing, deflate_levels levels);
/* Ends the packed stream, if there is one. */
vxg_status output_end_packing(output *to);
vxg_status output_write(output *to, const void *bytes, size_t count);
/* Writes the text and frees it. */
vxg_status output_take_text(output *to, text *header);
/* How many bytes the file has, those of output_write_at aside. */
int64_t output_size(const output *to);
vxg_status output_resize(output *to, int64_t size);
/* Says how long the file will be, which makes writing it quicker. */
void output_reserve(output *to, int64_t size);
/* Goes back to the start, to write the header again. */
vxg_status output_rewind(output *to);
/* For a library that seeks and writes by itself. */
int output_descriptor(const output *to);

/* False for what is written directly, and so from front to back. */
bool output_can_seek(const output *to);
vxg_status output_write_at(output *to, int64_t offset, const void *bytes, size_t count);
vxg_status output_read_at(output *from, int64_t offset, void *bytes, size_t count);

#endif
