/* ISA-L's inflater on a bare deflate stream in a file. It can start at any block. Places in the
 * stream count bits from the file's start, since blocks need not start on a byte. */
#ifndef IO_DEFLATE_DECODER_H
#define IO_DEFLATE_DECODER_H

#include <isa-l/igzip_lib.h>
#include <voxgraft/status.h>

/* A stream may refer to this many of the bytes that it gave last. */
enum { WINDOW_BYTES = 1 << 15 };

/* A plain value: a copy goes on from the same place. */
typedef struct decoder {
    struct inflate_state state;
    int64_t offset;   /* of the next byte to fetch */
    int skipped_bits; /* of that byte, if it is the first */
} decoder;

/* Where a decoder fetches its bytes. Each thread needs its own. */
typedef struct decoder_source {
    int descriptor;
    uint8_t buffer[1 << 18];
} decoder_source;

/* `window` is NULL at the start of a stream. */
void decoder_start(decoder *self, int64_t bit, const uint8_t *window);
/* Gives fewer bytes than there is `room` for only if the stream or the file ends, or if it has
 * come to `last_bit`. */
vxg_status decoder_run(decoder *self, decoder_source *from, int64_t last_bit, uint8_t *to,
                       size_t room, size_t *made);
/* Forgets the bytes that wait in the source, so that another source can be used. */
void decoder_detach(decoder *self);

/* Where a stream in memory ends, from its block at `bit` on, or -1. `spare` must have room for a
 * window, and for what the blocks hold. */
int64_t decoder_find_end(decoder *self, const uint8_t *bytes, size_t count, int64_t bit,
                         uint8_t *spare, size_t room);

/* The first bit that it has not used. */
int64_t decoder_place(const decoder *self);
/* Whether a block starts at `bit`, and it has given all that comes before, and nothing more. */
bool decoder_is_at_block(const decoder *self, int64_t bit);
bool decoder_has_ended(const decoder *self);

vxg_status fail_damaged_stream(const char *cause);

#endif
