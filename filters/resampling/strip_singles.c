/* Linear interpolation of f32 scalars, the commonest case. It goes from the image straight into
 * vectors, so that the arithmetic of some voxels hides the others' wait for the memory. */
#include "strip.h"

#include <string.h>

enum { LANES = 8 };
typedef float singles __attribute__((vector_size(4 * LANES)));
typedef int32_t integers __attribute__((vector_size(4 * LANES)));
typedef uint32_t naturals __attribute__((vector_size(4 * LANES)));
typedef double pairs __attribute__((vector_size(4 * LANES)));

/* Vectors are passed by address, since they are wider than some processors' registers. */
INLINED void blend(singles *low, const singles *high, const singles *fraction)
{
    *low -= (singles)((integers)(*fraction * (*low - *high)) & (*fraction != 0));
}

INLINED double pair_at(const float *samples)
{
    double both;
    memcpy(&both, samples, sizeof both);
    return both;
}

/* The cells are taken in the order that shuffles within half a vector put right. */
INLINED void blend_edge(singles *result, const float *samples, const int64_t *at,
                        const singles *fraction)
{
    const singles a = (singles)(pairs){pair_at(samples + at[0]), pair_at(samples + at[1]),
                                       pair_at(samples + at[4]), pair_at(samples + at[5])};
    const singles b = (singles)(pairs){pair_at(samples + at[2]), pair_at(samples + at[3]),
                                       pair_at(samples + at[6]), pair_at(samples + at[7])};
    *result = SHUFFLED(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
    const singles high = SHUFFLED(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
    blend(result, &high, fraction);
}

INLINED void blend_square(singles *result, const float *samples, int64_t row, const int64_t *at,
                          const singles *fractions)
{
    singles high;
    blend_edge(result, samples, at, &fractions[0]);
    blend_edge(&high, samples + row, at, &fractions[0]);
    blend(result, &high, &fractions[1]);
}

INLINED void blend_cells(const strip *self, const float *samples, const lookup_axis *along,
                         int axes, float *values)
{
    const int64_t row = along[1].stride, slice = along[2].stride;
    const float *ahead = samples + self->ahead;
    for (int i = self->begin & -LANES, end = self->end; i < end; i += LANES) {
        const int64_t *at = &self->offset[i];
        singles fractions[3], low, high;
#pragma GCC unroll 3
        for (int axis = 0; axis < axes; axis++) {
            naturals part;
            memcpy(&part, &self->part[axis][i], sizeof part);
            fractions[axis] = __builtin_convertvector((integers)(part >> 1), singles) * 0x1p-31F;
        }
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane += 2)
            __builtin_prefetch(ahead + at[lane], 0, 2);
        blend_square(&low, samples, row, at, fractions);
        if (axes == 3) {
            blend_square(&high, samples + slice, row, at, fractions);
            blend(&low, &high, &fractions[2]);
        }
        memcpy(values + i, &low, sizeof low);
    }
}

VXG_VECTORIZED bool strip_read_singles(strip *self, const vxg_view *view, const lookup_axis *along,
                                       int axes, float *values)
{
    if (axes == 0 || view->info->components > 1)
        return false;
    const int64_t last = view->samples - 2 - along[1].stride - (axes == 3 ? along[2].stride : 0);
    int64_t signs = 0;
#pragma omp simd reduction(| : signs)
    for (int i = self->begin & -LANES; i < ((self->end + LANES - 1) & -LANES); i++)
        signs |= last - self->offset[i];
    if (signs < 0)
        return false;
    if (axes == 3)
        blend_cells(self, view->read, along, 3, values);
    else
        blend_cells(self, view->read, along, 2, values);
    return true;
}
