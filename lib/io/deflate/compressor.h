/* Deflates a chunk of bytes by itself. What it gives refers to nothing before the chunk and ends on
 * a byte, so chunks that were deflated on different threads can be joined into one stream. */
#ifndef IO_DEFLATE_COMPRESSOR_H
#define IO_DEFLATE_COMPRESSOR_H

#include <voxgraft/status.h>

enum { CHUNK_BYTES = 1 << 20, LONGEST_ZEROS = 16 << 20 };

/* How hard to search for repeats, from 1 to 9. 0 means the default. */
typedef struct deflate_levels {
    int level;
    /* Masks gain much more from a search. Unless `level` is 1, they get at least these. */
    int plain_masks; /* with two values, in long runs */
    int other_masks;
} deflate_levels;

typedef struct compressor compressor;

/* It lasts until the compressor's next call. */
typedef struct deflated {
    const uint8_t *bytes;
    size_t count;
} deflated;

/* NULL without memory. */
compressor *compressor_new(deflate_levels levels);
void compressor_free(compressor *self);

/* Takes up to CHUNK_BYTES. */
vxg_status compressor_deflate(compressor *self, const uint8_t *bytes, size_t count,
                              bool ends_stream, deflated *result);
/* Up to LONGEST_ZEROS, as one chunk. */
vxg_status compressor_deflate_zeros(compressor *self, size_t count, deflated *result);

#endif
