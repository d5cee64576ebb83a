#include "io/dicom/survey.h"

#include "core/error.h"
#include "io/dicom/loader.h"
#include "io/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_FOLDER = 5,
    BEST_RATIO = 1 << 14 /* JPEG-LS and JPEG 2000 come near it on an empty image */
};

/* A file that stops before it shows whether it is an image. */
typedef struct stump {
    const char *path;
    char class_uid[DICOM_UID];
} stump;

typedef struct search {
    dicom_survey *survey;
    vxg_file *watcher;
    LIST(stump) stumps;
} search;

/* ---- One file ---- */

/* A localizer often shares the UID of its series, but not the size or orientation. */
static bool same_series(const dicom_header *a, const dicom_header *b)
{
    bool same = strcmp(a->series_uid, b->series_uid) == 0 && a->columns == b->columns &&
                a->rows == b->rows && a->components == b->components && a->content == b->content &&
                (a->content == DICOM_PICTURE || strcmp(a->instance_uid, b->instance_uid) == 0);
    for (int axis = 0; axis < 2; axis++) {
        same &= fabs(a->spacing[axis] - b->spacing[axis]) < 1e-3 * a->spacing[axis];
        for (int row = 0; row < 3; row++)
            same &= fabs(a->axes[axis][row] - b->axes[axis][row]) < 1e-3;
    }
    return same;
}

typedef struct frame_collector {
    dicom_survey *survey;
    const dicom_member *member;
    vxg_status status;
} frame_collector;

static vxg_status check_length(const dicom_member *member)
{
    const dicom_header *header = &member->header;
    int64_t least = header->uncompressed_bytes / (member->is_compressed ? BEST_RATIO : 1);
    if (least < header->frames / 8)
        least = header->frames / 8;
    return member->pixel_bytes < least ? fail_truncated(least, member->pixel_bytes) : VXG_OK;
}

static bool collect_frame(void *data, const dicom_frame *frame)
{
    frame_collector *collector = data;
    collector->status = check_length(collector->member);
    if (collector->status == VXG_OK)
        collector->status = LIST_ADD(collector->survey->frames, *frame);
    return collector->status == VXG_OK;
}

static vxg_status add_member(dicom_survey *self, const char *path, const dicom_outline *outline)
{
    if (outline->unread_compression)
        return vxg_fail(VXG_ERROR_IO, "its pixels are compressed as %s, which is not read",
                        outline->unread_compression);
    if (outline->pixel_bytes == 0)
        return vxg_fail(VXG_ERROR_IO, "the file is truncated, or no image: it has no pixel data");
    dicom_member added = {.path = path,
                          .pixel_bytes = outline->pixel_bytes,
                          .pixels_end = outline->end,
                          .is_compressed = outline->is_compressed,
                          .first_frame = self->frames.count};
    frame_collector collector = {.survey = self, .member = &added};
    char message[DICOM_MESSAGE];
    if (!self->module->read_header(path, &added.header, collect_frame, &collector, message))
        return collector.status ? collector.status : vxg_fail(VXG_ERROR_IO, "%s", message);
    while (added.series < self->series.count &&
           !same_series(&added.header, series_header(self, added.series)))
        added.series++;
    if (added.series == self->series.count)
        TRY(LIST_ADD(self->series, self->members.count));
    return LIST_ADD(self->members, added);
}

static vxg_status watch(const search *self, const char *path)
{
    return self->watcher ? file_watch(self->watcher, path) : VXG_OK;
}

static vxg_status fail_no_dicom(void)
{
    return vxg_fail(VXG_ERROR_IO, "the file is truncated, or no DICOM");
}

/* A file that was named must be an image. */
static vxg_status add_named_file(const search *self, const char *path)
{
    dicom_outline outline;
    TRY(watch(self, path));
    TRY(dicom_outline_file(path, &outline));
    return outline.is_dicom ? add_member(self->survey, path, &outline) : fail_no_dicom();
}

/* ---- A folder ---- */

