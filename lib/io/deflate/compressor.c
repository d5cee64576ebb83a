/* ISA-L is several times as fast as libdeflate, and on noisy voxels nearly as good. But it hardly
 * searches, which leaves masks twice as large. So libdeflate takes those, and the higher levels. */
#include "io/deflate/compressor.h"

#include "core/error.h"
#include "core/region.h"
#include "io/deflate/decoder.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    /* Bytes that do not shrink are stored, with 5 more for every 5000 or so. */
    RESULT_BYTES = CHUNK_BYTES + CHUNK_BYTES / 256,
    /* An empty stored block brings the stream to the end of a byte. */
    FLUSH_BYTES = 5,
    QUICK_LEVEL = 2,
    MASK_LEVEL = 6,
    LEVELS = 10,
    MOST_MASK_VALUES = 16
};

struct compressor {
    deflate_levels levels;
    struct libdeflate_compressor *thorough[LEVELS];
    void *zeros;
    struct isal_zstream quick;
    _Alignas(16) uint8_t quick_tables[ISAL_DEF_LVL2_DEFAULT];
    uint8_t quick_result[RESULT_BYTES], thorough_result[RESULT_BYTES];
    decoder walker;
};

compressor *compressor_new(deflate_levels levels)
{
    compressor *self = malloc(sizeof *self);
    if (self) {
        self->levels = levels;
        self->zeros = MAP_FAILED;
        memset(self->thorough, 0, sizeof self->thorough);
    }
    return self;
}

void compressor_free(compressor *self)
{
    if (!self)
        return;
    for (int i = 0; i < LEVELS; i++)
        libdeflate_free_compressor(self->thorough[i]);
    if (self->zeros != MAP_FAILED)
        munmap(self->zeros, LONGEST_ZEROS);
    free(self);
}

static struct isal_zstream *start_quick(compressor *self, const uint8_t *bytes, size_t count,
                                        bool ends_stream)
{
    struct isal_zstream *stream = &self->quick;
    isal_deflate_init(stream);
    stream->level = self->levels.level == 1 ? 1 : QUICK_LEVEL;
    stream->level_buf = self->quick_tables;
    stream->level_buf_size = sizeof self->quick_tables;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)count;
    stream->next_out = self->quick_result;
    stream->avail_out = RESULT_BYTES;
    stream->flush = ends_stream ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = ends_stream;
    return stream;
}

static vxg_status end_quick(const compressor *self, int code, deflated *result)
{
    *result = (deflated){self->quick_result, RESULT_BYTES - self->quick.avail_out};
    return code == COMP_OK && self->quick.avail_out > 0
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO, "ISA-L cannot compress (error %d)", code);
}

/* Without a dictionary, ISA-L's assembly hashes the address of its state by mistake, and now and
 * then gives other bytes for the same data. So the first byte is stored, and is the dictionary. */
static vxg_status deflate_quickly(compressor *self, const uint8_t *bytes, size_t count,
                                  bool ends_stream, deflated *result)
{
    struct isal_zstream *stream = start_quick(self, bytes, count, ends_stream);
    if (count > 0) {
        const uint8_t stored[] = {0, 1, 0, 0xfe, 0xff, bytes[0]};
        memcpy(stream->next_out, stored, sizeof stored);
        stream->next_out += sizeof stored;
        stream->avail_out -= sizeof stored;
        isal_deflate_set_dict(stream, stream->next_in++, 1);
        stream->avail_in--;
    }
    return end_quick(self, isal_deflate(stream), result);
}

/* libdeflate always ends its stream, and does not say where its last block lies. A block's first
 * bit marks it as the last, so setting that bit for a moment makes a decoder show where it ends. */
static vxg_status leave_stream_open(compressor *self, size_t *count)
{
    uint8_t *bytes = self->thorough_result;
    int64_t end = 0;
    for (bool is_last = false; !is_last;) {
        uint8_t *first = &bytes[end / 8], mark = (uint8_t)(1U << end % 8);
        is_last = *first & mark;
        *first |= mark;
        end = decoder_find_end(&self->walker, bytes, *count, end, self->quick_result, RESULT_BYTES);
        *first ^= mark;
        if (end < 0)
            return vxg_fail(VXG_ERROR_IO, "ISA-L cannot read what libdeflate has compressed");
    }
    bytes[end / 8] &= (uint8_t)((1U << end % 8) - 1);
    bytes[end / 8 + 1] = 0;
    *count = (size_t)divide_up(end + 3, 8); /* a stored block's header is three zero bits */
    memcpy(bytes + *count, "\0\0\xff\xff", 4);
    *count += 4;
    return VXG_OK;
}

/* Of a sample of the bytes. It stops soon after MOST_MASK_VALUES. */
static int count_values(const uint8_t *bytes, size_t count)
{
    bool is_seen[256] = {false};
    int values = 0;
    for (size_t i = 0; i < count && values <= MOST_MASK_VALUES; i += count / 4096 | 1) {
        values += !is_seen[bytes[i]];
        is_seen[bytes[i]] = true;
    }
    return values;
}

/* Masks and labels shrink to almost nothing, or if they are speckled, have few values. */
static int choose_level(deflate_levels levels, const uint8_t *bytes, size_t count,
                        size_t quick_count)
{
    int values = count_values(bytes, count);
    if (levels.level == 1 || (quick_count > count / 16 && values > MOST_MASK_VALUES))
        return levels.level;
    int least = values <= 2 && quick_count <= count / 24 ? levels.plain_masks : levels.other_masks;
    return (int)max_i64(levels.level, least ? least : MASK_LEVEL);
}

vxg_status compressor_deflate(compressor *self, const uint8_t *bytes, size_t count,
                              bool ends_stream, deflated *result)
{
    TRY(deflate_quickly(self, bytes, count, ends_stream, result));
    int level = choose_level(self->levels, bytes, count, result->count);
    if (level <= QUICK_LEVEL)
        return VXG_OK;
    struct libdeflate_compressor **thorough = &self->thorough[level];
    if (!*thorough && !(*thorough = libdeflate_alloc_compressor(level)))
        return error_no_memory();
    size_t smaller = libdeflate_deflate_compress(*thorough, bytes, count, self->thorough_result,
                                                 RESULT_BYTES - FLUSH_BYTES);
    if (smaller == 0 || smaller + (ends_stream ? 0 : FLUSH_BYTES) >= result->count)
        return VXG_OK;
    *result = (deflated){self->thorough_result, smaller};
    return ends_stream ? VXG_OK : leave_stream_open(self, &result->count);
}

/* This call of ISA-L writes such a run without a search. Pages that are only read take no memory.
 */
vxg_status compressor_deflate_zeros(compressor *self, size_t count, deflated *result)
{
    if (self->zeros == MAP_FAILED)
        self->zeros = mmap(NULL, LONGEST_ZEROS, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (self->zeros == MAP_FAILED)
        return error_no_memory();
    return end_quick(self, isal_deflate_stateless(start_quick(self, self->zeros, count, false)),
                     result);
}
