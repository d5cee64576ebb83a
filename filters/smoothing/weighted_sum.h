/* The inner loop of linear filters on the host. */
#ifndef FILTERS_WEIGHTED_SUM_H
#define FILTERS_WEIGHTED_SUM_H

#include "family.h"
#include "kernels/smoothing/finish.h"

/* Sums `count` rows of `length` values of the type `real`, f32 or f64, each times its tap. A sum
 * starts with the first product, and adds the others in order by fused multiply-adds. The rows
 * must not overlap the sums. */
void weighted_sum(vxg_type real, void *sums, const void *const *rows, const double *taps,
                  int64_t count, int64_t length);
/* Applies FINISHED to each sum. */
void finish_sums(vxg_type real, void *sums, int64_t length, int how, double operand);

#endif
