/* What the deconvolutions share. They work on a padded image that wraps around, in f32 for an image
 * of f32 and in f64 for all others. */
#ifndef FILTERS_FOURIER_DECONVOLUTION_H
#define FILTERS_FOURIER_DECONVOLUTION_H

#include "smoothing/convolving.h"
#include "transform.h"

typedef struct deconvolution {
    int64_t lower[3], size[3]; /* the padding before the image, and the size with it */
    vxg_filter *observed;      /* the padded image */
    vxg_filter *transfer;      /* the kernel's half spectrum, whatever `normalize` says */
} deconvolution;

/* A method that iterates pads the whole image, and another only what its output needs. */
deconvolution begin_deconvolution(vxg_job *job, bool iterates);
/* Crops the estimate, and rounds it for an image of integers. */
vxg_status end_deconvolution(vxg_job *job, const deconvolution *self, vxg_filter *estimate);

#define DECONVOLUTION_FILTER                                                                       \
    .struct_size = sizeof(vxg_filter_type), .inputs = 2, .outputs = 1,                             \
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS, .dimensions = FOURIER_DIMENSIONS,                  \
    .generate_output_information = convolved_information

#endif
