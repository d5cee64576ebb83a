/* Convolution with one list of taps for each axis, with the edge voxel repeated beyond the border.
 * For filters with VXG_FUSES. Components are filtered one by one.
 *
 * The passes go x, y, z, t. Each starts with the first tap's product and adds the others by fused
 * multiply-adds, in order, so both processors and any division into pieces give the same bits. */
#ifndef FILTERS_SEPARABLE_H
#define FILTERS_SEPARABLE_H

#include "family.h"
#include "kernels/separable_pass.h"

typedef struct separable {
    int64_t radius[VXG_AXES];
    const double *taps[VXG_AXES]; /* 2 * radius + 1 each; with radius 0, unused */
    bool rounds;                  /* an integer result, to nearest; else it is truncated */
} separable;

/* From input 0, requested with those radii, to output 0. */
vxg_status separable_on_host(vxg_job *job, const separable *filter);
vxg_status separable_on_device(vxg_job *job, const separable *filter);

/* For those two: a pass over all axes from `in` to `out`, and the part of it that filters the axes
 * from `first` to `last` when the earlier ones are done. */
separable_pass separable_whole_pass(const separable *filter, const vxg_view *in,
                                    const vxg_view *out);
separable_pass separable_part(const separable_pass *whole, int first, int last);
int64_t separable_output_samples(const separable_pass *pass);

#endif
