/* A uniform B-spline over an image, on either processor. Its weights are products of one for each
 * axis, so it is evaluated and fitted axis by axis. All arrays are f32. */
#ifndef FILTERS_RESTORATION_LATTICE_H
#define FILTERS_RESTORATION_LATTICE_H

#include "family.h"

/* The spans reach from the first voxel to the last. The samples are every `step`-th voxel, centred.
 */
typedef struct lattice {
    int axes, order;
    int64_t size[VXG_AXES], step[VXG_AXES], spans[VXG_AXES];
} lattice;

/* Of a basis function B at a sample: B itself, and for the fit of Lee, Wolberg and Shin (1997) the
 * numerator's B^3 / sum(B^2) and the denominator's B^2. */
typedef enum lattice_weight {
    LATTICE_VALUE,
    LATTICE_NUMERATOR,
    LATTICE_DENOMINATOR
} lattice_weight;

/* For the passes that go along the last axis themselves. They cut each column into segments of up
 * to LATTICE_SEGMENT slices, `per_span` of them in each span. */
enum { LATTICE_SEGMENT = 64 };
typedef struct lattice_columns {
    int64_t count, segments, per_span, taps;
    const vxg_view *bounds;  /* i64: each segment's first slice, and the end */
    const vxg_view *weights; /* `taps` for each slice */
} lattice_columns;

/* A view from the calls below is NULL if the job has failed, or else if the host is out of memory.
 */
static inline vxg_status lattice_status(vxg_job *job, const vxg_view *given)
{
    return given || vxg_job_status(job) != VXG_OK
               ? vxg_job_status(job)
               : vxg_fail(VXG_ERROR_MEMORY, "no memory for the spline's weights");
}

int64_t lattice_controls(const lattice *self);
lattice_columns lattice_columns_of(vxg_job *job, const lattice *self, lattice_weight weight);

/* These give `result`, or scratch if that is NULL. */

/* From control points to samples, along so many of the first axes. */
const vxg_view *lattice_evaluate(vxg_job *job, const lattice *self, int axes,
                                 const vxg_view *controls, const vxg_view *result);
/* To control points, from the weighted sums of each segment: a slice for each of its taps. */
const vxg_view *lattice_gather(vxg_job *job, const lattice *self, lattice_weight weight,
                               const vxg_view *sums, const vxg_view *result);
/* The same spline, from control points for half as many spans. */
const vxg_view *lattice_refine(vxg_job *job, const lattice *self, const vxg_view *coarse,
                               const vxg_view *result);

#endif
