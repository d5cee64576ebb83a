#include "io/bzip2.h"

/* A mark of 48 bits, a checksum of 32, and up to 7 that fill the last byte. */
bool bzip2_is_end(const unsigned char last[BZIP2_END_BYTES])
{
    uint64_t bits = 0;
    for (int i = 0; i < 7; i++)
        bits = bits << 8 | last[i];
    for (int filling = 0; filling < 8; filling++)
        if ((bits >> filling & UINT64_C(0xffffffffffff)) == UINT64_C(0x177245385090))
            return true;
    return false;
}

#if HAVE_BZIP2

#include "core/cancellation.h"
#include "core/error.h"
#include "core/region.h"
#include "io/descriptor.h"
#include "io/output.h"

#include <bzlib.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 16, LONGEST_READ = 1 << 20 };

/* The decoder's state cannot be saved. So a reader that is sent back starts again, and from then on
 * keeps all that it decodes in a temporary file. */
struct bzip2_reader {
    bz_stream stream;
    bool is_open;
    int64_t start, fetched; /* in the file */
    int64_t decoded;
    bool has_gone_back;
    output *kept; /* NULL where there is no room for it */
    char buffer[BUFFER_BYTES];
};

bzip2_reader *bzip2_new(int64_t offset)
{
    bzip2_reader *self = calloc(1, sizeof *self);
    if (self)
        self->start = self->fetched = offset;
    else
        error_no_memory();
    return self;
}

static void close_stream(bzip2_reader *self)
{
    if (self->is_open)
        BZ2_bzDecompressEnd(&self->stream);
    self->is_open = false;
}

void bzip2_free(bzip2_reader *self)
{
    if (!self)
        return;
    close_stream(self);
    output_free(self->kept);
    free(self);
}

static vxg_status refill(bzip2_reader *self, int descriptor)
{
    size_t got = 0;
    if (self->stream.avail_in > 0)
        return VXG_OK;
    TRY(descriptor_read(descriptor, self->fetched, self->buffer, BUFFER_BYTES, &got));
    self->fetched += (int64_t)got;
    self->stream.next_in = self->buffer;
    self->stream.avail_in = (unsigned)got;
    return VXG_OK;
}

static vxg_status decode(bzip2_reader *self, int descriptor, char *bytes, int64_t count,
                         size_t *got)
{
    bz_stream *stream = &self->stream;
    stream->next_out = bytes;
    stream->avail_out = (unsigned)min_i64(count, LONGEST_READ);
    while (stream->next_out == bytes) {
        TRY(cancellation_check());
        TRY(refill(self, descriptor));
        bool is_at_end = stream->avail_in == 0;
        if (!self->is_open && (is_at_end || (self->decoded > 0 && *stream->next_in != 'B')))
            break;
        if (!self->is_open && BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
            return error_no_memory();
        self->is_open = true;
        int outcome = BZ2_bzDecompress(stream);
        if (outcome == BZ_STREAM_END)
            close_stream(self);
        else if (outcome == BZ_MEM_ERROR)
            return error_no_memory();
        else if (outcome != BZ_OK)
            return vxg_fail(VXG_ERROR_IO, "the bzip2 data are damaged");
        else if (is_at_end && stream->next_out == bytes)
            return vxg_fail(VXG_ERROR_IO, "the file is truncated: its bzip2 stream has no end");
    }
    *got = (size_t)(stream->next_out - bytes);
    if (self->kept && output_write_at(self->kept, self->decoded, bytes, *got) != VXG_OK) {
        output_free(self->kept);
        self->kept = NULL;
    }
    self->decoded += (int64_t)*got;
    return VXG_OK;
}

static void start_again(bzip2_reader *self)
{
    close_stream(self);
    self->stream.avail_in = 0;
    self->fetched = self->start;
    self->decoded = 0;
    if (!self->has_gone_back)
        self->kept = output_try_temporary();
    self->has_gone_back = true;
}

vxg_status bzip2_read(bzip2_reader *self, int descriptor, int64_t position, void *bytes,
                      size_t count, size_t *got)
{
    if (position < self->decoded && self->kept) {
        *got = (size_t)min_i64((int64_t)count, self->decoded - position);
        return output_read_at(self->kept, position, bytes, *got);
    }
    if (position < self->decoded)
        start_again(self);
    while (self->decoded < position) {
        TRY(decode(self, descriptor, bytes, min_i64((int64_t)count, position - self->decoded),
                   got));
        if (*got == 0)
            return VXG_OK;
    }
    return decode(self, descriptor, bytes, (int64_t)count, got);
}

#else

static vxg_status refuse(void)
{
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "this build lacks bzip2: install the package libbz2-dev and build again");
}

bzip2_reader *bzip2_new(int64_t offset)
{
    (void)offset;
    refuse();
    return NULL;
}

void bzip2_free(bzip2_reader *self)
{
    (void)self;
}

vxg_status bzip2_read(bzip2_reader *self, int descriptor, int64_t position, void *bytes,
                      size_t count, size_t *got)
{
    (void)self, (void)descriptor, (void)position, (void)bytes, (void)count;
    *got = 0;
    return refuse();
}

#endif
