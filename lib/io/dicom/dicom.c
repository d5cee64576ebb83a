/* DICOM: one file, or one series of the files in a folder, sorted into a volume. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/tasks.h"
#include "io/dicom/elements.h"
#include "io/dicom/isolation.h"
#include "io/dicom/loader.h"
#include "io/grid.h"
#include "io/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_FOLDER = 5,
    BEST_RATIO = 1 << 14, /* JPEG-LS and JPEG 2000 come near it on an empty image */
    MOST_SERIES_WITH_UIDS = 8
};

typedef struct member {
    const char *path;
    dicom_header header;
    int series;
} member;

typedef struct slice {
    dicom_frame frame;
    int member;
    int64_t index;          /* among its file's frames */
    double depth, instance; /* what it is sorted by */
} slice;

/* What one thread decodes with, and the frames of the member that it decoded last. */
typedef struct member_decoder {
    const member *decoded;
    char *samples;
    isolated_decoder child;
} member_decoder;

typedef struct dicom_state {
    const dicom_module *module;
    path_list paths;
    LIST(member) members;
    LIST(int) series; /* the first member of each */
    LIST(slice) slices;
    LIST(member_decoder) decoders;
} dicom_state;

static size_t frame_bytes(const dicom_header *header)
{
    return (size_t)(header->columns * header->rows * header->components) *
           vxg_type_size(header->type);
}

/* ---- Finding the images ---- */

/* A localizer often shares the UID of its series, but not the size or orientation. */
static bool same_series(const dicom_header *a, const dicom_header *b)
{
    bool same = strcmp(a->series_uid, b->series_uid) == 0 && a->columns == b->columns &&
                a->rows == b->rows && a->components == b->components;
    for (int axis = 0; axis < 2; axis++) {
        same &= fabs(a->spacing[axis] - b->spacing[axis]) < 1e-3 * a->spacing[axis];
        for (int row = 0; row < 3; row++)
            same &= fabs(a->axes[axis][row] - b->axes[axis][row]) < 1e-3;
    }
    return same;
}

typedef struct frame_collector {
    dicom_state *self;
    int64_t count;
    vxg_status status;
} frame_collector;

static bool collect_frame(void *data, const dicom_frame *frame)
{
    frame_collector *collector = data;
    dicom_state *self = collector->self;
    slice found = {.frame = *frame, .member = self->members.count, .index = collector->count++};
    collector->status = LIST_ADD(self->slices, found);
    return collector->status == VXG_OK;
}

static vxg_status add_member(dicom_state *self, const char *path, const dicom_outline *outline)
{
    if (outline->pixel_bytes == 0)
        return vxg_fail(VXG_ERROR_IO, "the file is truncated, or no image: it has no pixel data");
    member added = {.path = path};
    frame_collector collector = {.self = self};
    char message[DICOM_MESSAGE];
    if (!self->module->read_header(path, &added.header, collect_frame, &collector, message))
        return collector.status ? collector.status : vxg_fail(VXG_ERROR_IO, "%s", message);
    int64_t least = added.header.uncompressed_bytes / (outline->is_compressed ? BEST_RATIO : 1);
    if (outline->pixel_bytes < least)
        return fail_truncated(least, outline->pixel_bytes);
    while (
        added.series < self->series.count &&
        !same_series(&added.header, &self->members.items[self->series.items[added.series]].header))
        added.series++;
    if (added.series == self->series.count)
        TRY(LIST_ADD(self->series, self->members.count));
    return LIST_ADD(self->members, added);
}

/* Folders also hold reports, indexes and files of other kinds. A damaged image is an error. */
static vxg_status consider_file(vxg_file *file, const char *path)
{
    if (after_prefix(path_name(path), "DICOMDIR"))
        return VXG_OK;
    dicom_outline outline;
    vxg_status status = dicom_outline_file(path, &outline);
    if (!outline.has_signature && !outline.is_image && status != VXG_ERROR_MEMORY)
        return ends_with(path, ".dcm")
                   ? vxg_fail(VXG_ERROR_IO, "the file is truncated, or no DICOM")
                   : VXG_OK;
    TRY(status);
    TRY(file_watch(file, path));
    return outline.is_image ? add_member(file->state, path, &outline) : VXG_OK;
}

/* Looks one level deeper each time, until a level has images. */
static vxg_status search_folder(vxg_file *file)
{
    dicom_state *self = file->state;
    path_list *paths = &self->paths;
    int start = 0;
    for (int depth = 0; depth < DEEPEST_FOLDER && self->members.count == 0; depth++) {
        int end = paths->count;
        for (int i = start; i < end; i++)
            if (path_is_folder(paths->items[i]) && (i == 0 || *path_name(paths->items[i]) != '.')) {
                TRY(file_watch(file, paths->items[i]));
                TRY(path_list_folder(paths, paths->items[i]));
            }
        for (int i = end; i < paths->count; i++)
            if (*path_name(paths->items[i]) != '.' && !path_is_folder(paths->items[i]) &&
                consider_file(file, paths->items[i]) != VXG_OK)
                return blame_file(paths->items[i]);
        start = end;
    }
    if (self->members.count > 0)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_IO, "the folder holds no DICOM image; numbered files of another "
                                  "format are read by a pattern, such as slice%%03d.png");
}

