#include "io/dicom/elements.h"

#include "core/error.h"
#include "io/format.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { PREAMBLE_BYTES = 128, META_GROUP = 2, MARKER_GROUP = 0xfffe, DEEPEST_NESTING = 16 };

static const uint32_t FILE_CLASS = 0x00020002, TRANSFER_SYNTAX = 0x00020010, CLASS = 0x00080016,
                      ROWS = 0x00280010, SPECTROSCOPY_DATA = 0x56000020,
                      FLOAT_PIXEL_DATA = 0x7fe00008, DOUBLE_PIXEL_DATA = 0x7fe00009,
                      PIXEL_DATA = 0x7fe00010, ITEM = 0xfffee000, ITEM_END = 0xfffee00d,
                      SEQUENCE_END = 0xfffee0dd, UNDEFINED_LENGTH = UINT32_MAX;

typedef struct syntax {
    bool is_explicit, is_big_endian;
} syntax;

typedef struct element {
    uint32_t tag, length;
    char kind[3]; /* the value representation, if the file gives one */
} element;

static vxg_status fail_damaged(const input *from)
{
    return vxg_fail(VXG_ERROR_IO, "the DICOM element before byte %" PRId64 " is damaged",
                    input_position(from));
}

static uint32_t short_at(const unsigned char *bytes, syntax in)
{
    return (uint32_t)(bytes[in.is_big_endian] | bytes[!in.is_big_endian] << 8);
}

static uint32_t long_at(const unsigned char *bytes, syntax in)
{
    return in.is_big_endian ? __builtin_bswap32(little_endian_u32(bytes))
                            : little_endian_u32(bytes);
}

static bool has_long_length(const char *kind)
{
    return is_one_of(kind, "OB|OD|OF|OL|OV|OW|SQ|SV|UC|UN|UR|UT|UV");
}

static bool names_a_kind(const unsigned char *bytes)
{
    char kind[3] = {(char)bytes[0], (char)bytes[1]};
    return bytes[0] < 'a' && bytes[1] < 'a' &&
           (has_long_length(kind) ||
            is_one_of(kind, "AE|AS|AT|CS|DA|DS|DT|FD|FL|IS|LO|LT|PN|SH|SL|SS|ST|TM|UI|UL|US"));
}

/* `start` is the element's first 8 bytes. */
static vxg_status finish_element(input *from, syntax in, const unsigned char *start, element *read)
{
    *read = (element){.tag = short_at(start, in) << 16 | short_at(start + 2, in),
                      .length = long_at(start + 4, in)};
    if (!in.is_explicit || read->tag >> 16 == MARKER_GROUP)
        return VXG_OK;
    if (!names_a_kind(start + 4))
        return fail_damaged(from);
    memcpy(read->kind, start + 4, 2);
    read->length = short_at(start + 6, in);
    if (has_long_length(read->kind)) {
        unsigned char length[4];
        TRY(input_read(from, length, sizeof length));
        read->length = long_at(length, in);
    }
    return VXG_OK;
}

static vxg_status read_element(input *from, syntax in, element *read)
{
    unsigned char start[8];
    TRY(input_read(from, start, sizeof start));
    return finish_element(from, in, start, read);
}

/* Where a file does not say so, a sequence shows by its first item. GDCM is never asked for the
 * items of a private one. */
static bool may_be_unmarked_sequence(element at)
{
    return is_one_of(at.kind, "|UN") && at.length >= 8 && at.length != UNDEFINED_LENGTH &&
           (at.tag >> 16) % 2 == 0 && at.tag < FLOAT_PIXEL_DATA;
}

/* Skips a value. A sequence holds items, and these hold elements, or fragments of pixels. */
// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_NESTING bounds it
static vxg_status skip_value(input *from, syntax in, element outer, bool in_pixels, int depth)
{
    bool is_item = outer.tag == ITEM, is_open = outer.length == UNDEFINED_LENGTH;
    int64_t end = is_open ? INT64_MAX : input_position(from) + outer.length;
    element inner = {0};
    if (may_be_unmarked_sequence(outer)) {
        TRY(read_element(from, (syntax){0}, &inner));
        if (inner.tag != ITEM)
            return input_skip(from, outer.length - 8);
    } else if (!is_open && (is_item ? in_pixels : strcmp(outer.kind, "SQ") != 0)) {
        return input_skip(from, outer.length);
    }
    bool can_be_open =
        is_item ? !in_pixels : is_one_of(outer.kind, "|SQ|UN") || outer.tag == PIXEL_DATA;
    if (!can_be_open)
        return fail_damaged(from);
    if (depth / 2 >= DEEPEST_NESTING) /* a sequence and its item */
        return vxg_fail(VXG_ERROR_IO, "DICOM sequences are nested over %d deep", DEEPEST_NESTING);
    if (strcmp(outer.kind, "UN") == 0)
        in = (syntax){0};
    for (bool is_read = inner.tag == ITEM; is_read || input_position(from) < end; is_read = false) {
        if (!is_read)
            TRY(read_element(from, in, &inner));
        if (inner.tag == (is_item ? ITEM_END : SEQUENCE_END))
            return inner.length == 0 ? VXG_OK : fail_damaged(from);
        if (is_item ? inner.tag >> 16 == MARKER_GROUP : inner.tag != ITEM)
            return fail_damaged(from);
        TRY(skip_value(from, in, inner, outer.tag == PIXEL_DATA, depth + 1));
    }
    return input_position(from) == end ? VXG_OK : fail_damaged(from);
}

