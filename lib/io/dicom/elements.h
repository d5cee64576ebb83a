/* Walks over a DICOM file's elements before GDCM sees it: GDCM reserves whatever memory a length
 * asks for, and its assertions end the process on a file that is cut off. */
#ifndef IO_DICOM_ELEMENTS_H
#define IO_DICOM_ELEMENTS_H

#include <voxgraft/status.h>

typedef struct dicom_outline {
    bool is_dicom;
    bool has_signature;
    bool is_image;    /* it says how many rows it has */
    bool stops_early; /* before it could say that, so it may be an image that is cut off */
    bool is_compressed;
    const char *unread_compression; /* the name of one that GDCM lacks, or NULL */
    char class_uid[65];
    int64_t pixel_bytes;
    int64_t end; /* of the pixels. What follows may be padding, or anything. */
} dicom_outline;

/* Fails if the file is DICOM, and an element is malformed or runs past the end. */
vxg_status dicom_outline_file(const char *path, dicom_outline *outline);

#endif
