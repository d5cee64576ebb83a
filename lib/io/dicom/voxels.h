/* Decodes the slices of a stack, and puts the image's planes together. */
#ifndef IO_DICOM_VOXELS_H
#define IO_DICOM_VOXELS_H

#include "io/dicom/stack.h"

typedef struct member_decoder member_decoder;

/* Starts zeroed. */
typedef struct dicom_volume {
    const dicom_module *module;
    dicom_stack stack;
    LIST(member_decoder) decoders; /* one for each thread */
} dicom_volume;

/* Stacks a series. Where segments share a place, it decodes them to see whether they overlap. */
vxg_status volume_open(dicom_volume *self, const dicom_survey *survey, int series,
                       const vxg_file_options *options);
/* Planes count through all volumes. */
vxg_status volume_read(dicom_volume *self, int64_t first, int64_t count, void *voxels);
/* Ends the child processes. */
void volume_suspend(dicom_volume *self);
void volume_free(dicom_volume *self);

#endif
