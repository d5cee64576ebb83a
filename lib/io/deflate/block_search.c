#include "io/deflate/block_search.h"

#include "core/region.h"
#include "io/descriptor.h"

#include <endian.h>
#include <string.h>

/* These bound the time that a stream without such blocks, or a crafted one, can cost. */
enum { LONGEST_SCAN = 1 << 19, MOST_TRIALS = 2000, HEADER_BYTES = 16 };

/* At least 57 bits. */
static uint64_t bits_at(const uint8_t *bytes, int64_t bit)
{
    uint64_t word;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return le64toh(word) >> bit % 8;
}

/* RFC 1951, section 3.2.7: a block with its own codes that is not the last, whose counts of codes
 * are in range, and whose code for code lengths is complete. About one place in 2000 passes. */
static bool could_be_header(const uint8_t *bytes, int64_t bit)
{
    uint64_t counts = bits_at(bytes, bit);
    if ((counts >> 3 & 31) > 29 || (counts >> 8 & 31) > 29)
        return false;
    uint64_t lengths = bits_at(bytes, bit + 17) & ((1ULL << 3 * ((counts >> 13 & 15) + 4)) - 1);
    unsigned used = 0; /* in 128ths of all codes */
    for (; lengths && used <= 128; lengths >>= 3)
        used += 128U >> (lengths & 7) & 127;
    return used == 128;
}

static bool inflates_from(block_search *self, int64_t bit)
{
    size_t made = 0;
    decoder_start(&self->trial, bit, self->window);
    return decoder_run(&self->trial, &self->source, bit + 8 * (WINDOW_BYTES / 2), self->inflated,
                       sizeof self->inflated, &made) == VXG_OK &&
           !decoder_has_ended(&self->trial);
}

static int64_t find_header(block_search *self, int64_t offset, int64_t count)
{
    enum { STEP = 48 };
    int trials = 0;
    for (int64_t first = 0; first + STEP <= 8 * (count - HEADER_BYTES); first += STEP) {
        uint64_t bits = bits_at(self->bytes, first);
        /* The places where the bits 0, 0 and 1 follow each other. */
        uint64_t starts = ~bits & ~bits >> 1 & bits >> 2 & ((1ULL << STEP) - 1);
        for (; starts; starts &= starts - 1) {
            int64_t bit = first + __builtin_ctzll(starts);
            if (!could_be_header(self->bytes, bit))
                continue;
            if (inflates_from(self, 8 * offset + bit))
                return 8 * offset + bit;
            if (++trials == MOST_TRIALS)
                return NO_BLOCK;
        }
    }
    return NO_BLOCK;
}

/* The block after a flush is best. It is easy to find, and in our own streams it needs no window.
 */
int64_t block_search_run(block_search *self, int64_t offset, int64_t count)
{
    size_t got = 0;
    if (descriptor_read(self->source.descriptor, offset, self->bytes,
                        (size_t)min_i64(count, LONGEST_SEARCH), &got) != VXG_OK)
        return NO_BLOCK;
    memset(self->window, 0, sizeof self->window);
    const uint8_t *flush = memmem(self->bytes, got, "\0\0\xff\xff", 4);
    int64_t after_flush = flush ? 8 * (offset + (flush + 4 - self->bytes)) : NO_BLOCK;
    return flush && inflates_from(self, after_flush)
               ? after_flush
               : find_header(self, offset, min_i64((int64_t)got, LONGEST_SCAN));
}
