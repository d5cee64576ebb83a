/* Arranges the frames of one series on a grid. */
#ifndef IO_DICOM_STACK_H
#define IO_DICOM_STACK_H

#include "io/dicom/survey.h"

typedef struct dicom_slice {
    const dicom_member *member;
    const dicom_frame *frame;
    int64_t index; /* among its file's frames */
    double depth;  /* along the normal */
    int64_t place; /* the number of its position, or for a segment of its plane in the image */
} dicom_slice;

typedef enum stack_form {
    STACK_PLAIN,     /* each slice is a plane of the image */
    STACK_RESAMPLED, /* planes lie between slices */
    STACK_SEGMENTS   /* a plane has any number of slices */
} stack_form;

/* Starts zeroed. It points into the survey. */
typedef struct dicom_stack {
    vxg_info info;
    stack_form form;
    LIST(dicom_slice) slices; /* by volume, and then by place */
    int64_t places;           /* in a volume */
    double depth_step;        /* between resampled planes */
} dicom_stack;

/* Segments start as labels, unless they are fractional. */
vxg_status stack_series(dicom_stack *self, const dicom_survey *survey, int series,
                        const vxg_file_options *options);

/* ---- Its steps ---- */

/* order.c: sorts the slices by depth, drops those of duplicated files, and numbers the places.
 * Slices that have no places get one each, in the order of their instances. */
vxg_status stack_find_places(dicom_stack *self, bool *is_placed);
/* Sorts the images in each place into volumes, and keeps the one that is `picked`, or all. */
vxg_status stack_find_volumes(dicom_stack *self, const int64_t *picked);

/* spacing.c: these give the third axis to a stack with places. */
vxg_status stack_fit_slices(dicom_stack *self, const vxg_file_options *options);
vxg_status stack_fit_segments(dicom_stack *self);

/* For messages: the file's name, and the frame's number if it has several. */
typedef struct slice_text {
    char text[128];
} slice_text;

slice_text slice_name(const dicom_slice *slice);
double slice_distance(const dicom_slice *a, const dicom_slice *b);

#endif
