/* Works out what the new DICOM files of an image hold, and writes their pixels. */
#ifndef IO_DICOM_DRAFT_H
#define IO_DICOM_DRAFT_H

#include "io/dicom/stack.h"

/* The voxels that have this value in this component. */
typedef struct segment_source {
    int64_t component;
    double value;
} segment_source;

/* Starts zeroed, but for the first three. */
typedef struct draft {
    const write_request *request;
    output *voxels;               /* the whole image, as it is in memory */
    const dicom_stack *reference; /* or NULL */

    dicom_draft shown;
    LIST(dicom_plane) planes;
    LIST(dicom_segment) segments;
    LIST(segment_source) sources; /* of each segment */
    LIST(const char *) tags;
    int64_t samples; /* in a plane */
    void *raw;
    double *values;
} draft;

vxg_status draft_make(draft *self);
/* Appends the pixel data of one file to its header. */
vxg_status draft_write_pixels(draft *self, int64_t file, vxg_type stored, output *to);
void draft_free(draft *self);

/* ---- For segments.c, and of it ---- */

/* Planes count through all volumes. The first loads one into `values`. */
vxg_status draft_load_plane(draft *self, int64_t plane);
vxg_status draft_add_plane(draft *self, int64_t plane, int label);
vxg_status draft_segments(draft *self);
vxg_status draft_write_bits(draft *self, output *to);

#endif
