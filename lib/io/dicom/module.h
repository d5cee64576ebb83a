/* What the library asks of its DICOM module. The module holds all that needs GDCM and C++, and
 * uses nothing of the library. */
#ifndef IO_DICOM_MODULE_H
#define IO_DICOM_MODULE_H

#include <voxgraft/info.h>

#define DICOM_MODULE_FILE "voxgraft-dicom.so"
/* The number changes with the structs below. */
#define DICOM_MODULE_SYMBOL vxg_dicom_module_1

enum { DICOM_TEXT = 68, DICOM_MESSAGE = 256 };

typedef struct dicom_header {
    char series_uid[DICOM_TEXT], description[DICOM_TEXT], modality[DICOM_TEXT];
    int64_t columns, rows, frames, components;
    int64_t uncompressed_bytes;
    vxg_type type; /* of decoded samples, before rescaling */
    double spacing[3];
    double axes[2][3]; /* along a row, and down a column */
    double instance;
} dicom_header;

typedef struct dicom_frame {
    double position[3];
    double slope, intercept;
    vxg_type rescaled_type;
} dicom_frame;

/* Returns false to stop. */
typedef bool dicom_frame_visitor(void *data, const dicom_frame *frame);

/* A function that fails returns false, and leaves the cause in `message`. */
typedef struct dicom_module {
    /* Fills in the header, and then visits each frame. */
    bool (*read_header)(const char *path, dicom_header *header, dicom_frame_visitor *visit,
                        void *data, char message[DICOM_MESSAGE]);
    /* All frames, as interleaved grey or RGB samples that must take exactly `bytes`. What follows
     * the first `file_bytes` of the file is ignored. */
    bool (*decode)(const char *path, size_t file_bytes, void *samples, size_t bytes,
                   char message[DICOM_MESSAGE]);
} dicom_module;

#endif
