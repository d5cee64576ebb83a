#include "io/tiff_page.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "io/grid.h"
#include "io/input.h"
#include "io/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How much a codec can shrink its input: deflate, LZW, PackBits and JPEG; and the others. */
enum { BEST_COMMON_RATIO = 1 << 12, BEST_RATIO = 1 << 16 };

/* ---- Handles ---- */

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    tiff_handle *handle = data;

    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        snprintf(handle->complaint, sizeof handle->complaint, "%s", strerror(errno));
    else
        vsnprintf(handle->complaint, sizeof handle->complaint, format, arguments);
    return 1;
}

static int on_warning(TIFF *tiff, void *data, const char *module, const char *format,
                      va_list arguments)
{
    (void)tiff, (void)module, (void)arguments;
    ((tiff_handle *)data)->lost_a_tag |= strstr(format, "IO error") != NULL;
    return 1;
}

vxg_status tiff_failure(tiff_handle *handle, const char *what)
{
    return vxg_fail(VXG_ERROR_IO, "%s: %s", what,
                    *handle->complaint ? handle->complaint : "libtiff gives no reason");
}

vxg_status tiff_open(tiff_handle *handle, int descriptor, const char *path, const char *mode)
{
    if (descriptor < 0)
        return system_failure("cannot open", path);
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (options) {
        TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, handle);
        TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
        errno = 0;
        handle->tiff = TIFFFdOpenExt(descriptor, path, mode, options);
        TIFFOpenOptionsFree(options);
    }
    if (handle->tiff)
        return VXG_OK;
    close(descriptor);
    const char *what = *mode == 'r' ? "the file is truncated or no TIFF" : "cannot write";
    return options ? tiff_failure(handle, what) : error_no_memory();
}

void tiff_close(tiff_handle *handle)
{
    if (handle->tiff)
        TIFFClose(handle->tiff);
    handle->tiff = NULL;
}

/* ---- Describing ---- */

static vxg_type sample_type(int format, int bits)
{
    if (format == SAMPLEFORMAT_IEEEFP)
        return bits == 16 ? VXG_U16 : bits == 32 ? VXG_F32 : bits == 64 ? VXG_F64 : VXG_ANY_TYPE;
    if (format == SAMPLEFORMAT_INT)
        return bits == 8    ? VXG_I8
               : bits == 16 ? VXG_I16
               : bits == 32 ? VXG_I32
               : bits == 64 ? VXG_I64
                            : VXG_ANY_TYPE;
    if ((format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) || bits < 1)
        return VXG_ANY_TYPE;
    return bits <= 8    ? VXG_U8
           : bits <= 16 ? VXG_U16
           : bits == 32 ? VXG_U32
           : bits == 64 ? VXG_U64
                        : VXG_ANY_TYPE;
}

/* As in ITK, a palette of greys gives one component, and one of small numbers gives u8. */
static vxg_status describe_palette(TIFF *tiff, tiff_page *page)
{
    const uint16_t **colours = page->palette;
    if (page->bits > 16 || page->samples != 1 ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &colours[0], &colours[1], &colours[2]))
        return vxg_fail(VXG_ERROR_IO, "the palette is missing or does not fit the samples");
    page->info.type = VXG_U8;
    for (int entry = 0; entry < 1 << page->bits; entry++)
        for (int colour = 0; colour < 3; colour++) {
            if (colours[colour][entry] > UINT8_MAX)
                page->info.type = VXG_U16;
            if (colours[colour][entry] != colours[0][entry])
                page->info.components = 3;
        }
    return VXG_OK;
}

static vxg_status describe_samples(const tiff_handle *handle, tiff_page *page)
{
    TIFF *tiff = handle->tiff;
    uint16_t format = SAMPLEFORMAT_UINT, planar = PLANARCONFIG_CONTIG;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &page->compression);
    TIFFGetField(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetField(tiff, TIFFTAG_PLANARCONFIG, &planar);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page->photometric);
    if (page->photometric == PHOTOMETRIC_PALETTE && handle->ignores_palette)
        page->photometric = PHOTOMETRIC_MINISBLACK;
    page->is_half = format == SAMPLEFORMAT_IEEEFP && page->bits == 16;
    page->is_planar = planar == PLANARCONFIG_SEPARATE && page->samples > 1;
    page->info.type = sample_type(format, page->bits);
    page->info.components = page->samples;
    if (page->photometric == PHOTOMETRIC_RGB || page->photometric == PHOTOMETRIC_YCBCR ||
        page->photometric == PHOTOMETRIC_PALETTE)
        page->info.kind = VXG_KIND_COLOUR;
    if (!page->info.type)
        return vxg_fail(VXG_ERROR_IO, "samples of %d bits in format %d are no pixel type",
                        page->bits, format);
    if (!TIFFIsCODECConfigured(page->compression))
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "libtiff lacks the compression with number %d",
                        page->compression);
    if (page->photometric == PHOTOMETRIC_YCBCR && page->compression != COMPRESSION_JPEG)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "YCbCr is read only with JPEG compression");
    if (page->photometric == PHOTOMETRIC_YCBCR)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    return page->photometric == PHOTOMETRIC_PALETTE ? describe_palette(tiff, page) : VXG_OK;
}

