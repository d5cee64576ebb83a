/* Convolution with one list of taps for each axis, with the edge voxel repeated beyond the border.
 * For filters with VXG_FUSES. Components are filtered one by one, and an integer result is rounded
 * to nearest.
 *
 * The passes go x, y, z, t. Each starts with the first tap's product and adds the others by fused
 * multiply-adds, in order, so both processors and any division into pieces give the same bits. */
#ifndef FILTERS_SEPARABLE_H
#define FILTERS_SEPARABLE_H

#include "family.h"
#include "kernels/smoothing/finish.h"
#include "kernels/smoothing/separable_pass.h"

typedef struct separable {
    int64_t radius[VXG_AXES];
    const double *taps[VXG_AXES]; /* 2 * radius + 1 each; with radius 0, unused */
    double divisor;               /* of the sums, unless it is 0 */
    bool needs_f64;               /* to sum in, even where a stencil would use f32 */
} separable;

/* Hooks for a filter whose state starts with a `separable`. */
vxg_status separable_request(vxg_job *job);
vxg_status separable_on_host(vxg_job *job);
vxg_status separable_on_device(vxg_job *job);

/* For the first: takes a stencil if the last can run one. */
void separable_take_stencil(vxg_job *job);

#define SEPARABLE_HOOKS                                                                            \
    .generate_input_requested_region = separable_request, .generate_data = separable_on_host,      \
    .gpu_generate_data = separable_on_device

/* For the last two: the type to sum in, and the arguments of FINISHED. */
typedef struct separable_arithmetic {
    vxg_type real;
    int finish;
    double operand;
} separable_arithmetic;

separable_arithmetic separable_arithmetic_for(const separable *filter, vxg_type in, vxg_type out);

/* For when vxg_job_wants_general. */
vxg_status separable_in_general(vxg_job *job, const vxg_view *in, const vxg_view *out);

/* A pass over all axes from `in` to `out`, and the part of it that filters the axes
 * from `first` to `last` when the earlier ones are done. */
separable_pass separable_whole_pass(const separable *filter, const vxg_view *in,
                                    const vxg_view *out);
separable_pass separable_part(const separable_pass *whole, int first, int last);
int64_t separable_output_samples(const separable_pass *pass);

/* A pass along one axis, as its kernels take it: `outer` blocks of rows of `inner` samples. */
typedef struct separable_lines {
    int64_t inner, outer, input_length, output_length, shift, radius;
} separable_lines;

separable_lines separable_lines_along(const separable_pass *pass, int axis);
/* That axis's taps as a table. A radius of 0 has the one tap 1. */
const vxg_view *separable_taps(vxg_job *job, const separable *filter, vxg_type real, int axis);

#endif
