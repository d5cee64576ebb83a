/* The steps of a convolution by Fourier transforms, on either processor. Arrays are f32 or f64. */
#ifndef FILTERS_FOURIER_PADDED_H
#define FILTERS_FOURIER_PADDED_H

#include "smoothing/convolving.h"

#include <math.h>

/* On the host the transforms take far longer than these steps, so one precision serves. */
typedef double real;
#include "kernels/fourier/padded.h"

#define FOURIER_FILTER                                                                             \
    .struct_size = sizeof(vxg_filter_type), .inputs = 2, .outputs = 1,                             \
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),                                            \
    .generate_output_information = convolved_information

typedef struct padded_processor {
    void (*pad)(vxg_job *job, const vxg_view *in, const vxg_view *array, const padded_grid *grid);
    /* Also divides by `points`, and with `normalize` by the kernel's sum, which is transfer[0]. */
    void (*multiply)(vxg_job *job, const vxg_view *spectrum, const vxg_view *transfer,
                     double points, bool conjugates);
    void (*crop)(vxg_job *job, const vxg_view *array, const vxg_view *out,
                 const padded_result *result);
} padded_processor;

extern const padded_processor padded_on_host, padded_on_device;

static inline const padded_processor *processor_of(const vxg_job *job)
{
    return vxg_job_on_device(job) ? &padded_on_device : &padded_on_host;
}

/* The samples in a row of a spectrum. */
static inline int64_t spectrum_pitch(int64_t width)
{
    return 2 * (width / 2 + 1);
}

/* The kernel's spectrum on a grid of this size, with its middle tap on the first point. It gets
 * there by way of `padded`, which may be the same view. */
void find_transfer(vxg_job *job, const vxg_view *kernel, const int64_t size[3],
                   const vxg_view *padded, const vxg_view *transfer);
/* Convolves or correlates around that grid. `from` and `to` are packed, or else `spectrum`. */
void convolve_around(vxg_job *job, const int64_t size[3], const vxg_view *from,
                     const vxg_view *spectrum, const vxg_view *transfer, const vxg_view *to,
                     bool correlates);

static inline int64_t chunk_count(int64_t width, const int64_t size[3])
{
    return chunks_in_a_row(width) * size[1] * size[2];
}

#endif
