/* Works out what the new DICOM files of an image hold, and writes their pixels. */
#ifndef IO_DICOM_ENCODING_H
#define IO_DICOM_ENCODING_H

#include "io/dicom/stack.h"

/* The voxels that have this value in this component. */
typedef struct segment_source {
    int64_t component;
    double value;
} segment_source;

/* Starts zeroed, but for the first three. */
typedef struct encoding {
    const write_request *request;
    output *voxels;               /* the whole image, as it is in memory */
    const dicom_stack *reference; /* or NULL */

    dicom_encoding shown;
    LIST(dicom_plane) planes;
    LIST(dicom_segment) segments;
    LIST(segment_source) sources; /* of each segment */
    LIST(const char *) tags;
    int64_t samples; /* in a plane */
    void *raw;
    double *values;
} encoding;

vxg_status encoding_make(encoding *self);
/* Appends the pixel data of one file to its header. */
vxg_status encoding_write_pixels(encoding *self, int64_t file, vxg_type stored, output *to);
void encoding_free(encoding *self);

/* ---- For segments.c, and of it ---- */

/* Planes count through all volumes. The first loads one into `values`. */
vxg_status encoding_load_plane(encoding *self, int64_t plane);
vxg_status encoding_add_plane(encoding *self, int64_t plane, int label);
vxg_status encoding_find_segments(encoding *self);
vxg_status encoding_write_bits(encoding *self, output *to);

#endif
