/* Reads bzip2 streams from a file, one after another, and checks their checksums. */
#ifndef IO_BZIP2_H
#define IO_BZIP2_H

#include <voxgraft/status.h>

typedef struct bzip2_reader bzip2_reader;

/* Of the stream at `offset`. NULL, with a message, without memory or without the library. */
bzip2_reader *bzip2_new(int64_t offset);
void bzip2_free(bzip2_reader *self);
/* Gets at least one byte from `position` of the decoded stream, or none at its end. The position
 * lies no further on than all that was read so far. The descriptor may change between calls. */
vxg_status bzip2_read(bzip2_reader *self, int descriptor, int64_t position, void *bytes,
                      size_t count, size_t *got);

enum { BZIP2_END_BYTES = 11 };
/* Whether a file's last bytes are those of a stream. */
bool bzip2_is_end(const unsigned char last[BZIP2_END_BYTES]);

#endif
