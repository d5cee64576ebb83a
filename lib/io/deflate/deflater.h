/* Makes one ordinary zlib or gzip stream on several threads. Its bytes depend on the data and the
 * levels alone: neither on the number of threads, nor on how the data are divided among calls. */
#ifndef IO_DEFLATE_DEFLATER_H
#define IO_DEFLATE_DEFLATER_H

#include "core/text.h"
#include "io/deflate/compressor.h"
#include "io/deflate/framing.h"

/* The most that it holds for each thread. */
enum { DEFLATER_BYTES = 6 << 20 };

typedef struct deflater deflater;

/* Takes the stream's next bytes. It is called in any thread, but in one at a time. */
typedef vxg_status deflate_sink(void *user, const void *bytes, size_t count);

/* NULL, with a message, if it fails. */
deflater *deflater_new(framing kind, deflate_levels levels, deflate_sink *sink, void *user);
vxg_status deflater_write(deflater *self, const void *bytes, size_t count);
vxg_status deflater_finish(deflater *self);
void deflater_free(deflater *self);

/* Replaces `stream` by a whole one, such as a strip's or a chunk's of a larger image. */
vxg_status deflate_whole(framing kind, deflate_levels levels, const void *bytes, size_t count,
                         text *stream);

#endif
