/* Interpolation, for the host and the kernel alike. Both define the types `real` and `coordinate`.
 * Positions are continuous indices in f64, computed from a voxel's index in the whole output, so a
 * piece has the same bits as the whole. */
#include "resampling_plan.h"

/* A position on one axis. Within 2^-33 of a voxel's centre or of a tie it counts as lying there,
 * so that round-off neither blurs a copy nor picks a neighbour. */
typedef struct place {
    int below, nearest;
    real fraction;
} place;

VXG_INLINE place place_of(double position)
{
    const double unit = 4294967296.0, far = 1.5 * LONGEST_AXIS;
    place found;
#ifdef FIXED_POINT
    /* On a card, one conversion gives everything. It saturates, and takes NaN far below 0. */
#ifdef VXG_SIM
    position = position > -far ? (position < far ? position : far) : -far;
#endif
    const int64_t fixed = __double2ll_rn(position * unit);
    const unsigned part = (unsigned)fixed;
    found.below = (int)(fixed >> 32);
    found.nearest = (int)((unsigned)found.below + (part >> 31));
    if (sizeof(real) == sizeof(float))
        found.fraction = (float)part * (float)(1 / unit);
    else
        found.fraction = part ? position - found.below : 0;
#else
    position = position > -far ? position : -far;
    position = position < far ? position : far;
    const double snapped = rint(position * unit) * (1 / unit), below = floor(snapped);
    found.below = (int)below;
    found.nearest = (int)(snapped - below < 0.5 ? below : below + 1);
    found.fraction = snapped > below ? position - below : 0;
#endif
    return found;
}

VXG_INLINE double position_along(const double row[4], double x, double y, double z)
{
    return row[3] + row[0] * x + row[1] * y + row[2] * z;
}

VXG_INLINE bool is_inside(place at, const lookup_axis *axis)
{
    return (unsigned)at.nearest < (unsigned)axis->length;
}

/* In the view, of the voxel nearest to an index of the image. */
VXG_INLINE coordinate clamped_offset(int index, const lookup_axis *axis)
{
    index = index > axis->first ? index : axis->first;
    index = index < axis->last ? index : axis->last;
    return (coordinate)(index - axis->first) * (coordinate)axis->stride;
}

/* The two voxels around a position. In the outer half voxel, both are the one at the edge. */
typedef struct neighbours {
    coordinate offset, step;
    real fraction;
} neighbours;

VXG_INLINE neighbours neighbours_of(place at, const lookup_axis *axis)
{
    const bool is_between = (at.below >= axis->first) & (at.below < axis->last);
    const neighbours found = {clamped_offset(at.below, axis),
                              is_between ? (coordinate)axis->stride : 0,
                              is_between ? at.fraction : 0};
    return found;
}

/* A neighbour that has no weight does not spread its infinity or NaN. */
VXG_INLINE real blend(real low, real high, real fraction)
{
    return fraction == 0 ? low : low + fraction * (high - low);
}

/* The four coefficients of a cubic B-spline around a position. */
typedef struct spline_taps {
    coordinate offsets[4];
    real weights[4];
} spline_taps;

VXG_INLINE spline_taps spline_taps_of(place at, const lookup_axis *axis)
{
    const real t = at.fraction, s = 1 - t, sixth = (real)(1.0 / 6), two_thirds = (real)(2.0 / 3);
    spline_taps found = {{0},
                         {s * s * s * sixth, two_thirds - t * t * (1 - t / 2),
                          two_thirds - s * s * (1 - s / 2), t * t * t * sixth}};
    for (int tap = 0; tap < 4; tap++)
        found.offsets[tap] =
            (coordinate)reflected(at.below - axis->first - 1 + tap, axis->last - axis->first) *
            (coordinate)axis->stride;
    return found;
}
