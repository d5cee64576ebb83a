#include "io/deflate/inflater.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/deflate/framing.h"
#include "io/deflate/speculation.h"
#include "io/descriptor.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    GZIP_FIRST_BYTE = 0x1f,
    /* One thread's reads are short enough to be in the cache for their checksum. */
    SERIAL_BYTES = 1 << 20,
    /* Long sections waste least on their second decoder, and many share out best. */
    SECTIONS_PER_WORKER = 5,
    SHORTEST_SECTION = 1 << 20,
    LONGEST_SECTION = 24 << 20,
    LEAST_COMPRESSED_SECTION = 1 << 16,
    /* Parts of an image shrink more than others, so a section has room for this many usual ones. */
    SECTION_SLACK = 3,
    SCRATCH_SECTIONS = 2 * SECTION_SLACK + 1
};

/* A gzip file may be several streams in a row, which it calls members. */
typedef enum phase { BEFORE_MEMBER, IN_MEMBER, AFTER_MEMBER } phase;

struct inflater_state {
    decoder decoder;
    phase phase;
    checksum sum; /* of the member so far */
    int64_t made;
};

struct inflater {
    inflater_state now;
    int64_t end, expected;
    bool stays_serial;
    decoder_source source;
};

inflater *inflater_new(int64_t offset, int64_t end, int64_t expected)
{
    inflater *self = malloc(sizeof *self);
    if (self) {
        decoder_start(&self->now.decoder, 8 * offset, NULL);
        self->now.phase = BEFORE_MEMBER;
        self->now.made = 0;
        self->end = end;
        self->expected = expected;
        self->stays_serial = false;
    }
    return self;
}

void inflater_free(inflater *self)
{
    free(self);
}

static vxg_status fail_early_end(void)
{
    return vxg_fail(VXG_ERROR_IO, "the file is truncated: its compressed data end early");
}

/* With Z_BLOCK, zlib stops where the first block starts. */
static vxg_status pass_header(inflater *self, z_stream *header, int64_t offset)
{
    enum { AT_BLOCK = 128, HEADER_STEP = 1 << 12 };
    uint8_t *bytes = self->source.buffer;
    while (!(header->data_type & AT_BLOCK)) {
        size_t got = 0;
        TRY(cancellation_check());
        TRY(descriptor_read(self->source.descriptor, offset + (int64_t)header->total_in, bytes,
                            HEADER_STEP, &got));
        if (got == 0)
            return fail_early_end();
        if (header->total_in == 0)
            self->now.sum =
                checksum_of(*bytes == GZIP_FIRST_BYTE ? FRAMING_GZIP : FRAMING_ZLIB, "", 0);
        header->next_in = header->next_out = bytes;
        header->avail_in = (uInt)got;
        if (inflate(header, Z_BLOCK) != Z_OK)
            return fail_damaged_stream(header->msg ? header->msg : "they need a dictionary");
    }
    return VXG_OK;
}

static vxg_status start_member(inflater *self)
{
    enum { ZLIB_OR_GZIP = MAX_WBITS + 32 };
    int64_t offset = self->now.decoder.offset;
    z_stream header = {0};
    if (inflateInit2(&header, ZLIB_OR_GZIP) != Z_OK)
        return error_no_memory();
    vxg_status status = pass_header(self, &header, offset);
    inflateEnd(&header);
    TRY(status);
    decoder_start(&self->now.decoder, 8 * (offset + (int64_t)header.total_in), NULL);
    self->now.phase = IN_MEMBER;
    return VXG_OK;
}

static vxg_status end_member(inflater *self)
{
    uint8_t wanted[LONGEST_FRAME], found[LONGEST_FRAME];
    size_t count = framing_trailer(self->now.sum, wanted), got = 0;
    int64_t offset = divide_up(decoder_place(&self->now.decoder), 8);
    TRY(descriptor_read(self->source.descriptor, offset, found, count + 1, &got));
    if (got < count)
        return fail_early_end();
    if (memcmp(wanted, found, count) != 0)
        return fail_damaged_stream("their checksum is wrong");
    bool has_more = got > count && found[count] == GZIP_FIRST_BYTE;
    self->now.phase = has_more ? BEFORE_MEMBER : AFTER_MEMBER;
    self->stays_serial |= has_more;
    decoder_start(&self->now.decoder, 8 * (offset + (int64_t)count), NULL);
    return VXG_OK;
}

/* False if the next `count` bytes are too few to divide. */
static bool plan_sections(const inflater *self, int64_t count, speculation *plan)
{
    int64_t inflated_left = self->expected - self->now.made;
    int64_t compressed_left = self->end - decoder_place(&self->now.decoder) / 8;
    if (self->stays_serial || min_i64(count, inflated_left) < 4 * SHORTEST_SECTION ||
        compressed_left <= 0)
        return false;
    bool reaches_end = count >= inflated_left;
    /* A section that reaches past the bytes that are wanted is inflated in vain. */
    count = reaches_end ? inflated_left : count - count / 32;
    double ratio = (double)compressed_left / (double)inflated_left;
    int64_t shortest = max_i64(SHORTEST_SECTION, (int64_t)(LEAST_COMPRESSED_SECTION / ratio));
    int workers = tasks_workers(count / shortest / 2, SCRATCH_SECTIONS * shortest);
    int64_t longest = min_i64(LONGEST_SECTION, tasks_bytes() / workers / SCRATCH_SECTIONS);
    int64_t length = max_i64(min_i64(count / workers / SECTIONS_PER_WORKER, longest), shortest);
    *plan = (speculation){.descriptor = self->source.descriptor,
                          .workers = workers,
                          .compressed_bytes = (int64_t)((double)count * ratio),
                          .sections = divide_up(count, length * workers) * workers,
                          .reaches_end = reaches_end,
                          .section_room = (size_t)(SECTION_SLACK * length)};
    return workers > 1 && length <= LONGEST_SECTION;
}

static vxg_status inflate_member(inflater *self, uint8_t *bytes, size_t count, size_t *got)
{
    decoder *stream = &self->now.decoder;
    speculation plan;
    if (plan_sections(self, (int64_t)count, &plan)) {
        decoder_detach(stream);
        TRY(speculation_run(&plan, stream, bytes, count, got));
        self->stays_serial = !plan.has_paid;
    }
    if (*got == 0)
        TRY(decoder_run(stream, &self->source, INT64_MAX, bytes,
                        count < SERIAL_BYTES ? count : SERIAL_BYTES, got));
    TRY(checksum_add(&self->now.sum, bytes, *got));
    self->now.made += (int64_t)*got;
    return decoder_has_ended(stream) ? end_member(self) : *got ? VXG_OK : fail_early_end();
}

vxg_status inflater_read(inflater *self, int descriptor, void *bytes, size_t count, size_t *got)
{
    self->source.descriptor = descriptor;
    for (*got = 0; *got == 0 && self->now.phase != AFTER_MEMBER;)
        TRY(self->now.phase == BEFORE_MEMBER ? start_member(self)
                                             : inflate_member(self, bytes, count, got));
    return VXG_OK;
}

inflater_state *inflater_save(const inflater *self)
{
    inflater_state *state = malloc(sizeof *state);
    if (state) {
        *state = self->now;
        decoder_detach(&state->decoder);
    }
    return state;
}

void inflater_restore(inflater *self, const inflater_state *state)
{
    self->now = *state;
}
