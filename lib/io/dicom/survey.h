/* Finds the DICOM images at a path or in a list of files, and groups them into series. */
#ifndef IO_DICOM_SURVEY_H
#define IO_DICOM_SURVEY_H

#include "io/dicom/elements.h"
#include "io/dicom/module.h"
#include "io/format.h"

/* A file with pixels. */
typedef struct dicom_member {
    const char *path;
    dicom_header header;
    int64_t pixel_bytes, pixels_end;
    bool is_compressed;
    int series, first_frame;
} dicom_member;

/* Starts zeroed. */
typedef struct dicom_survey {
    const dicom_module *module;
    path_list paths;
    LIST(dicom_member) members;
    LIST(int) series; /* the first member of each */
    LIST(dicom_frame) frames;
} dicom_survey;

/* `listed` ends with NULL, and counts in place of `path` if it is given. `watcher`, if that is
 * given, notes the files and folders that the result depends on. It finds at least one image. */
vxg_status survey_images(dicom_survey *self, const char *path, const char *const *listed,
                         vxg_file *watcher);
void dicom_survey_free(dicom_survey *self);

static inline const dicom_header *series_header(const dicom_survey *self, int series)
{
    return &self->members.items[self->series.items[series]].header;
}

#endif
