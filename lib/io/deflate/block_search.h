/* Guesses where a block starts in the middle of a deflate stream, which does not mark that. */
#ifndef IO_DEFLATE_BLOCK_SEARCH_H
#define IO_DEFLATE_BLOCK_SEARCH_H

#include "io/deflate/decoder.h"

enum { NO_BLOCK = -1, LONGEST_SEARCH = 5 << 18 };

typedef struct block_search {
    decoder trial;
    decoder_source source;
    uint8_t bytes[LONGEST_SEARCH], window[WINDOW_BYTES], inflated[WINDOW_BYTES];
} block_search;

/* The likely place of a block within `count` bytes from `offset`, in bits, or NO_BLOCK. The search
 * is scratch, of which the source's descriptor must be set. */
int64_t block_search_run(block_search *self, int64_t offset, int64_t count);

#endif
