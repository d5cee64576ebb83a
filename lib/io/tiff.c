/* TIFF and BigTIFF, through libtiff: one page or a stack of them, with ImageJ's calibration. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "core/tasks.h"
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
    int64_t block_rows; /* of the first page's strips or tiles, as they are shown */
    int64_t channels;   /* ImageJ keeps each component on a page of its own */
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
    if (self->pages.count == 0) {
        self->page_info = page.info;
        self->block_rows =
            page.orientation >= ORIENTATION_LEFTTOP ? page.block_width : page.block_height;
    }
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

static vxg_status open_handle(const vxg_file *file, tiff_handle *handle)
{
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* Not mapped: a file that shrinks would kill the process. */
    TRY(tiff_open(handle, descriptor, file->path, "rm"));
    vxg_status status = path_require_version(file->path, file->version);
    if (status != VXG_OK)
        tiff_close(handle);
    return status;
}

static vxg_status read_header(vxg_file *file, input *from)
{
    tiff_state *self = file->state;
    TRY(open_handle(file, &self->handle));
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

/* A task reads one band of rows from one slice. Bands start where strips or tiles do. */
typedef struct band_run {
    const vxg_file *file;
    tiff_handle *handles; /* for the workers after the first, which has the file's own */
    int64_t first_slice, first_row, end_row;
    int64_t band_rows, bands; /* in a slice */
    char *voxels;
} band_run;

/* It takes a page for each channel. */
static vxg_status read_band(void *data, int64_t task, int worker)
{
    const band_run *run = data;
    tiff_state *self = run->file->state;
    tiff_handle *handle = worker ? &run->handles[worker] : &self->handle;
    if (!handle->tiff)
        TRY(open_handle(run->file, handle));
    int64_t slice = task / run->bands, band = run->first_row / run->band_rows + task % run->bands;
    int64_t first = max_i64(band * run->band_rows, run->first_row);
    int64_t rows_before = slice * (run->end_row - run->first_row) + first - run->first_row;
    size_t page_voxel = info_voxel_bytes(&self->page_info);
    tiff_rows target = {first, min_i64((band + 1) * run->band_rows, run->end_row) - first,
                        .voxel_bytes = page_voxel * (size_t)self->channels};
    target.voxels =
        run->voxels + (size_t)(rows_before * self->page_info.size[0]) * target.voxel_bytes;
    const uint64_t *pages = &self->pages.items[(run->first_slice + slice) * self->channels];
    for (int64_t channel = 0; channel < self->channels; channel++, target.voxels += page_voxel) {
        tiff_page page;
        if (!TIFFSetSubDirectory(handle->tiff, pages[channel]))
            return tiff_failure(handle, "the file is damaged");
        TRY(tiff_page_describe(handle, &page));
        TRY(file_require_same_layout(&self->page_info, &page.info));
        TRY(tiff_page_read(handle, &page, &target));
    }
    return VXG_OK;
}

static vxg_status read_tiff(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    enum { LEAST_WORKER_BYTES = 1 << 19, BANDS_PER_WORKER = 4 };
    const tiff_state *self = file->state;
    const vxg_info *info = &file->info;
    if (file->stored.paths.count)
        return stored_read_slices(&file->stored, info, first, count, voxels);
    bool is_flat = info->dimension == 2;
    int64_t depth = info->dimension == 4 ? info->size[2] : 1, slices = is_flat ? 1 : count * depth;
    band_run run = {file, .first_slice = is_flat ? 0 : first * depth,
                    .first_row = is_flat ? first : 0,
                    .end_row = is_flat ? first + count : info->size[1], .voxels = voxels};
    int64_t block_bytes =
        min_i64(self->block_rows, info->size[1]) * info->size[0] * (int64_t)info_voxel_bytes(info);
    int workers = tasks_workers(count * (int64_t)file_slice_bytes(file) / LEAST_WORKER_BYTES,
                                2 * block_bytes);
    int64_t bands = workers > 1 ? divide_up(BANDS_PER_WORKER * workers, slices) : 1;
    int64_t rows = bands > 1 ? divide_up(run.end_row - run.first_row, bands) : info->size[1];
    run.band_rows = divide_up(rows, self->block_rows) * self->block_rows;
    run.bands = divide_up(run.end_row, run.band_rows) - run.first_row / run.band_rows;
    if (!(run.handles = calloc((size_t)workers, sizeof *run.handles)))
        return error_no_memory();
    vxg_status status =
        tasks_run(workers, slices * run.bands, (task_steps){.first = read_band}, &run);
    for (int i = 0; i < workers; i++)
        tiff_close(&run.handles[i]);
    free(run.handles);
    return status;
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
