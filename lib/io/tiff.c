/* TIFF and BigTIFF, through libtiff: one page, or a stack of them that a description arranges. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/tiff_stack.h"
#include "io/tiff_values.h"
#include "io/tiff_write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The numbers of directories. */
typedef LIST(int) page_list;

typedef struct tiff_state {
    tiff_files files;
    tiff_handle handle;
    page_list pages; /* by channel, then slice, then frame */
    vxg_info page_info;
    bool is_half, ignores_palette;
    int64_t block_rows; /* of the first page's strips or tiles, as they are shown */
    int64_t channels;   /* that have pages of their own */
    value_table values;
} tiff_state;

/* What is needed only while the header is read. */
typedef struct tiff_survey {
    tiff_contents contents;
    text description;
    page_list pages;
    tiff_stack stack;
} tiff_survey;

/* ---- Arranging the pages ---- */

bool stack_set_order(tiff_stack *stack, const char *order)
{
    static const char letters[] = "CZTczt";
    int64_t step = 1;
    unsigned seen = 0;
    for (int i = 0; i < STACK_AXES; i++) {
        const char *letter = order[i] ? strchr(letters, order[i]) : NULL;
        if (!letter)
            return false;
        int axis = (int)(letter - letters) % STACK_AXES;
        seen |= 1U << axis;
        stack->step[axis] = step;
        step *= i < STACK_AXES - 1 ? stack->size[axis] : 1;
    }
    return seen == (1U << STACK_AXES) - 1 && !order[STACK_AXES];
}

static void read_resolution(TIFF *tiff, const tiff_page *page, tiff_contents *contents)
{
    uint16_t unit = RESUNIT_NONE;
    float dots[2] = {0};
    bool is_transposed = page->orientation >= ORIENTATION_LEFTTOP;
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &dots[is_transposed]);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &dots[!is_transposed]);
    contents->millimetres = unit == RESUNIT_INCH ? 25.4 : unit == RESUNIT_CENTIMETER ? 10 : 0;
    for (int axis = 0; axis < 2 && dots[0] > 0 && dots[1] > 0; axis++) {
        contents->dots[axis] = dots[axis];
        if (contents->millimetres > 0)
            contents->page.spacing[axis] = contents->millimetres / dots[axis];
    }
}

static vxg_status survey_file(vxg_file *file, tiff_survey *survey)
{
    tiff_state *self = file->state;
    TRY(tiff_files_add(&self->files, file->path, &survey->description));
    for (int i = 0; i < self->files.directories.count; i++)
        if (!self->files.directories.items[i].is_thumbnail)
            TRY(LIST_ADD(survey->pages, i));
    tiff_page first;
    TRY(tiff_files_turn_to(&self->files, 0, &self->handle));
    TRY(tiff_page_describe(&self->handle, &first));
    tiff_contents *contents = &survey->contents;
    *contents = (tiff_contents){file->path,
                                text_string(&survey->description),
                                file->options.series,
                                .page = first.info,
                                .files = &self->files,
                                .stands_alone = file->is_numbered};
    read_resolution(self->handle.tiff, &first, contents);
    contents->pages = survey->pages.count;
    contents->could_start_run =
        contents->pages == 1 && first.is_plain && first.compression == COMPRESSION_NONE;

    tiff_stack *stack = &survey->stack;
    *stack = (tiff_stack){{1, contents->pages, 1},
                          {1, 1, 1},
                          .spacing = {contents->page.spacing[0], contents->page.spacing[1], 1, 1}};
    TRY(imagej_describe(contents, stack));
    TRY(ome_describe(contents, stack));
    TRY(shaped_describe(contents, stack));
    if (contents->series && !stack->directories)
        return vxg_fail(VXG_ERROR_ARGUMENT, "of TIFF files, only OME-TIFF has series to pick from");
    /* The palette of a channel or of measured values is only how they are displayed. */
    self->ignores_palette =
        stack->size[CHANNELS] > 1 || imagej_has_calibration(contents->description);
    for (int i = 1; i < self->files.files.count; i++)
        TRY(file_watch(file, self->files.files.items[i].path));
    return VXG_OK;
}

