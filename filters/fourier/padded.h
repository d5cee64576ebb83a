/* The steps of a convolution by Fourier transforms, on either processor. Arrays are f32 or f64. */
#ifndef FILTERS_FOURIER_PADDED_H
#define FILTERS_FOURIER_PADDED_H

#include "smoothing/convolving.h"

#include <math.h>

/* On the host the transforms take far longer than these steps, so one precision serves. */
typedef double real;
#include "kernels/fourier/padded.h"

typedef struct kernel_scale {
    double points;       /* of a transform */
    const vxg_view *sum; /* of the kernel, if `normalizes` */
    bool normalizes;
    const vxg_view *mean; /* of the last convolution's result: the first value of its spectrum */
} kernel_scale;

typedef struct padded_processor {
    kernel_summing *sum_kernel;
    void (*pad)(vxg_job *job, const vxg_view *in, const vxg_view *array, const padded_grid *grid);
    void (*combine)(vxg_job *job, combination how, const vxg_view *work, const vxg_view *other,
                    const kernel_scale *scale);
    void (*crop)(vxg_job *job, const vxg_view *array, const vxg_view *out,
                 const padded_result *result);
} padded_processor;

extern const padded_processor padded_on_host, padded_on_device;

static inline int64_t stretch_count(int64_t width, const int64_t size[3])
{
    return stretches_in_a_row(width) * size[1] * size[2];
}

#endif
