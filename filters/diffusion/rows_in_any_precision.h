/* The body of rows_f32.c and rows_f64.c, which define `real` and `real_bits`, an unsigned integer
 * of its size. Everything is inlined into loops without branches, which vectorise. */
#include "rows.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

#undef VXG_INLINE
#define VXG_INLINE static inline __attribute__((always_inline))

enum { IS_F32 = sizeof(real) == sizeof(float), SLICE = 9, LANES = 16 };

/* For x up to 0. Results too small to matter are 0, since subnormal numbers are slow. */
VXG_INLINE real power_of_two(real x)
{
    const int fraction_bits = (IS_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    const int bias = (IS_F32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;
    /* Adding this rounds x, and leaves the exponent of the result in the lowest bits. */
    const real shift = (real)(((real_bits)1 << fraction_bits) + bias);
    real scale = x + shift;
    const real rest = (x - (scale - shift)) * (real)0.6931471805599453;
    real_bits bits;
    memcpy(&bits, &scale, sizeof bits);
    bits <<= fraction_bits;
    memcpy(&scale, &bits, sizeof bits);

    static const double taylor[] = {
        1,         1,          1. / 2,      1. / 6,       1. / 24,       1. / 120,      1. / 720,
        1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600};
    const int degree = IS_F32 ? 6 : 12;
    real sum = (real)taylor[degree];
#pragma GCC unroll 12
    for (int power = degree - 1; power >= 0; power--)
        sum = fma(sum, rest, (real)taylor[power]);
    return x < (real)-bias / 2 ? 0 : sum * scale;
}

VXG_INLINE real root(real x)
{
    return sqrt(x);
}

VXG_INLINE real inverse_root(real x)
{
    return 1 / sqrt(x);
}

VXG_INLINE real quotient(real dividend, real divisor)
{
    return dividend / divisor;
}

VXG_INLINE real positive_part(real x)
{
    return x > 0 ? x : 0;
}

#include "kernels/diffusion/diffusion.h"

typedef struct rows {
    const real *at[SLICE];
    coefficients by;
} rows;

static rows rows_of(const iteration *self, const window_row *row, conductance flow)
{
    rows made = {.by = coefficients_for(&self->step, flow)};
    for (int i = 0; i < SLICE; i++)
        made.at[i] = row->inputs[self->is_volume ? i : i % 3];
    return made;
}

/* Gives the middle of `around`. The compiler drops the loads that nothing uses. */
VXG_INLINE const real *gather(const rows *from, int64_t x, real around[3 * SLICE])
{
#pragma GCC unroll 27
    for (int i = 0; i < 3 * SLICE; i++)
        around[i] = from->at[i / 3][x + i % 3];
    return around + 3 * SLICE / 2;
}

VXG_INLINE real stepped_at(const rows *from, int64_t x, diffusion_scheme scheme, int z)
{
    real around[3 * SLICE];
    return stepped(scheme, gather(from, x, around), z, from->by);
}

VXG_INLINE real squared_gradient_at(const rows *from, int64_t x)
{
    real around[3 * SLICE];
    return counted_gradient(gather(from, x, around), SLICE, from->by);
}

VXG_INLINE void step_by(diffusion_scheme scheme, bool is_volume, const rows *from, real *to,
                        int64_t count)
{
    if (is_volume) {
#pragma omp simd
        for (int64_t x = 0; x < count; x++)
            to[x] = stepped_at(from, x, scheme, SLICE);
    } else {
#pragma omp simd
        for (int64_t x = 0; x < count; x++)
            to[x] = stepped_at(from, x, scheme, 0);
    }
}

VXG_VECTORIZED static void step_row(const void *data, const window_row *row)
{
    const iteration *self = data;
    const rows from =
        rows_of(self, row,
                self->scheme > CURVATURE_FLOW ? *(const conductance *)self->conductance->read
                                              : plain_conductance(1));
    real *to = (real *)self->to->write + row->offset;
    if (self->scheme == GRADIENT_DIFFUSION)
        step_by(GRADIENT_DIFFUSION, self->is_volume, &from, to, row->length);
    else if (self->scheme == CURVATURE_DIFFUSION)
        step_by(CURVATURE_DIFFUSION, self->is_volume, &from, to, row->length);
    else if (self->scheme == CURVATURE_FLOW && !IS_F32)
        step_by(CURVATURE_FLOW, self->is_volume, &from, to, row->length);
    else
        step_by(UNCHANGED, true, &from, to, row->length);
}

/* A fixed number of lanes gives the same bits with every instruction set. */
VXG_VECTORIZED static double sum_squared_gradients(const iteration *self, const window_row *row)
{
    const double scale = measuring_scale(self->conductance->read, self->rule.turn);
    const rows from = rows_of(self, row, plain_conductance(scale));
    real lanes[LANES] = {0};
    int64_t x = 0;
    for (; x + LANES <= row->length; x += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += squared_gradient_at(&from, x + lane);
    double sum = 0;
    for (; x < row->length; x++)
        sum += squared_gradient_at(&from, x);
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}
