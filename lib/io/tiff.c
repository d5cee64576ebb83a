/* TIFF and BigTIFF, through libtiff: one page or a stack of them, with ImageJ's calibration. */
#include "io/format.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "io/tiff_page.h"
#include "io/tiff_write.h"
#include "io/words.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct tiff_state {
    tiff_handle handle;
    LIST(uint64_t) pages; /* the offsets of their directories */
    vxg_info page_info;
    int64_t channels; /* ImageJ keeps each component on a page of its own */
} tiff_state;

/* ---- Reading ---- */

static bool is_thumbnail(TIFF *tiff)
{
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static vxg_status add_page(tiff_state *self, int64_t file_size)
{
    tiff_page page;
    TRY(tiff_page_describe(&self->handle, &page));
    TRY(tiff_page_check(&self->handle, &page, file_size));
    if (self->pages.count == 0)
        self->page_info = page.info;
    if (file_require_same_layout(&self->page_info, &page.info) != VXG_OK)
        return error_prefix("page %d", self->pages.count + 1);
    return LIST_ADD(self->pages, TIFFCurrentDirOffset(self->handle.tiff));
}

/* Leaves the first page as the current one. */
static vxg_status list_pages(tiff_state *self, int64_t file_size)
{
    TIFF *tiff = self->handle.tiff;
    TRY(add_page(self, file_size));
    while (!TIFFLastDirectory(tiff)) {
        if (!TIFFReadDirectory(tiff))
            return tiff_failure(&self->handle, "the file is truncated or damaged");
        if (!is_thumbnail(tiff))
            TRY(add_page(self, file_size));
    }
    return TIFFSetSubDirectory(tiff, self->pages.items[0])
               ? VXG_OK
               : tiff_failure(&self->handle, "the file is damaged");
}

/* ImageJ's description has lines of "key=value". */
static void imagej_text(const char *description, const char *key, char value[64])
{
    value[0] = '\0';
    for (const char *line = strchr(description, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *rest = after_prefix(skip_blanks(line), key);
        if (rest && *rest == '=')
            snprintf(value, 64, "%.*s", (int)min_i64((int64_t)strcspn(rest + 1, "\r\n"), 63),
                     rest + 1);
    }
}

/* A positive number, or else 0. */
static double imagej_number(const char *description, const char *key)
{
    char word[64];
    number value = 0;
    imagej_text(description, key, word);
    return number_parse(word, &value) && fabsl(value) < INT32_MAX ? fabs((double)value) : 0;
}

static int64_t imagej_count(const char *description, const char *key)
{
    return max_i64((int64_t)imagej_number(description, key), 1);
}

/* The millimetres in one of ImageJ's units, or `otherwise`. */
static double imagej_unit(const char *description, const char *key, double otherwise)
{
    char unit[64];
    imagej_text(description, key, unit);
    return millimetres_in(unit) ? millimetres_in(unit) : otherwise;
}

static void read_spacing(TIFF *tiff, const char *imagej, vxg_info *info)
{
    uint16_t unit = RESUNIT_NONE, orientation = ORIENTATION_TOPLEFT;
    float dots[2] = {0};
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    bool is_transposed = orientation >= ORIENTATION_LEFTTOP;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &dots[is_transposed]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &dots[!is_transposed]);
    double millimetres = unit == RESUNIT_INCH ? 25.4 : unit == RESUNIT_CENTIMETER ? 10 : 0;
    millimetres = imagej_unit(imagej, "unit", millimetres);
    if (millimetres > 0 && dots[0] > 0 && dots[1] > 0) {
        info->spacing[0] = millimetres / dots[0];
        info->spacing[1] = imagej_unit(imagej, "yunit", millimetres) / dots[1];
    }
    double depth = imagej_number(imagej, "spacing"), interval = imagej_number(imagej, "finterval");
    if (depth == 0 && imagej_count(imagej, "slices") > 1)
        depth = 1; /* ImageJ leaves out a spacing of one unit */
    if (depth > 0)
        info->spacing[2] = depth * imagej_unit(imagej, "zunit", imagej_unit(imagej, "unit", 1));
    if (interval > 0 && imagej_count(imagej, "frames") > 1)
        info->spacing[imagej_count(imagej, "slices") > 1 ? 3 : 2] = interval;
}

/* ImageJ orders its pages by channel, then slice, then frame. */
static void arrange_pages(vxg_file *file, const char *imagej, int64_t pages)
{
    tiff_state *self = file->state;
    vxg_info *info = &file->info;
    int64_t channels = imagej_count(imagej, "channels"), slices = imagej_count(imagej, "slices");
    int64_t frames = imagej_count(imagej, "frames");
    if ((double)channels * (double)slices * (double)frames != (double)pages) {
        channels = frames = 1;
        slices = pages;
    }
    self->channels = channels;
    info->components *= channels;
    info->kind = channels > 1 ? VXG_KIND_VECTOR : info->kind;
    if (slices > 1)
        info->size[info->dimension++] = slices;
    if (frames > 1)
        info->size[info->dimension++] = frames;
}

/* Above 4 GB, ImageJ writes one directory, and all the pages' pixels in a row. */
static vxg_status describe_run_of_pages(vxg_file *file)
{
    tiff_state *self = file->state;
    TIFF *tiff = self->handle.tiff;
    file->stored.offset = (int64_t)TIFFGetStrileOffset(tiff, 0);
    file->stored.big_endian = TIFFIsBigEndian(tiff);
    file->stored.plane_axes = self->channels > 1 ? 2 : 0;
    return stored_add_file(&file->stored, file->path);
}

static vxg_status open_handle(const vxg_file *file)
{
    tiff_state *self = file->state;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* Not mapped: a file that shrinks would kill the process. */
    TRY(tiff_open(&self->handle, descriptor, file->path, "rm"));
    vxg_status status = path_require_version(file->path, file->version);
    if (status != VXG_OK)
        tiff_close(&self->handle);
    return status;
}

static vxg_status read_header(vxg_file *file, input *from)
{
    tiff_state *self = file->state;
    TRY(open_handle(file));
    TRY(list_pages(self, input_file_size(from)));
    tiff_page first;
    TRY(tiff_page_describe(&self->handle, &first));
    const char *description = NULL;
    TIFFGetField(self->handle.tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    const char *imagej = description && after_prefix(description, "ImageJ=") ? description : "";
    int64_t images = imagej_count(imagej, "images");
    bool is_run = self->pages.count == 1 && images > 1 && first.is_plain &&
                  first.compression == COMPRESSION_NONE;
    file->info = self->page_info;
    read_spacing(self->handle.tiff, imagej, &file->info);
    arrange_pages(file, imagej, is_run ? images : self->pages.count);
    return is_run ? describe_run_of_pages(file) : VXG_OK;
}

/* Reads some rows of one slice, from a page for each channel. */
static vxg_status read_slice(tiff_state *self, int64_t slice, int64_t first_row, int64_t rows,
                             char *voxels)
{
    size_t page_voxel = info_voxel_bytes(&self->page_info);
    for (int64_t channel = 0; channel < self->channels; channel++) {
        tiff_page page;
        if (!TIFFSetSubDirectory(self->handle.tiff,
                                 self->pages.items[slice * self->channels + channel]))
            return tiff_failure(&self->handle, "the file is damaged");
        TRY(tiff_page_describe(&self->handle, &page));
        TRY(file_require_same_layout(&self->page_info, &page.info));
        tiff_rows target = {first_row, rows, voxels + (size_t)channel * page_voxel,
                            page_voxel * (size_t)self->channels};
        TRY(tiff_page_read(&self->handle, &page, &target));
    }
    return VXG_OK;
}

static vxg_status read_tiff(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    const vxg_info *info = &file->info;
    if (file->stored.paths.count)
        return stored_read_slices(&file->stored, info, first, count, voxels);
    if (!((const tiff_state *)file->state)->handle.tiff)
        TRY(open_handle(file));
    if (info->dimension == 2)
        return read_slice(file->state, 0, first, count, voxels);
    int64_t slices = info->dimension == 4 ? info->size[2] : 1;
    size_t bytes = file_slice_bytes(file) / (size_t)slices;
    for (int64_t i = 0; i < count * slices; i++) {
        TRY(cancellation_check());
        TRY(read_slice(file->state, first * slices + i, 0, info->size[1],
                       (char *)voxels + (size_t)i * bytes));
    }
    return VXG_OK;
}

static void suspend_tiff(void *state)
{
    tiff_close(&((tiff_state *)state)->handle);
}

static void close_tiff(void *state)
{
    tiff_state *self = state;
    tiff_close(&self->handle);
    free(self->pages.items);
}

const file_format tiff_format = {
    .read_header = read_header,
    .read = read_tiff,
    .state_size = sizeof(tiff_state),
    .close = close_tiff,
    .suspend = suspend_tiff,
    .check_write = tiff_check_write,
    .lay_out = tiff_lay_out,
};