/* Folders also hold reports, indexes and files of other kinds. A damaged image is an error. */
static vxg_status consider_file(search *self, const char *path)
{
    if (after_prefix(path_name(path), "DICOMDIR"))
        return VXG_OK;
    dicom_outline outline;
    vxg_status status = dicom_outline_file(path, &outline);
    bool is_doubtful = !outline.has_signature && !outline.is_image && status != VXG_ERROR_MEMORY;
    if (is_doubtful && ends_with(path, ".dcm") && (status != VXG_OK || !outline.is_dicom))
        return fail_no_dicom();
    if (!is_doubtful)
        TRY(status);
    if (!is_doubtful || outline.stops_early)
        TRY(watch(self, path));
    if (outline.is_image)
        return add_member(self->survey, path, &outline);
    stump found = {.path = path};
    memcpy(found.class_uid, outline.class_uid, sizeof outline.class_uid);
    return outline.stops_early ? LIST_ADD(self->stumps, found) : VXG_OK;
}

static bool differ_in_digits_alone(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* Without its last slice a series would still seem whole. So a stump is an error if it is of the
 * class of an image, or stops before its class and is named like one. */
static vxg_status refuse_stumps(const search *self)
{
    for (int i = 0; i < self->stumps.count; i++)
        for (int j = 0; j < self->survey->members.count; j++) {
            const stump *cut = &self->stumps.items[i];
            const dicom_member *image = &self->survey->members.items[j];
            if (*cut->class_uid ? strcmp(cut->class_uid, image->header.class_uid) == 0
                                : differ_in_digits_alone(cut->path, image->path)) {
                vxg_fail(VXG_ERROR_IO, "the file is truncated: it ends before its pixels");
                return blame_file(cut->path);
            }
        }
    return VXG_OK;
}

/* Looks one level deeper each time, until a level has images. */
static vxg_status search_folder(search *self)
{
    const dicom_survey *survey = self->survey;
    path_list *paths = &self->survey->paths;
    int start = 0;
    for (int depth = 0; depth < DEEPEST_FOLDER && survey->members.count == 0; depth++) {
        int end = paths->count;
        for (int i = start; i < end; i++)
            if (path_is_folder(paths->items[i]) && (i == 0 || *path_name(paths->items[i]) != '.')) {
                TRY(watch(self, paths->items[i]));
                TRY(path_list_folder(paths, paths->items[i]));
            }
        for (int i = end; i < paths->count; i++)
            if (*path_name(paths->items[i]) != '.' && !path_is_folder(paths->items[i]) &&
                consider_file(self, paths->items[i]) != VXG_OK)
                return blame_file(paths->items[i]);
        start = end;
    }
    if (survey->members.count > 0)
        return refuse_stumps(self);
    return vxg_fail(VXG_ERROR_IO, "the folder holds no DICOM image; numbered files of another "
                                  "format are read by a pattern, such as slice%%03d.png");
}

static vxg_status add_list(const search *self, const char *const *listed)
{
    for (path_list *paths = &self->survey->paths; *listed; listed++) {
        TRY(path_list_take(paths, path_printf("%s", *listed)));
        if (add_named_file(self, paths->items[paths->count - 1]) != VXG_OK)
            return blame_file(*listed);
    }
    return VXG_OK;
}

vxg_status survey_images(dicom_survey *self, const char *path, const char *const *listed,
                         vxg_file *watcher)
{
    if (!(self->module = dicom_load_module()))
        return vxg_last_status();
    search run = {.survey = self, .watcher = watcher};
    if (listed || !path_is_folder(path))
        return add_list(&run, listed ? listed : (const char *const[]){path, NULL});
    TRY(path_list_take(&self->paths, path_printf("%s", path)));
    vxg_status status = search_folder(&run);
    free(run.stumps.items);
    return status;
}

void dicom_survey_free(dicom_survey *self)
{
    path_list_free(&self->paths);
    free(self->members.items);
    free(self->series.items);
    free(self->frames.items);
}
