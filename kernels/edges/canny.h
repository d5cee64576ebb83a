/* Canny's two stencils, for the host and the kernels alike. Whoever includes this defines `real`,
 * `real_bits`, an unsigned integer of its size, and TYPED, which gives each function a name for
 * that type.
 *
 * A stencil reads around a voxel's address. `ahead` and `back` give the offsets of its neighbours
 * along each axis, which are 0 beyond the border. */
#ifndef KERNELS_CANNY_H
#define KERNELS_CANNY_H

enum { NO_EDGE, WEAK_EDGE, STRONG_EDGE };

typedef struct neighbours {
    int64_t ahead[4], back[4];
} neighbours;

#endif

/* A power of two that brings a magnitude between 2 and 4, so that the products of slopes neither
 * overflow nor vanish. Inverting the bits of the exponent gives it. */
VXG_INLINE real TYPED(unit_for)(real magnitude)
{
    const bool is_f32 = sizeof(real) == 4;
    real_bits bits;
    magnitude += (real)(is_f32 ? 0x1p-126 : 0x1p-1022);
    memcpy(&bits, &magnitude, sizeof bits);
    bits = ~bits & (real_bits)(is_f32 ? 0x7f800000 : 0x7ff0000000000000);
    memcpy(&magnitude, &bits, sizeof bits);
    return magnitude;
}

/* Finds the central differences in a unit that suits them, and returns that. */
VXG_INLINE real TYPED(find_slopes)(const real *u, neighbours to, int axes, real *slopes)
{
    real magnitude = 0;
    FOR_EACH_AXIS (i, axes) {
        slopes[i] = u[to.ahead[i]] - u[to.back[i]];
        magnitude = i ? magnitude + fabs(slopes[i]) : fabs(slopes[i]);
    }
    const real unit = TYPED(unit_for)(magnitude);
    FOR_EACH_AXIS (i, axes)
        slopes[i] *= unit;
    return unit;
}

/* g' H g / |g|^2, for the gradient g and the Hessian H, or 0 without a gradient. */
VXG_INLINE real TYPED(second_derivative)(const real *u, neighbours to, int axes)
{
    real slopes[4], sum = 0, square = (real)1e-30;
    TYPED(find_slopes)(u, to, axes, slopes);
    FOR_EACH_AXIS (i, axes) {
        const real *ahead = u + to.ahead[i], *back = u + to.back[i];
        square += slopes[i] * slopes[i];
        sum = fma(slopes[i] * slopes[i], (*ahead - *u) + (*back - *u), sum);
        FOR_EACH_AXIS (j, i) {
            const real twist =
                (ahead[to.ahead[j]] - ahead[to.back[j]]) - (back[to.ahead[j]] - back[to.back[j]]);
            sum = fma(slopes[i] * slopes[j], twist / 2, sum);
        }
    }
    return sum / square;
}

/* Of two neighbours with a zero between them, the nearer is on the edge, and on a tie the first. */
VXG_INLINE int TYPED(edge_grade)(const real *u, const real *second, neighbours to, int axes,
                                 real lower, real upper)
{
    const real own = *second;
    real slopes[4], rise = 0, square = 0;
    const real unit = TYPED(find_slopes)(u, to, axes, slopes);
    int crosses = 0;
    FOR_EACH_AXIS (i, axes) {
        const real ahead = second[to.ahead[i]], back = second[to.back[i]];
        square = fma(slopes[i], slopes[i], square);
        rise = fma(slopes[i], ahead - back, rise);
        crosses |= ((own >= 0) & (ahead < 0) & (ahead <= -own)) | ((own >= 0) & (back < -own)) |
                   ((own <= 0) & (ahead > 0) & (ahead >= -own)) | ((own <= 0) & (back > -own));
    }
    /* A central difference spans two voxels. */
    const real strength = (crosses & (rise <= 0)) ? sqrt(square) : 0;
    return strength > 2 * upper * unit   ? STRONG_EDGE
           : strength > 2 * lower * unit ? WEAK_EDGE
                                         : NO_EDGE;
}