static vxg_status turn_to_page(const tiff_state *self, tiff_handle *handle, int directory,
                               tiff_page *page)
{
    TRY(tiff_files_turn_to(&self->files, directory, handle));
    handle->ignores_palette = self->ignores_palette;
    TRY(tiff_page_describe(handle, page));
    if (!self->page_info.type)
        return VXG_OK;
    if (page->is_half != self->is_half)
        return vxg_fail(VXG_ERROR_IO, "only some of the pages hold half floats");
    return file_require_same_layout(&self->page_info, &page->info);
}

static vxg_status add_page(tiff_state *self, const tiff_survey *survey, int directory)
{
    tiff_page page = {0};
    TRY(turn_to_page(self, &self->handle, directory, &page));
    TRY(tiff_page_check(&self->handle, &page, self->files.files.items[self->handle.file].size));
    if (self->pages.count == 0) {
        self->page_info = page.info;
        self->is_half = page.is_half;
        self->block_rows =
            page.orientation >= ORIENTATION_LEFTTOP ? page.block_width : page.block_height;
        TRY(value_table_make(&page, survey->contents.description, &self->values));
    }
    return LIST_ADD(self->pages, directory);
}

static int directory_of_plane(const tiff_survey *survey, int64_t plane)
{
    const tiff_stack *stack = &survey->stack;
    if (stack->directories)
        return stack->directories[plane];
    int64_t page = 0;
    for (int axis = 0; axis < STACK_AXES; plane /= stack->size[axis++])
        page += plane % stack->size[axis] * stack->step[axis];
    return survey->pages.items[page];
}

static vxg_status blame_page(const tiff_files *files, int directory)
{
    const tiff_file *file = &files->files.items[files->directories.items[directory].file];
    if (file->directories > 1)
        error_prefix("page %d", directory - file->first_directory + 1);
    return blame_file(file->path);
}

static vxg_status add_pages(tiff_state *self, const tiff_survey *survey, int64_t count)
{
    const tiff_stack *stack = &survey->stack;
    for (int64_t plane = 0; plane < count; plane++)
        if (add_page(self, survey, directory_of_plane(survey, plane)) != VXG_OK)
            return blame_page(&self->files, directory_of_plane(survey, plane));
    const int64_t *said = stack->page_size, *found = self->page_info.size;
    if (said[0] && (said[0] != found[0] || said[1] != found[1]))
        return vxg_fail(VXG_ERROR_IO, "the OME-XML is of pages of %s, but they have %s",
                        info_format_size(2, said).text, info_format_size(2, found).text);
    return VXG_OK;
}

static void describe_image(vxg_file *file, const tiff_stack *stack)
{
    tiff_state *self = file->state;
    vxg_info *info = &file->info;
    self->channels = stack->size[CHANNELS];
    *info = stack->shape.dimension ? stack->shape : self->page_info;
    info->struct_size = sizeof *info;
    info->type = self->values.type;
    if (stack->shape.dimension)
        return;
    info->components *= self->channels;
    info->kind = self->channels > 1 ? VXG_KIND_VECTOR : info->kind;
    const int64_t size[VXG_AXES] = {info->size[0], info->size[1], stack->size[SLICES],
                                    stack->size[FRAMES]};
    info->dimension = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (axis >= 2 && size[axis] == 1)
            continue;
        info->size[info->dimension] = size[axis];
        info->spacing[info->dimension] = stack->spacing[axis];
        info->origin[info->dimension++] = stack->origin[axis];
    }
}

/* There is one directory, and all the pages' pixels are in a row. */
static vxg_status describe_run_of_pages(vxg_file *file, const tiff_stack *stack)
{
    tiff_state *self = file->state;
    TIFF *tiff = self->handle.tiff;
    const int64_t *size = stack->size, *step = stack->step;
    if ((size[SLICES] > 1 && size[FRAMES] > 1 && step[FRAMES] < step[SLICES]) ||
        (size[CHANNELS] > 1 && self->page_info.components > 1))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "pages without directories are not read if frames come before slices, or "
                        "if channels have several samples");
    file->stored.offset = (int64_t)TIFFGetStrileOffset(tiff, 0);
    file->stored.big_endian = TIFFIsBigEndian(tiff);
    file->stored.type = self->values.stored_type;
    file->stored.plane_axes = size[CHANNELS] > 1 ? 2 : 0;
    for (int axis = SLICES; axis < STACK_AXES && size[CHANNELS] > 1; axis++)
        file->stored.plane_axes += size[axis] > 1 && step[axis] < step[CHANNELS];
    return stored_add_file(&file->stored, file->path);
}

