/* What the library asks of its DICOM module. The module, in the folder gdcm, holds all that needs
 * GDCM and C++, and uses nothing of the library. */
#ifndef IO_DICOM_MODULE_H
#define IO_DICOM_MODULE_H

#include <voxgraft/info.h>

#define DICOM_MODULE_FILE "voxgraft-dicom.so"
/* The number changes with the structs below. */
#define DICOM_MODULE_SYMBOL vxg_dicom_module_2

enum { DICOM_UID = 68, DICOM_TEXT = 200, DICOM_MESSAGE = 256, DICOM_MOST_FRAMES = 1 << 20 };

typedef enum dicom_content {
    DICOM_PICTURE,
    DICOM_BINARY_SEGMENTS,
    DICOM_FRACTIONAL_SEGMENTS,
    DICOM_LABEL_MAP
} dicom_content;

/* ---- Reading ---- */

/* The tiles of a mosaic count as frames. */
typedef struct dicom_header {
    char class_uid[DICOM_UID], instance_uid[DICOM_UID], series_uid[DICOM_UID];
    char description[DICOM_TEXT], modality[DICOM_UID];
    const char *refusal; /* why the frames make no volume, or NULL */
    dicom_content content;
    int64_t series_number;
    int64_t columns, rows, frames, components;
    int64_t uncompressed_bytes;
    vxg_type type; /* of decoded samples, before rescaling */
    bool has_bits; /* those are bits, from the lowest of each byte on and without padding */
    bool is_mosaic;
    double spacing[2]; /* along a row, and down a column */
    double axes[2][3];
    double step, thickness; /* of slices, or 0 */
    double time_step;       /* in seconds, or 0 */
    int segments;
} dicom_header;

/* What tells the images in one place apart, in the order in which they are sorted. 0 if unknown. */
enum {
    DICOM_KEY_TEMPORAL_POSITION,
    DICOM_KEY_TIME, /* in seconds, in the series or the heartbeat */
    DICOM_KEY_ACQUISITION,
    DICOM_KEY_PART, /* magnitude, phase, real or imaginary */
    DICOM_KEY_ECHO_TIME,
    DICOM_KEY_ECHO,
    DICOM_KEY_INVERSION_TIME,
    DICOM_KEY_ACQUIRED, /* in seconds, by the clock */
    DICOM_KEY_INSTANCE,
    DICOM_KEY_DIMENSIONS, /* the indices of an enhanced frame */
    DICOM_KEY_B_VALUE = DICOM_KEY_DIMENSIONS + 5,
    DICOM_KEY_GRADIENT,
    DICOM_KEYS = DICOM_KEY_GRADIENT + 3
};

typedef struct dicom_frame {
    double position[3];
    bool is_placed; /* otherwise the position is that of the whole file, or 0 */
    double slope, intercept;
    vxg_type rescaled_type;
    int segment, label; /* its place in the file's list of segments, and its number */
    double keys[DICOM_KEYS];
} dicom_frame;

/* These return false to stop. */
typedef bool dicom_frame_visitor(void *data, const dicom_frame *frame);
typedef bool dicom_tag_visitor(void *data, const char *key, const char *value);

/* ---- Writing ---- */

/* The file of a slice, or a frame of a segmentation. */
typedef struct dicom_plane {
    double position[3];
    int64_t slice, volume;
    int label;
    /* The reference's image in this place, if it has one. Frames count from 1, and 0 is all. */
    const char *source_path;
    const dicom_header *source;
    int64_t source_frame;
} dicom_plane;

typedef struct dicom_segment {
    int label;
    const char *name; /* or NULL */
} dicom_segment;

typedef struct dicom_encoding {
    dicom_content content;
    const vxg_info *info;
    vxg_type stored_type;
    double slope, intercept;
    const char *reference;   /* the first file of the reference series, or NULL */
    const char *const *tags; /* keys and values in turn, up to a NULL */
    const char *description; /* or NULL */
    const dicom_plane *planes;
    int64_t plane_count;
    const dicom_segment *segments;
    int segment_count;
    bool segments_overlap;
} dicom_encoding;

/* Takes all of a file that precedes its pixel data, which are to have the type `stored`. */
typedef bool dicom_header_sink(void *data, int64_t file, const char *bytes, size_t count,
                               vxg_type stored);

/* A function that fails returns false, and leaves the cause in `message`. */
typedef struct dicom_module {
    /* Fills in the header, which starts zeroed, and then visits each frame. */
    bool (*read_header)(const char *path, dicom_header *header, dicom_frame_visitor *visit,
                        void *data, char message[DICOM_MESSAGE]);
    /* Visits the public attributes that are text or numbers, and the names of segments. */
    bool (*read_tags)(const char *path, bool segments_are_components, dicom_tag_visitor *visit,
                      void *data, char message[DICOM_MESSAGE]);
    /* All frames, as interleaved grey or RGB samples that must take exactly `bytes`. What follows
     * the first `file_bytes` of the file is ignored. */
    bool (*decode)(const char *path, size_t file_bytes, void *samples, size_t bytes,
                   char message[DICOM_MESSAGE]);
    /* Makes a new series: a file for each plane of a picture, or one for a segmentation. */
    bool (*encode)(const dicom_encoding *encoding, dicom_header_sink *sink, void *data,
                   char message[DICOM_MESSAGE]);
} dicom_module;

#endif