static vxg_status add_single_file(vxg_file *file)
{
    dicom_outline outline;
    TRY(dicom_outline_file(file->path, &outline));
    if (!outline.is_dicom)
        return vxg_fail(VXG_ERROR_IO, "the file is truncated, or no DICOM");
    return add_member(file->state, file->path, &outline);
}

/* ---- Choosing a series ---- */

static const dicom_header *series_header(const dicom_state *self, int series)
{
    return &self->members.items[self->series.items[series]].header;
}

static vxg_status list_series(const dicom_state *self, const char *wanted, int matches)
{
    text list = {0};
    if (wanted)
        text_printf(&list, "\"%.80s\" names %s of the %d series", wanted,
                    matches ? "several" : "none", self->series.count);
    else
        text_printf(&list, "the folder holds %d series", self->series.count);
    text_add(&list, "; pick one by its number, as in series=1, or by its description or UID:");
    for (int series = 0; series < self->series.count; series++) {
        const dicom_header *header = series_header(self, series);
        int64_t size[3] = {header->columns, header->rows, 0};
        for (int i = 0; i < self->slices.count; i++)
            size[2] += self->members.items[self->slices.items[i].member].series == series;
        text_printf(&list, "\n  %d: %s \"%s\", %s", series + 1, header->modality,
                    header->description, info_format_size(3, size).text);
        if (self->series.count <= MOST_SERIES_WITH_UIDS)
            text_printf(&list, ", %s", header->series_uid);
    }
    vxg_status status = text_status(&list);
    if (status == VXG_OK)
        status = vxg_fail(VXG_ERROR_ARGUMENT, "%s", text_string(&list));
    text_free(&list);
    return status;
}

static vxg_status choose_series(const dicom_state *self, const char *wanted, int *chosen)
{
    int matches = 0;
    for (int series = 0; series < self->series.count; series++) {
        const dicom_header *header = series_header(self, series);
        char place[16];
        snprintf(place, sizeof place, "%d", series + 1);
        if (wanted && strcmp(wanted, place) == 0) {
            *chosen = series;
            return VXG_OK;
        }
        if (!wanted || strcmp(wanted, header->series_uid) == 0 ||
            same_word(wanted, header->description)) {
            *chosen = series;
            matches++;
        }
    }
    return matches == 1 ? VXG_OK : list_series(self, wanted, matches);
}

/* ---- Stacking ---- */

static int compare_slices(const void *first, const void *second)
{
    const slice *a = first, *b = second;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->instance != b->instance)
        return a->instance < b->instance ? -1 : 1;
    return a->member != b->member ? a->member - b->member : (int)(a->index - b->index);
}

/* Keeps the slices of one series, ordered along their normal. One file keeps its own order. */
static void sort_slices(dicom_state *self, int series, const vxg_info *info)
{
    int kept = 0;
    for (int i = 0; i < self->slices.count; i++) {
        slice each = self->slices.items[i];
        const member *owner = &self->members.items[each.member];
        each.instance = owner->header.instance;
        for (int row = 0; row < 3; row++)
            each.depth += each.frame.position[row] * info->direction[row][2];
        if (owner->series == series)
            self->slices.items[kept++] = each;
    }
    self->slices.count = kept;
    if (self->slices.items[0].member != self->slices.items[kept - 1].member)
        qsort(self->slices.items, (size_t)kept, sizeof(slice), compare_slices);
}

/* The narrowest type that holds both. */
static vxg_type wider_type(vxg_type a, vxg_type b)
{
    for (vxg_type type = VXG_U8; type <= VXG_I32; type++)
        if (vxg_type_lowest(type) <= fmin(vxg_type_lowest(a), vxg_type_lowest(b)) &&
            vxg_type_highest(type) >= fmax(vxg_type_highest(a), vxg_type_highest(b)))
            return type;
    return VXG_F64;
}

static vxg_status stack_slices(dicom_state *self, int series, vxg_info *info)
{
    const dicom_header *header = series_header(self, series);
    grid_reset(info, 3);
    for (int axis = 0; axis < 2; axis++) {
        const double *along = header->axes[axis];
        grid_set_step(info, axis, (double[VXG_AXES]){along[0], along[1], along[2]});
    }
    grid_set_normal(info);
    memcpy(info->spacing, header->spacing, sizeof header->spacing);
    sort_slices(self, series, info);
    info->size[0] = header->columns;
    info->size[1] = header->rows;
    info->size[2] = self->slices.count;
    info->components = header->components;
    info->kind = info->components > 1 ? VXG_KIND_COLOUR : VXG_KIND_VECTOR;
    info->type = self->slices.items[0].frame.rescaled_type;

    position *positions = calloc((size_t)self->slices.count, sizeof *positions);
    if (!positions)
        return error_no_memory();
    for (int i = 0; i < self->slices.count; i++) {
        const dicom_frame *frame = &self->slices.items[i].frame;
        memcpy(positions[i].at, frame->position, sizeof frame->position);
        info->type = wider_type(info->type, frame->rescaled_type);
    }
    vxg_status status = grid_fit_slices(info, positions);
    free(positions);
    return status;
}

