/* Interpolation, for the host and the kernel alike. Both define the types `real` and `coordinate`.
 * Positions are continuous indices in f64, computed from a voxel's index in the whole output, so a
 * piece has the same bits as the whole. */
#include "resampling_plan.h"

/* A position on one axis, rounded to 32 bits after the point, so that round-off in a grid neither
 * blurs a copy nor decides a tie. */
typedef struct place {
    int below;
    unsigned part;
} place;

VXG_INLINE place place_of(double position)
{
    /* A card's conversion saturates, and takes NaN far below 0. */
#if !defined(__CUDA_ARCH__) || defined(VXG_SIM)
    const double far = 1.5 * LONGEST_AXIS;
    position = position > -far ? (position < far ? position : far) : -far;
#endif
    const int64_t fixed = llrint(position * 0x1p32);
    const place found = {(int)(fixed >> 32), (unsigned)fixed};
    return found;
}

VXG_INLINE int nearest_index(place at)
{
    return (int)((unsigned)at.below + (at.part >> 31));
}

VXG_INLINE float single_fraction(unsigned part)
{
    return (float)(int)(part >> 1) * 0x1p-31F;
}

VXG_INLINE real fraction_of(double position, place at)
{
    if (sizeof(real) == sizeof(float))
        return single_fraction(at.part);
    return at.part ? position - at.below : 0;
}

VXG_INLINE double position_along(const double row[4], double x, double y, double z)
{
    return row[3] + row[1] * y + row[2] * z + row[0] * x;
}

/* For ANY_CHAIN. */
VXG_INLINE void map_position(const resampling_plan *plan, const vxg_point_map *map,
                             const double index[3], int dimension, double *position)
{
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = position_along(plan->to_field[axis], index[0], index[1], index[2]);
    vxg_map_point(map, point);
    for (int axis = 0; axis < dimension; axis++)
        position[axis] = position_along(plan->displaced[axis], point[0], point[1], point[2]);
}

VXG_INLINE bool is_inside(place at, const lookup_axis *axis)
{
    return (unsigned)nearest_index(at) < (unsigned)axis->length;
}

/* Counted from the view's start, the nearest index that it holds. */
VXG_INLINE int index_in_view(int index, const lookup_axis *axis)
{
    index = index > axis->first ? index : axis->first;
    return (index < axis->last ? index : axis->last) - axis->first;
}

/* False in the outer half voxel too, which holds the edge's value. */
VXG_INLINE bool is_between(place at, const lookup_axis *axis)
{
    return (unsigned)at.below - (unsigned)axis->first < (unsigned)(axis->last - axis->first);
}

/* The four coefficients of a cubic B-spline around a position. */
typedef struct spline_taps {
    coordinate offsets[4];
    real weights[4];
} spline_taps;

VXG_INLINE void spline_weights(real t, real weights[4])
{
    const real s = 1 - t, sixth = (real)(1.0 / 6), two_thirds = (real)(2.0 / 3);
    weights[0] = s * s * s * sixth;
    weights[1] = two_thirds - t * t * (1 - t / 2);
    weights[2] = two_thirds - s * s * (1 - s / 2);
    weights[3] = t * t * t * sixth;
}

VXG_INLINE spline_taps spline_taps_of(double position, place at, const lookup_axis *axis)
{
    spline_taps found;
    spline_weights(fraction_of(position, at), found.weights);
    const int first = at.below - axis->first - 1, last = axis->last - axis->first;
    if (first >= 0 && first + 3 <= last)
        for (int tap = 0; tap < 4; tap++)
            found.offsets[tap] = (coordinate)(first + tap) * (coordinate)axis->stride;
    else
        for (int tap = 0; tap < 4; tap++)
            found.offsets[tap] =
                (coordinate)reflected(first + tap, last) * (coordinate)axis->stride;
    return found;
}