vxg_status tiff_page_describe(tiff_handle *handle, tiff_page *page)
{
    TIFF *tiff = handle->tiff;
    *page = (tiff_page){.info = VXG_INFO(),
                        .photometric = PHOTOMETRIC_MINISBLACK,
                        .orientation = ORIENTATION_TOPLEFT};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page->height);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &page->orientation);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page->block_height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &page->block_height);
        page->block_height = (uint32_t)min_i64(page->block_height, page->height);
        page->block_width = page->width;
    }
    if (!page->block_width || !page->block_height)
        return vxg_fail(VXG_ERROR_IO, "a page has empty strips or tiles");
    bool is_transposed = page->orientation >= ORIENTATION_LEFTTOP;
    grid_reset(&page->info, 2);
    page->info.size[is_transposed] = page->width;
    page->info.size[!is_transposed] = page->height;
    TRY(describe_samples(handle, page));
    page->is_plain = !TIFFIsTiled(tiff) && !page->is_planar && !page->palette[0] &&
                     page->bits % 8 == 0 && page->orientation == ORIENTATION_TOPLEFT;
    return VXG_OK;
}

static int64_t block_row_bytes(const tiff_page *page)
{
    return divide_up(
        (int64_t)page->block_width * (page->is_planar ? 1 : page->samples) * page->bits, 8);
}

/* libtiff takes a directory that is cut off before its link to the next one for the last. */
static bool has_whole_directory(TIFF *tiff, int64_t file_size)
{
    bool is_big = TIFFIsBigTIFF(tiff);
    int count_bytes = is_big ? 8 : 2, entry_bytes = is_big ? 20 : 12, link_bytes = is_big ? 8 : 4;
    int64_t start = (int64_t)TIFFCurrentDirOffset(tiff), entries = 0;
    unsigned char count[8];
    if (pread(TIFFFileno(tiff), count, (size_t)count_bytes, start) != count_bytes)
        return false;
    for (int byte = 0; byte < 2; byte++) /* libtiff accepts no more entries than these count */
        entries |= count[TIFFIsBigEndian(tiff) ? count_bytes - 1 - byte : byte] << 8 * byte;
    return start + count_bytes + entries * entry_bytes + link_bytes <= file_size;
}

vxg_status tiff_directory_check(tiff_handle *handle, int64_t file_size)
{
    return handle->lost_a_tag || !has_whole_directory(handle->tiff, file_size)
               ? vxg_fail(VXG_ERROR_IO, "the file is truncated: it ends within a page's tags")
               : VXG_OK;
}

vxg_status tiff_page_check(tiff_handle *handle, const tiff_page *page, int64_t file_size)
{
    TIFF *tiff = handle->tiff;
    bool is_tiled = TIFFIsTiled(tiff);
    uint32_t blocks = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    double held = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        double bytes = (double)TIFFGetStrileByteCount(tiff, block);
        double end = (double)TIFFGetStrileOffset(tiff, block) + bytes;
        if (bytes == 0)
            return vxg_fail(VXG_ERROR_IO, "the file is truncated: a strip or tile is missing");
        if (end > (double)file_size)
            return fail_truncated(end < 0x1p62 ? (int64_t)end : INT64_MAX, file_size);
        held += bytes;
    }
    int kind = page->compression;
    bool is_common = kind == COMPRESSION_LZW || kind == COMPRESSION_ADOBE_DEFLATE ||
                     kind == COMPRESSION_DEFLATE || kind == COMPRESSION_PACKBITS ||
                     kind == COMPRESSION_JPEG;
    double rows = is_tiled ? (double)blocks * page->block_height
                           : (double)page->height * (page->is_planar ? page->samples : 1);
    double least = rows * (double)block_row_bytes(page) /
                   (kind == COMPRESSION_NONE ? 1
                    : is_common              ? BEST_COMMON_RATIO
                                             : BEST_RATIO);
    return held < least ? fail_truncated(least < 0x1p62 ? (int64_t)least : INT64_MAX, (int64_t)held)
                        : VXG_OK;
}

/* ---- Reading ---- */

/* A strip or tile: where it starts, how much of it lies in the page, and which plane it is of. */
typedef struct block {
    int64_t x, y, width, height;
    int plane;
} block;