static vxg_status arrange_pages(vxg_file *file, tiff_survey *survey)
{
    TRY(survey_file(file, survey));
    const tiff_stack *stack = &survey->stack;
    int64_t planes = (int64_t)stack_planes(stack);
    bool is_run = !stack->directories && planes > survey->pages.count;
    TRY(add_pages(file->state, survey, is_run ? 1 : planes));
    describe_image(file, stack);
    if (stack->size[CHANNELS] > 1)
        TRY(vxg_metadata_set(&file->metadata, HYPERSTACK_KEY, "true"));
    return is_run ? describe_run_of_pages(file, stack) : VXG_OK;
}

static vxg_status read_header(vxg_file *file)
{
    tiff_survey survey = {0};
    vxg_status status = arrange_pages(file, &survey);
    free(survey.stack.directories);
    free(survey.pages.items);
    text_free(&survey.description);
    return status;
}

/* ---- Reading ---- */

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
    int64_t slice = task / run->bands, band = run->first_row / run->band_rows + task % run->bands;
    int64_t first = max_i64(band * run->band_rows, run->first_row);
    int64_t rows_before = slice * (run->end_row - run->first_row) + first - run->first_row;
    size_t page_voxel = info_voxel_bytes(&self->page_info);
    tiff_rows target = {first, min_i64((band + 1) * run->band_rows, run->end_row) - first,
                        .voxel_bytes = page_voxel * (size_t)self->channels};
    target.voxels =
        run->voxels + (size_t)(rows_before * self->page_info.size[0]) * target.voxel_bytes;
    const int *pages = &self->pages.items[(run->first_slice + slice) * self->channels];
    for (int64_t channel = 0; channel < self->channels; channel++, target.voxels += page_voxel) {
        tiff_page page;
        TRY(turn_to_page(self, handle, pages[channel], &page));
        TRY(tiff_page_read(handle, &page, &target));
    }
    return VXG_OK;
}

static vxg_status read_pages(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    enum { LEAST_WORKER_BYTES = 1 << 19, BANDS_PER_WORKER = 4 };
    const tiff_state *self = file->state;
    const vxg_info *info = &self->page_info;
    bool is_flat = self->pages.count == self->channels;
    int64_t depth = self->pages.count / self->channels / file->info.size[file->info.dimension - 1];
    int64_t slices = is_flat ? 1 : count * depth;
    band_run run = {file, .first_slice = is_flat ? 0 : first * depth,
                    .first_row = is_flat ? first : 0,
                    .end_row = is_flat ? first + count : info->size[1], .voxels = voxels};
    int64_t block_bytes = min_i64(self->block_rows, info->size[1]) * info->size[0] *
                          (int64_t)info_voxel_bytes(info) * self->channels;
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

static vxg_status read_tiff(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    const value_table *values = &((const tiff_state *)file->state)->values;
    vxg_info stored = file->info;
    stored.type = values->stored_type;
    int64_t samples = count * (vxg_info_samples(&stored) / stored.size[stored.dimension - 1]);
    void *place = value_table_place(values, voxels, samples);
    TRY(file->stored.paths.count ? stored_read_slices(&file->stored, &stored, first, count, place)
                                 : read_pages(file, first, count, place));
    value_table_apply(values, voxels, samples);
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
    tiff_files_free(&self->files);
    free(self->pages.items);
    free(self->values.entries);
}

const file_format tiff_format = {
    .open = read_header,
    .read = read_tiff,
    .state_size = sizeof(tiff_state),
    .close = close_tiff,
    .suspend = suspend_tiff,
    .check_write = tiff_check_write,
    .lay_out = tiff_lay_out,
};