static vxg_status read_uid(input *from, element at, char uid[65])
{
    if (at.length > 64)
        return fail_damaged(from);
    char whole[65] = "";
    TRY(input_read(from, whole, at.length));
    trim(whole);
    memcpy(uid, whole, sizeof whole);
    return VXG_OK;
}

/* Reads the group that describes the file, and then the first 8 bytes after it. */
static vxg_status read_meta_group(input *from, char class_uid[65], char transfer[65],
                                  unsigned char start[8])
{
    for (;;) {
        TRY(input_read(from, start, 8));
        if (short_at(start, (syntax){0}) != META_GROUP)
            return VXG_OK;
        syntax in = {.is_explicit = names_a_kind(start + 4)};
        element at;
        TRY(finish_element(from, in, start, &at));
        if (at.length == UNDEFINED_LENGTH || strcmp(at.kind, "SQ") == 0)
            return fail_damaged(from);
        char *uid = at.tag == TRANSFER_SYNTAX                 ? transfer
                    : at.tag == FILE_CLASS && at.length <= 64 ? class_uid
                                                              : NULL;
        TRY(uid ? read_uid(from, at, uid) : input_skip(from, at.length));
    }
}

static const char *unread_compression(const char *transfer)
{
    const char *end = after_prefix(transfer, "1.2.840.10008.1.2.4.");
    long kind = end ? strtol(end, NULL, 10) : 0;
    return kind >= 201 && kind <= 205   ? "HTJ2K (High-Throughput JPEG 2000)"
           : kind >= 110 && kind <= 112 ? "JPEG XL"
           : kind >= 100 && kind <= 108 ? "MPEG video"
                                        : NULL;
}

static vxg_status inflate_to_end(input *from, z_stream *stream)
{
    unsigned char packed[1 << 12], inflated[1 << 14];
    for (int outcome = Z_OK; outcome != Z_STREAM_END;) {
        if (stream->avail_in == 0) {
            size_t got = 0;
            TRY(input_read_some(from, packed, sizeof packed, &got));
            stream->next_in = packed;
            stream->avail_in = (uInt)got;
        }
        stream->next_out = inflated;
        stream->avail_out = sizeof inflated;
        outcome = inflate(stream, Z_NO_FLUSH);
        if (outcome == Z_MEM_ERROR)
            return error_no_memory();
        if (outcome != Z_OK && outcome != Z_STREAM_END)
            return vxg_fail(VXG_ERROR_IO, "the deflated file is truncated or damaged");
    }
    return VXG_OK;
}

/* `start` is the stream's first 8 bytes. */
static vxg_status check_deflated(input *from, unsigned char *start)
{
    z_stream stream = {.next_in = start, .avail_in = 8};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return error_no_memory();
    vxg_status status = inflate_to_end(from, &stream);
    inflateEnd(&stream);
    return status;
}

static vxg_status walk(input *from, dicom_outline *outline)
{
    char transfer[65] = "";
    unsigned char start[8];
    TRY(read_meta_group(from, outline->class_uid, transfer, start));
    outline->unread_compression = unread_compression(transfer);
    if (strcmp(transfer, "1.2.840.10008.1.2.1.99") == 0) { /* all the rest is deflated */
        outline->is_image = outline->is_compressed = true;
        outline->end = outline->pixel_bytes = input_file_size(from);
        return check_deflated(from, start);
    }
    syntax in = {names_a_kind(start + 4), strcmp(transfer, "1.2.840.10008.1.2.2") == 0};
    element at;
    TRY(finish_element(from, in, start, &at));
    for (;;) {
        if (at.tag >> 16 == MARKER_GROUP)
            return fail_damaged(from);
        int64_t before = input_position(from);
        outline->is_image = (outline->is_image || at.tag == ROWS) && at.tag != SPECTROSCOPY_DATA;
        outline->stops_early &= at.tag < ROWS;
        TRY(at.tag == CLASS && at.length <= 64 ? read_uid(from, at, outline->class_uid)
                                               : skip_value(from, in, at, false, 0));
        if (at.tag == PIXEL_DATA || at.tag == FLOAT_PIXEL_DATA || at.tag == DOUBLE_PIXEL_DATA) {
            outline->is_compressed = at.length == UNDEFINED_LENGTH;
            outline->end = input_position(from);
            outline->pixel_bytes = outline->end - before;
        }
        if (at.tag == PIXEL_DATA || input_position(from) == input_file_size(from))
            return VXG_OK;
        TRY(read_element(from, in, &at));
    }
}

vxg_status dicom_outline_file(const char *path, dicom_outline *outline)
{
    char start[PREAMBLE_BYTES + 4] = {0};
    size_t length = 0;
    *outline = (dicom_outline){0};
    TRY(input_file_start(path, start, sizeof start, &length));
    outline->has_signature = memcmp(start + PREAMBLE_BYTES, "DICM", 4) == 0;
    outline->is_dicom = outline->has_signature || dicom_starts_bare(start);
    /* A preamble is mostly zeros, and a bare file starts with a small group. */
    outline->stops_early = outline->is_dicom ||
                           (length < sizeof start && (unsigned char)start[0] <= 8 && start[1] == 0);
    if (!outline->is_dicom)
        return VXG_OK;
    input *from = input_open(path);
    if (!from)
        return vxg_last_status();
    vxg_status status = input_skip(from, outline->has_signature ? sizeof start : 0);
    if (status == VXG_OK)
        status = walk(from, outline);
    input_close(from);
    return status;
}
