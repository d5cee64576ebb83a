/* The time at which a front reaches a voxel, from the earlier neighbour along each axis: the root
 * of sum(max(time - neighbour, 0)^2 / spacing^2) = 1 / speed^2 (Sethian, 1996). */
#ifndef FILTERS_FAST_MARCHING_UPWIND_H
#define FILTERS_FAST_MARCHING_UPWIND_H

#include <voxgraft/algorithms.h>

#define UPWIND_PARAMETERS(value)                                                                   \
    (const value *around, value speed, value stop, const double *spacing, int dimension)
#define DEFINE_UPWIND(...)                                                                         \
    VXG_INLINE float upwind_f32 UPWIND_PARAMETERS(float)                                           \
    {                                                                                              \
        typedef float value;                                                                       \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    VXG_INLINE double upwind_f64 UPWIND_PARAMETERS(double)                                         \
    {                                                                                              \
        typedef double value;                                                                      \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    __attribute__((unused)) static const char upwind_source[] =                                    \
        "VXG_INLINE value upwind(const value *around, value speed, value stop, "                   \
        "const double *spacing, int dimension)" #__VA_ARGS__
#define upwind(around, speed, ...)                                                                 \
    _Generic(speed, float : upwind_f32, default : upwind_f64)(around, speed, __VA_ARGS__)

/* Neighbours after `stop` do not count, and without any other the time is infinite.
 *
 * The fixed point is unique only if the result is later than each neighbour that it depends on, and
 * the same whatever the later ones are. So an axis counts only if its time is earlier than the root
 * for the axes before it, by more than rounding could hide. Lags are scaled by the speed, so that
 * no square overflows. */
/* clang-format off */
/* NOLINTNEXTLINE(bugprone-macro-repeated-side-effects): it is the body of two functions */
DEFINE_UPWIND({
    const value unit = sizeof(value) == 4 ? (value)0x1p-23 : (value)0x1p-52;
    value times[4] = {0}, weights[4] = {0}, lags[4] = {0};
    VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
        times[axis] = around[2 * axis] < around[2 * axis + 1] ? around[2 * axis] : around[2 * axis + 1];
        weights[axis] = (value)(1 / (spacing[axis] * spacing[axis]));
        VXG_UNROLLED for (int k = axis; k > 0; k--) {
            const value time = times[k], weight = weights[k], before = times[k - 1];
            weights[k] = time < before ? weights[k - 1] : weight;
            weights[k - 1] = time < before ? weight : weights[k - 1];
            times[k] = time < before ? before : time;
            times[k - 1] = time < before ? time : before;
        }
    }
    value sum = weights[0], moment = 0, discriminant = weights[0], latest = times[0];
    VXG_UNROLLED for (int k = 1; k < dimension; k++) {
        lags[k] = (times[k] - times[0]) * speed;
        const value margin = fma(fabs(times[k]), speed, 16 * lags[k]) * (2 * unit);
        value squares = 0, later_squares = 0;
        VXG_UNROLLED for (int j = 0; j < k; j++) {
            const value gap = lags[k] - lags[j];
            squares = fma(weights[j] * gap, gap, squares);
            later_squares = fma(weights[j] * (gap + margin), gap + margin, later_squares);
        }
        const bool counts = (later_squares < 1) & (times[k] <= stop);
        sum = counts ? sum + weights[k] : sum;
        moment = counts ? fma(weights[k], lags[k], moment) : moment;
        discriminant = counts ? fma(weights[k], 1 - squares, discriminant) : discriminant;
        latest = counts ? times[k] : latest;
    }
    const value time = times[0] + (moment + sqrt(discriminant)) / (sum * speed);
    const value earliest = fma(fabs(latest), unit, latest) + (value)0x1p-120;
    return times[0] <= stop ? (time > earliest ? time : earliest) : (value)INFINITY;
});
/* clang-format on */

#endif