/* Samples that fill no whole bytes are packed with the highest bit first. */
static unsigned packed_sample(const unsigned char *row, int64_t index, int bits)
{
    if (bits == 8)
        return row[index];
    if (bits == 16)
        return ((const uint16_t *)row)[index];
    unsigned value = 0;
    for (int64_t bit = index * bits; bit < (index + 1) * bits; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

static void store_narrow(char *voxel, vxg_type type, int64_t component, unsigned value)
{
    if (type == VXG_U8)
        ((uint8_t *)voxel)[component] = (uint8_t)value;
    else
        ((uint16_t *)voxel)[component] = (uint16_t)value;
}

static void convert_pixel(const tiff_page *page, const unsigned char *row, int64_t x, int plane,
                          char *voxel)
{
    int64_t samples = page->is_planar ? 1 : page->samples;
    vxg_type type = page->info.type;
    if (page->palette[0]) {
        unsigned entry = packed_sample(row, x, page->bits);
        for (int colour = 0; colour < page->info.components; colour++)
            store_narrow(voxel, type, colour, page->palette[colour][entry]);
    } else if (page->bits % 8 == 0) {
        int64_t size = page->bits / 8;
        memcpy(voxel + plane * size, row + x * samples * size, (size_t)(samples * size));
    } else {
        for (int64_t sample = 0; sample < samples; sample++) {
            unsigned value = packed_sample(row, x * samples + sample, page->bits);
            if (page->bits < 8) { /* spread from black to white, as in PNG */
                value = value * UINT8_MAX / ((1U << page->bits) - 1);
                value = page->photometric == PHOTOMETRIC_MINISWHITE ? UINT8_MAX - value : value;
            }
            store_narrow(voxel, type, plane + sample, value);
        }
    }
}

/* Where a stored pixel is shown. */
static void orient(const tiff_page *page, int64_t x, int64_t y, int64_t shown[2])
{
    int turn = (page->orientation - 1) % 4; /* top left, top right, bottom right, bottom left */
    bool is_transposed = page->orientation >= ORIENTATION_LEFTTOP;
    shown[is_transposed] = x;
    shown[!is_transposed] = y;
    if (turn == 1 || turn == 2)
        shown[0] = page->info.size[0] - 1 - shown[0];
    if (turn >= 2)
        shown[1] = page->info.size[1] - 1 - shown[1];
}

static void place_block(const tiff_page *page, block at, const unsigned char *bytes,
                        const tiff_rows *rows)
{
    bool is_run = page->orientation == ORIENTATION_TOPLEFT && page->bits % 8 == 0 &&
                  !page->is_planar && !page->palette[0] &&
                  rows->voxel_bytes == info_voxel_bytes(&page->info);
    for (int64_t y = 0; y < at.height; y++, bytes += block_row_bytes(page))
        for (int64_t x = 0; x < (is_run ? 1 : at.width); x++) {
            int64_t shown[2];
            orient(page, at.x + x, at.y + y, shown);
            if (shown[1] < rows->first || shown[1] >= rows->first + rows->count)
                continue;
            int64_t voxel = (shown[1] - rows->first) * page->info.size[0] + shown[0];
            char *to = rows->voxels + (size_t)voxel * rows->voxel_bytes;
            if (is_run)
                memcpy(to, bytes, (size_t)at.width * rows->voxel_bytes);
            else
                convert_pixel(page, bytes, x, at.plane, to);
        }
}

static vxg_status decode_block(tiff_handle *handle, const tiff_page *page, block at, void *bytes)
{
    TIFF *tiff = handle->tiff;
    uint32_t x = (uint32_t)at.x, y = (uint32_t)at.y;
    uint16_t plane = (uint16_t)at.plane;
    tmsize_t wanted = at.height * block_row_bytes(page);
    tmsize_t got =
        TIFFIsTiled(tiff)
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), bytes, wanted)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), bytes, wanted);
    return got == wanted ? VXG_OK : tiff_failure(handle, "the pixels are truncated or damaged");
}

/* `spare` is allocated when a block cannot be decoded straight into its place. */
static vxg_status read_block(tiff_handle *handle, const tiff_page *page, block at,
                             const tiff_rows *rows, unsigned char **spare)
{
    int64_t first[2], last[2], end = rows->first + rows->count;
    orient(page, at.x, at.y, first);
    orient(page, at.x + at.width - 1, at.y + at.height - 1, last);
    if (max_i64(first[1], last[1]) < rows->first || min_i64(first[1], last[1]) >= end)
        return VXG_OK;
    if (page->is_plain && rows->voxel_bytes == info_voxel_bytes(&page->info) &&
        first[1] >= rows->first && last[1] < end)
        return decode_block(handle, page, at,
                            rows->voxels + (at.y - rows->first) * block_row_bytes(page));
    if (!*spare && !(*spare = calloc(page->block_height, (size_t)block_row_bytes(page))))
        return error_no_memory();
    TRY(decode_block(handle, page, at, *spare));
    place_block(page, at, *spare, rows);
    return VXG_OK;
}

vxg_status tiff_page_read(tiff_handle *handle, const tiff_page *page, const tiff_rows *rows)
{
    unsigned char *spare = NULL;
    vxg_status status = VXG_OK;
    for (int plane = 0; plane < (page->is_planar ? page->samples : 1); plane++)
        for (int64_t y = 0; y < page->height; y += page->block_height)
            for (int64_t x = 0; status == VXG_OK && x < page->width; x += page->block_width) {
                block at = {x, y, min_i64(page->block_width, page->width - x),
                            min_i64(page->block_height, page->height - y), plane};
                status = read_block(handle, page, at, rows, &spare);
            }
    free(spare);
    return status;
}
