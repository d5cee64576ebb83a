/* The passes of N4, on either processor. kernels/restoration/n4.h describes their arrays. */
#ifndef FILTERS_RESTORATION_N4_H
#define FILTERS_RESTORATION_N4_H

#include "lattice.h"

#include <voxgraft/maths.h>

#define N4_PRAGMA(text) _Pragma(#text)
#define N4_SUM(...) N4_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#include "kernels/restoration/n4.h"

enum { N4_TOTALS = sizeof(n4_totals) / sizeof(double) };

typedef struct n4_processor {
    /* Sums the voxels' residuals along each segment, for lattice_gather. */
    void (*project)(vxg_job *job, const lattice_columns *columns, const vxg_view *voxels,
                    const vxg_view *mapping, const vxg_view *sums);
    /* Turns numerators into steps, and adds those to the control points. */
    void (*advance)(vxg_job *job, const vxg_view *steps, const vxg_view *denominators,
                    const vxg_view *controls);
    /* Subtracts a spline from the voxels, unless it is NULL. It has been evaluated along all axes
     * but the last. Gives scratch with totals of parts of the image. */
    const vxg_view *(*correct)(vxg_job *job, const lattice_columns *columns, const vxg_view *voxels,
                               const vxg_view *slices);
    /* Finds the voxels' mapping, and the measurements. */
    void (*sharpen)(vxg_job *job, const n4_settings *settings, const vxg_view *voxels,
                    const vxg_view *totals, const vxg_view *mapping, const vxg_view *measurements);
} n4_processor;

extern const n4_processor n4_on_host, n4_on_device;

#endif
