/* Canny's two stencils, for the host and the kernels alike. Whoever includes this defines `real`,
 * and TYPED, which gives each function a name for that type.
 *
 * A stencil reads around a voxel's address. `ahead` and `back` give the offsets of its neighbours
 * along each axis, which are 0 beyond the border. */
#ifndef KERNELS_CANNY_H
#define KERNELS_CANNY_H

enum { NO_EDGE, WEAK_EDGE, STRONG_EDGE };

typedef struct neighbours {
    int64_t ahead[4], back[4];
} neighbours;

/* ITK adds this to the squared length of each gradient. */
#define LEAST_SQUARE 0.0001

#endif

/* g' H g / |g|^2, for the gradient g and the Hessian H. */
VXG_INLINE real TYPED(second_derivative)(const real *u, neighbours to, int axes)
{
    real slopes[4], sum = 0, square = (real)LEAST_SQUARE;
    FOR_EACH_AXIS (i, axes) {
        const real *ahead = u + to.ahead[i], *back = u + to.back[i];
        slopes[i] = (*ahead - *back) / 2;
        square += slopes[i] * slopes[i];
        sum += slopes[i] * slopes[i] * ((*ahead - *u) + (*back - *u));
        FOR_EACH_AXIS (j, i) {
            const real twist =
                (ahead[to.ahead[j]] - ahead[to.back[j]]) - (back[to.ahead[j]] - back[to.back[j]]);
            sum += slopes[i] * slopes[j] * (twist / 2);
        }
    }
    return sum / square;
}

/* Of two neighbours with a zero between them, the nearer is on the edge, and on a tie the first. */
VXG_INLINE int TYPED(edge_grade)(const real *u, const real *second, neighbours to, int axes,
                                 real lower, real upper)
{
    const real own = *second;
    real rise = 0, square = (real)LEAST_SQUARE;
    int crosses = 0;
    FOR_EACH_AXIS (i, axes) {
        const real slope = (u[to.ahead[i]] - u[to.back[i]]) / 2;
        const real ahead = second[to.ahead[i]], back = second[to.back[i]];
        square += slope * slope;
        rise += slope * (ahead - back);
        crosses |= ((own >= 0) & (ahead < 0) & (ahead <= -own)) | ((own >= 0) & (back < -own)) |
                   ((own <= 0) & (ahead > 0) & (ahead >= -own)) | ((own <= 0) & (back > -own));
    }
    const real strength = (crosses & (rise <= 0)) ? sqrt(square) : 0;
    return strength > upper ? STRONG_EDGE : strength > lower ? WEAK_EDGE : NO_EDGE;
}
