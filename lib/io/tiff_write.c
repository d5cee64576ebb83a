#include "io/tiff_write.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/deflate/deflater.h"
#include "io/tiff_page.h"
#include "io/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STRIP_BYTES = 1 << 20,
    MOST_COMPONENTS = 1024,
    MOST_HYPERSTACK_PAGES = 1000000,
    RUN_ALIGNMENT = 16
};

/* Whether each component gets pages of its own. ITK takes such pages for slices, so what it can
 * read stays interleaved, unless it is known to be channels. Three or four bytes are mostly a
 * colour, which formats such as MetaImage cannot say. */
static bool has_channel_pages(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (info->components == 1 || request->options.flags & VXG_WRITE_INTERLEAVED)
        return false;
    if (request->options.flags & VXG_WRITE_HYPERSTACK || info->components == 2)
        return true;
    if (info->kind == VXG_KIND_COLOUR)
        return false;
    const char *marked = vxg_metadata_get(request->metadata, HYPERSTACK_KEY);
    if (info->size[3] > 1 || info->components > MOST_COMPONENTS ||
        (marked && same_word(marked, "true")))
        return true;
    bool could_be_colour = info->type == VXG_U8 && info->components <= 4;
    return tiff_is_named_ome(request->path) && !could_be_colour;
}

/* The same samples as a plain stack of the file's pages. */
static vxg_info as_pages(const write_request *request)
{
    vxg_info pages = request->info;
    int64_t channels = has_channel_pages(request) ? pages.components : 1;
    pages.components /= channels;
    pages.size[2] *= channels * pages.size[3];
    pages.size[3] = 1;
    return pages;
}

vxg_status tiff_check_write(const write_request *request)
{
    vxg_info pages = as_pages(request);
    if (vxg_type_size(pages.type) == 8 || pages.components == 2)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a TIFF that ITK or ImageJ opens has neither 64-bit samples nor 2 "
                        "interleaved components, so it cannot hold %s",
                        info_format(&request->info).text);
    int most_pages = pages.size[2] > request->info.size[2] ? MOST_HYPERSTACK_PAGES : UINT16_MAX;
    if (pages.size[0] > INT32_MAX || pages.size[1] > INT32_MAX || pages.size[2] > most_pages ||
        pages.components > MOST_COMPONENTS)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "TIFF holds up to %d pages and %d interleaved components, not %s",
                        most_pages, MOST_COMPONENTS, info_format(&request->info).text);
    return VXG_OK;
}

static bool set_description(TIFF *tiff, const write_request *request)
{
    vxg_info pages = as_pages(request);
    text description = {0};
    tiff_describe(request, &pages, &description);
    bool is_set = !description.failed &&
                  (description.length == 0 ||
                   TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, text_string(&description)));
    text_free(&description);
    return is_set;
}

/* Centimetres are a unit that both ITK and ImageJ understand. */
static bool set_spacing(TIFF *tiff, const vxg_info *info)
{
    return TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 10 / info->spacing[0]) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 10 / info->spacing[1]);
}

static bool set_samples(TIFF *tiff, const vxg_info *info)
{
    static const uint16_t unspecified[MOST_COMPONENTS], alpha[] = {EXTRASAMPLE_UNASSALPHA};
    bool is_colour = info->components > 1;
    int extra = (int)info->components - (is_colour ? 3 : 1);
    int format = !vxg_type_is_integer(info->type)  ? SAMPLEFORMAT_IEEEFP
                 : vxg_type_lowest(info->type) < 0 ? SAMPLEFORMAT_INT
                                                   : SAMPLEFORMAT_UINT;
    return TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)info->components) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)vxg_type_size(info->type)) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                        is_colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           (!extra ||
            TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, extra, extra == 1 ? alpha : unspecified));
}

static int64_t row_bytes(const vxg_info *info)
{
    return info->size[0] * (int64_t)info_voxel_bytes(info);
}

static int64_t strip_rows(const vxg_info *info)
{
    return min_i64(max_i64(STRIP_BYTES / row_bytes(info), 1), info->size[1]);
}

static bool start_page(TIFF *tiff, const write_request *request, int64_t page)
{
    const vxg_info pages = as_pages(request), *info = &pages;
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)info->size[0]) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)info->size[1]) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows(info)) &&
           TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                        request->compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE) &&
           set_samples(tiff, info) && set_spacing(tiff, info) &&
           (page > 0 || set_description(tiff, request));
}

static vxg_status start_file(tiff_handle *handle, output *to, const write_request *request)
{
    bool is_big = vxg_info_bytes(&request->info) > INT32_MAX || ends_with(request->path, ".btf");
    int descriptor = fcntl(output_descriptor(to), F_DUPFD_CLOEXEC, 0);
    return tiff_open(handle, descriptor, request->path, is_big ? "w8" : "w");
}

/* ---- Uncompressed: all directories, and then the pixels in one run, as ImageJ expects ---- */

static bool write_directory(TIFF *tiff, const write_request *request, int64_t page,
                            int64_t run_start)
{
    const vxg_info pages = as_pages(request), *info = &pages;
    uint64_t *offsets = NULL, *counts = NULL;
    if (!start_page(tiff, request, page) || !TIFFWriteCheck(tiff, false, "Voxgraft") ||
        !TIFFGetField(tiff, TIFFTAG_STRIPOFFSETS, &offsets) ||
        !TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &counts))
        return false;
    int64_t height = info->size[1], rows = strip_rows(info);
    for (int64_t y = 0; y < height; y += rows) {
        offsets[y / rows] = (uint64_t)(run_start + (page * height + y) * row_bytes(info));
        counts[y / rows] = (uint64_t)(min_i64(rows, height - y) * row_bytes(info));
    }
    return TIFFWriteDirectory(tiff);
}

