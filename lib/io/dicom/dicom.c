/* DICOM as a format: one series of a file, a folder or a list of files, with its tags. */
#include "io/dicom/dicom.h"

#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "io/dicom/voxels.h"
#include "io/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SERIES_WITH_UIDS = 8 };

typedef struct dicom_state {
    dicom_survey survey;
    dicom_volume volume;
} dicom_state;

/* ---- Choosing a series ---- */

static vxg_status list_series(const dicom_survey *self, const char *wanted, int matches)
{
    text list = {0};
    if (wanted)
        text_printf(&list, "\"%.80s\" names %s of the %d series", wanted,
                    matches ? "several" : "none", self->series.count);
    else
        text_printf(&list, "the files hold %d series", self->series.count);
    text_add(&list, "; pick one by its number, as in series=1, or by its description or UID:");
    for (int series = 0; series < self->series.count; series++) {
        const dicom_header *header = series_header(self, series);
        int64_t size[3] = {header->columns, header->rows, 0};
        for (int i = 0; i < self->members.count; i++)
            if (self->members.items[i].series == series)
                size[2] += self->members.items[i].header.frames;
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

static vxg_status choose_series(const dicom_survey *self, const char *wanted, int *chosen)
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

/* ---- Tags ---- */

typedef struct tag_collector {
    vxg_metadata **metadata;
    vxg_status status;
} tag_collector;

static bool collect_tag(void *data, const char *key, const char *value)
{
    tag_collector *collector = data;
    collector->status = vxg_metadata_set(collector->metadata, key, value);
    return collector->status == VXG_OK;
}

/* Lists `count` keys of each volume in one tag, unless they are all 0. */
static vxg_status list_in_tag(vxg_file *file, const dicom_stack *stack, const char *tag, int key,
                              int count)
{
    text values = {0};
    bool is_known = false;
    for (int64_t i = 0; i < stack->info.size[3] * count; i++) {
        double value = stack->slices.items[i / count * stack->places].frame->keys[key + i % count];
        text_printf(&values, "%s%s", i ? "\\" : "", number_format(value).text);
        is_known |= value != 0;
    }
    vxg_status status = text_status(&values);
    bool is_there = stack->info.size[3] == 1 && vxg_metadata_get(file->metadata, tag);
    if (status == VXG_OK && is_known && !is_there)
        status = vxg_metadata_set(&file->metadata, tag, text_string(&values));
    text_free(&values);
    return status;
}

static vxg_status read_tags(vxg_file *file, const dicom_volume *volume)
{
    const dicom_stack *stack = &volume->stack;
    tag_collector collector = {.metadata = &file->metadata};
    char message[DICOM_MESSAGE];
    if (!volume->module->read_tags(stack->slices.items->member->path, stack->info.components > 1,
                                   collect_tag, &collector, message))
        return collector.status ? collector.status : vxg_fail(VXG_ERROR_IO, "%s", message);
    TRY(list_in_tag(file, stack, "0018|0081", DICOM_KEY_ECHO_TIME, 1));
    TRY(list_in_tag(file, stack, "0018|0082", DICOM_KEY_INVERSION_TIME, 1));
    TRY(list_in_tag(file, stack, "0018|9087", DICOM_KEY_B_VALUE, 1));
    return list_in_tag(file, stack, "0018|9089", DICOM_KEY_GRADIENT, 3);
}

/* ---- The format ---- */

static vxg_status check_options(const vxg_file_options *options)
{
    if ((unsigned)options->uneven > VXG_UNEVEN_RESAMPLED)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%d is no way to treat uneven slices",
                        (int)options->uneven);
    if (options->slice_step != 0 && (!(options->slice_step > 0) || isinf(options->slice_step) ||
                                     options->uneven != VXG_UNEVEN_RESAMPLED))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a slice_step is for resampling, and is over 0");
    return VXG_OK;
}

static vxg_status open_dicom(vxg_file *file)
{
    dicom_state *self = file->state;
    TRY(check_options(&file->options));
    TRY(survey_images(&self->survey, file->path, file->listed, file));
    int series = 0;
    TRY(choose_series(&self->survey, file->options.series, &series));
    TRY(volume_open(&self->volume, &self->survey, series, &file->options));
    file->info = self->volume.stack.info;
    return read_tags(file, &self->volume);
}

static vxg_status read_dicom(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    int64_t planes = file->info.dimension > 3 ? file->info.size[2] : 1;
    return volume_read(&((dicom_state *)file->state)->volume, first * planes, count * planes,
                       voxels);
}

static void suspend_dicom(void *state)
{
    volume_suspend(&((dicom_state *)state)->volume);
}

static void close_dicom(void *state)
{
    dicom_state *self = state;
    volume_free(&self->volume);
    dicom_survey_free(&self->survey);
}

const dicom_stack *dicom_stack_of(const vxg_file *file)
{
    return file->format == &dicom_format ? &((const dicom_state *)file->state)->volume.stack : NULL;
}

/* dicom_method makes the files, each of which is one piece. */
static vxg_status lay_out_dicom(const write_request *request, file_layout *layout)
{
    (void)request;
    (void)layout;
    return VXG_OK;
}

const file_format dicom_format = {
    .open = open_dicom,
    .read = read_dicom,
    .state_size = sizeof(dicom_state),
    .close = close_dicom,
    .suspend = suspend_dicom,
    .lay_out = lay_out_dicom,
};