static vxg_status open_dicom(vxg_file *file)
{
    dicom_state *self = file->state;
    self->module = dicom_load_module();
    if (!self->module)
        return vxg_last_status();
    TRY(path_list_take(&self->paths, path_printf("%s", file->path)));
    TRY(path_is_folder(file->path) ? search_folder(file) : add_single_file(file));
    int series = 0;
    TRY(choose_series(self, file->options.series, &series));
    return stack_slices(self, series, &file->info);
}

/* ---- Reading ---- */

static void forget_decoded(member_decoder *self)
{
    free(self->samples);
    self->samples = NULL;
    self->decoded = NULL;
}

static size_t member_bytes(const member *owner)
{
    return frame_bytes(&owner->header) * (size_t)owner->header.frames;
}

static vxg_status decode_member(member_decoder *self, const dicom_module *module,
                                const member *owner)
{
    if (self->decoded == owner)
        return VXG_OK;
    forget_decoded(self);
    dicom_outline outline;
    TRY(dicom_outline_file(owner->path, &outline)); /* it may have been rewritten */
    size_t bytes = member_bytes(owner);
    self->samples = malloc(bytes);
    if (!self->samples)
        return error_no_memory();
    char message[DICOM_MESSAGE];
    if (outline.is_compressed)
        TRY(isolated_decode(&self->child, module, owner->path, (size_t)outline.end, self->samples,
                            bytes));
    else if (!module->decode(owner->path, (size_t)outline.end, self->samples, bytes, message))
        return vxg_fail(VXG_ERROR_IO, "%s", message);
    self->decoded = owner;
    return VXG_OK;
}

typedef struct slice_run {
    const vxg_file *file;
    int64_t first;
    char *voxels;
} slice_run;

static vxg_status read_slice(void *data, int64_t index, int worker)
{
    const slice_run *run = data;
    const vxg_file *file = run->file;
    const dicom_state *self = file->state;
    member_decoder *decoder = &self->decoders.items[worker];
    const slice *each = &self->slices.items[run->first + index];
    const member *owner = &self->members.items[each->member];
    if (decode_member(decoder, self->module, owner) != VXG_OK)
        return blame_file(owner->path);
    size_t bytes = file_slice_bytes(file);
    rescale_samples(run->voxels + (size_t)index * bytes, file->info.type,
                    decoder->samples + (size_t)each->index * frame_bytes(&owner->header),
                    owner->header.type, (int64_t)(bytes / vxg_type_size(file->info.type)),
                    (rescaling){each->frame.slope, each->frame.intercept});
    return VXG_OK;
}

static void stop_decoders(dicom_state *self, bool forgets)
{
    for (int i = 0; i < self->decoders.count; i++) {
        isolated_stop(&self->decoders.items[i].child);
        if (forgets)
            forget_decoded(&self->decoders.items[i]);
    }
}

/* A file is decoded whole, so threads would only repeat each other on one with many frames. */
static int count_workers(const dicom_state *self, int64_t first, int64_t count)
{
    enum {
        LEAST_SLICES = 2,
        COPIES = 4
    }; /* GDCM holds the file, its pixels and their conversion */
    for (int64_t i = first; i < first + count; i++)
        if (self->members.items[self->slices.items[i].member].header.frames > 1)
            return 1;
    const member *any = &self->members.items[self->slices.items[first].member];
    return tasks_workers(count / LEAST_SLICES, COPIES * (int64_t)member_bytes(any));
}

static vxg_status read_dicom(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    dicom_state *self = file->state;
    int workers = count_workers(self, first, count);
    while (self->decoders.count < workers)
        TRY(LIST_ADD(self->decoders, (member_decoder){0}));
    TRY(tasks_run(workers, count, (task_steps){.first = read_slice},
                  &(slice_run){file, first, voxels}));
    if (first + count == self->slices.count)
        stop_decoders(self, true);
    return VXG_OK;
}

static void suspend_dicom(void *state)
{
    stop_decoders(state, false);
}

static void close_dicom(void *state)
{
    dicom_state *self = state;
    stop_decoders(self, true);
    free(self->decoders.items);
    path_list_free(&self->paths);
    free(self->members.items);
    free(self->series.items);
    free(self->slices.items);
}

const file_format dicom_format = {
    .open = open_dicom,
    .read = read_dicom,
    .state_size = sizeof(dicom_state),
    .close = close_dicom,
    .suspend = suspend_dicom,
};