/* Leaves their length in *run_start. */
static vxg_status write_directories(output *to, const write_request *request, int64_t *run_start)
{
    tiff_handle handle = {0};
    TRY(output_rewind(to));
    TRY(output_resize(to, 0));
    TRY(start_file(&handle, to, request));
    vxg_status status = VXG_OK;
    for (int64_t page = 0; status == VXG_OK && page < as_pages(request).size[2]; page++)
        if (!write_directory(handle.tiff, request, page, *run_start))
            status = tiff_failure(&handle, "cannot write");
    tiff_close(&handle);
    *run_start =
        divide_up(lseek(output_descriptor(to), 0, SEEK_END), RUN_ALIGNMENT) * RUN_ALIGNMENT;
    return status;
}

/* The first pass finds where the pixels will start. */
static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    int64_t run_start = RUN_ALIGNMENT;
    TRY(write_directories(to, request, &run_start));
    TRY(write_directories(to, request, &run_start));
    return output_resize(to, run_start);
}

/* ---- Compressed: strips are deflated on several threads, and libtiff stores them in order ---- */

typedef struct encoder {
    tiff_handle handle;
    char *strip; /* gathers one that comes in parts */
} encoder;

/* Strips are numbered through all pages. */
typedef struct strip_run {
    tiff_handle *handle;
    const write_request *request;
    vxg_info pages;
    int64_t first;
    const char *voxels;
    text *streams; /* one for each worker */
} strip_run;

static int64_t page_strips(const vxg_info *info)
{
    return divide_up(info->size[1], strip_rows(info));
}

static int64_t strip_of_row(const vxg_info *info, int64_t row)
{
    return row / info->size[1] * page_strips(info) + row % info->size[1] / strip_rows(info);
}

static int64_t first_row(const vxg_info *info, int64_t strip)
{
    return strip / page_strips(info) * info->size[1] + strip % page_strips(info) * strip_rows(info);
}

static vxg_status deflate_strip(void *data, int64_t index, int worker)
{
    const strip_run *run = data;
    const vxg_info *info = &run->pages;
    int64_t row = first_row(info, run->first + index);
    int64_t rows = first_row(info, run->first + index + 1) - row;
    return deflate_whole(FRAMING_ZLIB, run->request->levels,
                         run->voxels + (row - first_row(info, run->first)) * row_bytes(info),
                         (size_t)(rows * row_bytes(info)), &run->streams[worker]);
}

static vxg_status store_strip(void *data, int64_t index, int worker)
{
    const strip_run *run = data;
    const text *stream = &run->streams[worker];
    TIFF *tiff = run->handle->tiff;
    int64_t strips = page_strips(&run->pages), strip = (run->first + index) % strips;
    errno = 0;
    bool ok = (strip > 0 || start_page(tiff, run->request, (run->first + index) / strips)) &&
              TIFFWriteRawStrip(tiff, (uint32_t)strip, stream->characters,
                                (tmsize_t)stream->length) >= 0 &&
              (strip < strips - 1 || TIFFWriteDirectory(tiff));
    return ok ? VXG_OK : tiff_failure(run->handle, "cannot write");
}

static vxg_status write_strips(encoder *self, const write_request *request, int64_t first,
                               int64_t count, const char *voxels)
{
    int workers = tasks_workers(count, DEFLATER_BYTES);
    strip_run run = {&self->handle, request, as_pages(request),
                     first,         voxels,  calloc((size_t)workers, sizeof(text))};
    if (!run.streams)
        return error_no_memory();
    vxg_status status = tasks_run(
        workers, count, (task_steps){.first = deflate_strip, .in_order = store_strip}, &run);
    for (int i = 0; i < workers; i++)
        text_free(&run.streams[i]);
    free(run.streams);
    return status;
}

static vxg_status encode_rows(void *state, output *to, const write_request *request, int64_t first,
                              int64_t count, const void *voxels)
{
    encoder *self = state;
    const vxg_info pages = as_pages(request), *info = &pages;
    int64_t channels = request->info.components / info->components;
    first *= channels; /* the bytes of one of the image's rows fill a row for each channel */
    int64_t bytes = row_bytes(info), end = first + count * channels;
    if (first == 0) {
        if (!(self->strip = malloc((size_t)(strip_rows(info) * bytes))))
            return error_no_memory();
        TRY(start_file(&self->handle, to, request));
    }
    for (int64_t row = first, next = 0; row < end; row = next) {
        const char *from = (const char *)voxels + (row - first) * bytes;
        int64_t strip = strip_of_row(info, row), filled = row - first_row(info, strip);
        int64_t whole = filled ? 0 : strip_of_row(info, end) - strip;
        next = min_i64(first_row(info, strip + max_i64(whole, 1)), end);
        if (!whole)
            memcpy(self->strip + filled * bytes, from, (size_t)((next - row) * bytes));
        if (strip_of_row(info, next) > strip)
            TRY(write_strips(self, request, strip, max_i64(whole, 1), whole ? from : self->strip));
    }
    return VXG_OK;
}

static void close_encoder(void *state)
{
    encoder *self = state;
    tiff_close(&self->handle);
    free(self->strip);
}

vxg_status tiff_lay_out(const write_request *request, file_layout *layout)
{
    static const row_encoder rows = {sizeof(encoder), encode_rows, close_encoder};
    layout->has_planar_slices = has_channel_pages(request);
    if (request->compress)
        layout->encoder = &rows;
    else
        layout->write_header = write_header;
    return VXG_OK;
}
