/* The public list of the series at a path. It is built without GDCM too, and then only fails. */
#include "core/error.h"
#include "io/dicom/voxels.h"

#include <stdlib.h>
#include <string.h>

typedef struct listed_series {
    vxg_series shown;
    vxg_info info;
    char *refusal;
    LIST(const char *) files;
} listed_series;

struct vxg_series_list {
    dicom_survey survey;
    listed_series *series;
};

#if HAVE_DICOM

/* In the order of the stack, or without one in that of their names. */
static vxg_status list_files(listed_series *self, const dicom_survey *survey, int series,
                             const dicom_stack *stack)
{
    bool *is_listed = calloc((size_t)survey->members.count, sizeof *is_listed);
    if (!is_listed)
        return error_no_memory();
    vxg_status status = VXG_OK;
    for (int i = 0; i < (stack ? stack->slices.count : survey->members.count) && !status; i++) {
        const dicom_member *member =
            stack ? stack->slices.items[i].member : &survey->members.items[i];
        if (member->series == series && !is_listed[member - survey->members.items])
            status = LIST_ADD(self->files, member->path);
        is_listed[member - survey->members.items] = true;
    }
    free(is_listed);
    return status == VXG_OK ? LIST_ADD(self->files, NULL) : status;
}

static vxg_status describe_series(listed_series *self, const dicom_survey *survey, int series)
{
    dicom_volume volume = {0};
    vxg_status status = volume_open(&volume, survey, series, &VXG_FILE_OPTIONS());
    if (status == VXG_ERROR_IO)
        status = (self->refusal = strdup(vxg_last_error())) ? VXG_OK : error_no_memory();
    if (status == VXG_OK)
        status = list_files(self, survey, series, self->refusal ? NULL : &volume.stack);
    const dicom_header *header = series_header(survey, series);
    self->info = volume.stack.info;
    self->shown = (vxg_series){.uid = header->series_uid,
                               .description = header->description,
                               .modality = header->modality,
                               .series_number = header->series_number,
                               .files = self->files.items,
                               .info = self->refusal ? NULL : &self->info,
                               .refusal = self->refusal};
    volume_free(&volume);
    return status;
}

static vxg_status fill(vxg_series_list *self, const char *path)
{
    TRY(survey_images(&self->survey, path, NULL, NULL));
    if (!(self->series = calloc((size_t)self->survey.series.count, sizeof *self->series)))
        return error_no_memory();
    for (int i = 0; i < self->survey.series.count; i++)
        TRY(describe_series(&self->series[i], &self->survey, i));
    return VXG_OK;
}

#else

static vxg_status fill(vxg_series_list *self, const char *path)
{
    (void)self;
    (void)path;
    format_of_dicom();
    return vxg_last_status();
}

#endif

vxg_series_list *vxg_series_list_new(const char *path)
{
    if (!path) {
        error_null(__func__, "path");
        return error_no_handle();
    }
    vxg_series_list *list = calloc(1, sizeof *list);
    if ((list ? fill(list, path) : error_no_memory()) == VXG_OK)
        return list;
    blame_file(path);
    vxg_series_list_free(list);
    return error_no_handle();
}

const vxg_series *vxg_series_at(const vxg_series_list *list, int index)
{
    return list && index >= 0 && index < list->survey.series.count ? &list->series[index].shown
                                                                   : NULL;
}

void vxg_series_list_free(vxg_series_list *list)
{
    if (!list)
        return;
    for (int i = 0; list->series && i < list->survey.series.count; i++) {
        free(list->series[i].refusal);
        free(list->series[i].files.items);
    }
    free(list->series);
#if HAVE_DICOM
    dicom_survey_free(&list->survey);
#endif
    free(list);
}
