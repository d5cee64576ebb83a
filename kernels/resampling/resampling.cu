// A block marches a tile of TILE_X by TILE_Y voxels through RUN slices, so that what one step
// brings into the L1 cache serves the next, however the image is turned. In two dimensions it
// marches along y. A kernel that HAS_METHODS takes its run, and its way to a B-spline's taps, from
// the plan.
#include "resampling.h"
#if WINDOW
#include "windows.h"
DEFINE_WINDOW_SUM(template <class T> VXG_INLINE, sum_window, T)
DEFINE_VOTE(template <class T> VXG_INLINE, vote, T)
#endif

VXG_INLINE coordinate clamped_offset(int index, const lookup_axis *axis)
{
    return index_in_view(index, axis) * (coordinate)axis->stride;
}

// The two voxels around a position.
struct neighbours {
    coordinate offset, step;
    real fraction;
};

VXG_INLINE neighbours neighbours_of(double position, place at, const lookup_axis *axis)
{
    const bool has_two = is_between(at, axis);
    return {clamped_offset(at.below, axis), has_two ? (coordinate)axis->stride : 0,
            has_two ? fraction_of(position, at) : 0};
}

// A voxel that IS_PACKED moves in one access, which its components share.
template <bool PACKED, class T> VXG_INLINE T component_of(const T *voxel, int which)
{
    T values[PACKED ? COMPONENTS : 1];
    vxg_read<PACKED ? COMPONENTS : 1, PACKED>(voxel + (PACKED ? 0 : which), values);
    return values[PACKED ? which : 0];
}

// Spares a card's few conversion units.
VXG_INLINE double as_double(int value)
{
    return __hiloint2double(0x43300000, (int)((unsigned)value + 0x80000000u)) - (0x1p52 + 0x1p31);
}

// A neighbour that has no weight does not spread its infinity or NaN.
template <int AXIS, bool PACKED, class T>
VXG_INLINE real linear_value(const T *voxel, int which, const neighbours *pairs)
{
    if constexpr (AXIS < 0) {
        return component_of<PACKED>(voxel, which);
    } else if constexpr (AXIS == 0 && sizeof(T) <= 2) {
        const int low = component_of<PACKED>(voxel, which);
        const int high = component_of<PACKED>(voxel + pairs[0].step, which);
        return (double)low - pairs[0].fraction * as_double(low - high);
    } else {
        const real low = linear_value<AXIS - 1, PACKED>(voxel, which, pairs);
        const real high = linear_value<AXIS - 1, PACKED>(voxel + pairs[AXIS].step, which, pairs);
        const bool has_no_weight = !vxg_traits<T>::is_integer && pairs[AXIS].fraction == 0;
        return has_no_weight ? low : low - pairs[AXIS].fraction * (low - high);
    }
}

template <class Out, class T> VXG_INLINE Out to_pixel(T value)
{
    return vxg_convert<Out>(vxg_traits<Out>::is_integer ? rint(value) : value);
}

// A mean of small integers is one of them, or lies between them, and so needs no saturation.
template <class Out, class T>
VXG_INLINE void interpolate_linearly(const T *corner, const neighbours *pairs, Out *voxel)
{
    for (int c = 0; c < COMPONENTS; c++) {
        const real value = linear_value<DIMENSION - 1, IS_PACKED>(corner, c, pairs);
        voxel[c] =
            KEEPS_TYPE && sizeof(T) <= 2 ? (Out)__double2int_rn(value) : to_pixel<Out>(value);
    }
}

template <class Term> VXG_INLINE real weighted_taps(const real *weights, Term term)
{
    real sum = 0;
#pragma unroll
    for (int tap = 0; tap < 4; tap++)
        sum += weights[tap] * term(tap);
    return sum;
}

// Sums along y, z and x in turn, as the host does.
template <int TURN, class T>
VXG_INLINE real spline_value(const T *image, coordinate offset, const spline_taps *taps)
{
    if constexpr (TURN < 0) {
        return image[offset];
    } else {
        const spline_taps &along = taps[(TURN + 1) % DIMENSION];
        return weighted_taps(along.weights, [&](int tap) {
            return spline_value<TURN - 1>(image, offset + along.offsets[tap], taps);
        });
    }
}

// As `reflected`, up to two steps outside. Any other index gives some place inside.
VXG_INLINE int reflected_nearby(int index, int last)
{
    return min(abs(last - abs(last - abs(index))), last);
}

#if HAS_METHODS
#include "spline_column.cuh"
#if HAS_BOX
#include "spline_box.cuh"
#endif
#endif

template <class T>
VXG_INLINE void displace(const T *field, const resampling_plan &plan, const double *index,
                         double *position)
{
    neighbours pairs[DIMENSION];
    coordinate offset = 0;
    bool is_centred = true;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++) {
        const double there = position_along(plan.to_field[axis], index[0], index[1], index[2]);
        const place at = place_of(there);
        if (FIELD == FIELD_ENDS && !is_inside(at, &plan.field[axis]))
            return;
        pairs[axis] = neighbours_of(there, at, &plan.field[axis]);
        offset += pairs[axis].offset;
        is_centred &= pairs[axis].fraction == 0;
    }
    double by[3] = {0, 0, 0};
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++)
        by[axis] = is_centred ? field[offset + axis]
                              : linear_value<DIMENSION - 1, false>(field + offset, axis, pairs);
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++)
        position[axis] += position_along(plan.displaced[axis], by[0], by[1], by[2]);
}

template <class T, class Out>
VXG_INLINE void copy_nearest(const T *image, const lookup_axis *axes, const place *at, Out *voxel)
{
    coordinate offset = 0;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++)
        offset += clamped_offset(nearest_index(at[axis]), &axes[axis]);
    for (int c = 0; c < COMPONENTS; c++)
        voxel[c] = KEEPS_TYPE ? (Out)image[offset + c] : to_pixel<Out>((double)image[offset + c]);
}

template <class T, class Out>
VXG_INLINE void interpolate(const T *image, const lookup_axis *axes, const double *position,
                            const place *at, Out *voxel)
{
    if constexpr (INTERPOLATOR == NEAREST_NEIGHBOR) {
        copy_nearest(image, axes, at, voxel);
    } else if constexpr (INTERPOLATOR == LINEAR) {
        neighbours pairs[DIMENSION];
        coordinate offset = 0;
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++) {
            pairs[axis] = neighbours_of(position[axis], at[axis], &axes[axis]);
            offset += pairs[axis].offset;
        }
        interpolate_linearly(image + offset, pairs, voxel);
#if WINDOW
    } else if constexpr (INTERPOLATOR != BSPLINE) {
        window_taps x, y = {{0}, {1}}, z = y;
        find_window_taps(WINDOW, position[0], at[0], &axes[0], &x);
        if constexpr (DIMENSION > 1)
            find_window_taps(WINDOW, position[DIMENSION > 1], at[DIMENSION > 1], &axes[1], &y);
        if constexpr (DIMENSION > 2)
            find_window_taps(WINDOW, position[DIMENSION - 1], at[DIMENSION - 1], &axes[2], &z);
        if constexpr (INTERPOLATOR == VOTED) {
            const T label = image[vote(image, &x, &y, &z, count_taps(WINDOW), DIMENSION)];
            *voxel = KEEPS_TYPE ? (Out)label : to_pixel<Out>((double)label);
        } else {
            for (int c = 0; c < COMPONENTS; c++)
                voxel[c] = to_pixel<Out>(
                    sum_window(image + c, &x, &y, &z, count_taps(WINDOW), DIMENSION, false));
        }
#endif
    } else {
        spline_taps taps[DIMENSION];
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            taps[axis] = spline_taps_of(position[axis], at[axis], &axes[axis]);
        for (int c = 0; c < COMPONENTS; c++)
            voxel[c] = to_pixel<Out>(spline_value<DIMENSION - 1>(image, c, taps));
    }
}

template <class Spline, class Out>
VXG_INLINE void interpolate(Spline *spline, const lookup_axis *, const double *position,
                            const place *at, Out *voxel)
{
    *voxel = to_pixel<Out>(spline->value_at(position, at));
}

template <class In, class Original, class Out>
VXG_INLINE void look_up(In *in, const Original *original, const lookup_axis *axes,
                        const double *position, const place *at, Out outside, Out *voxel)
{
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++)
        inside &= is_inside(at[axis], &axes[axis]);
    if (inside)
        interpolate(in, axes, position, at, voxel);
    else if constexpr (EXTRAPOLATES)
        copy_nearest(original, axes, at, voxel);
    else
        for (int c = 0; c < COMPONENTS; c++)
            voxel[c] = outside;
}

VXG_INLINE bool are_between(const place *at, const lookup_axis *axes)
{
    bool are = true;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++)
        are &= is_between(at[axis], &axes[axis]);
    return are;
}

// Most positions have all their neighbours, and need no clamping.
template <class T, class Out>
VXG_INLINE void interpolate_between(const T *image, const lookup_axis *axes, const double *position,
                                    const place *at, Out *voxel)
{
    neighbours pairs[DIMENSION];
    coordinate offset = 0;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++) {
        pairs[axis].step = axis ? (coordinate)axes[axis].stride : COMPONENTS;
        pairs[axis].fraction = fraction_of(position[axis], at[axis]);
        offset += (at[axis].below - axes[axis].first) * pairs[axis].step;
    }
    interpolate_linearly(image + offset, pairs, voxel);
}

// `original` is the image whose B-spline coefficients or reals `in` holds, or else `in` itself.
template <class In, class Field, class Original, class Out, class Bytes>
__global__ void resample(const In *__restrict__ in, const Field *__restrict__ field,
                         const Original *__restrict__ original, Out *__restrict__ out,
                         const resampling_plan &plan, const vxg_point_map &map,
                         const Bytes &outside_bytes)
{
    constexpr int MARCH = DIMENSION == 3 ? 2 : 1, STRIDE = MARCH == 1 ? TILE_Y : 1;
    const int run = HAS_METHODS ? plan.run : RUN, height = MARCH == 1 ? TILE_Y * run : TILE_Y;
    const Out &outside = outside_bytes;
    const int size[3] = {(int)plan.size[0], (int)plan.size[1], (int)plan.size[2]};
    if constexpr (IS_SERIES) {
        in += plan.first_frame + blockIdx.y * plan.frame;
        original += plan.first_frame + blockIdx.y * plan.frame;
        out += blockIdx.y * plan.size[0] * plan.size[1] * plan.size[2] * COMPONENTS;
    }
    const unsigned columns = (size[0] + TILE_X - 1) / TILE_X,
                   rows = (size[1] + height - 1) / height;
    const int corner[3] = {(int)(blockIdx.x % columns * TILE_X),
                           (int)(blockIdx.x / columns % rows * height),
                           (int)(blockIdx.x / columns / rows * run)};
    const int first[3] = {corner[0] + (int)(threadIdx.x % TILE_X),
                          corner[1] + (int)(threadIdx.x / TILE_X), corner[2]};
    double index[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        index[axis] = (int)plan.index[axis] + first[axis];
    const bool has_voxels = first[0] < size[0] && first[1] < size[1];
    const int steps = has_voxels ? min(run, (size[MARCH] - first[MARCH] + STRIDE - 1) / STRIDE) : 0;
    out += (((int64_t)first[2] * size[1] + first[1]) * size[0] + first[0]) * COMPONENTS;
    const int64_t advance = (int64_t)size[0] * (MARCH == 1 ? TILE_Y : size[1]) * COMPONENTS;

    const auto locate = [&](double along_march, double *position, place *at) {
        double there[3] = {index[0], index[1], index[2]};
        there[MARCH] = along_march;
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            position[axis] = position_along(plan.to_input[axis], there[0], there[1], there[2]);
        if constexpr (FIELD == ANY_CHAIN)
            map_position(&plan, &map, there, DIMENSION, position);
        else if constexpr (FIELD != NO_FIELD)
            displace(field, plan, there, position);
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            at[axis] = place_of(position[axis]);
    };
    double position[DIMENSION];
    place at[DIMENSION];
    const auto march = [&](auto *image) {
#pragma unroll 1
        for (int step = 0; step < steps; step++, index[MARCH] += STRIDE, out += advance) {
            locate(index[MARCH], position, at);
            Out packed[IS_PACKED ? COMPONENTS : 1], *const voxel = IS_PACKED ? packed : out;
            if (INTERPOLATOR == LINEAR && are_between(at, plan.input))
                interpolate_between(in, plan.input, position, at, voxel);
            else
                look_up(image, original, plan.input, position, at, outside, voxel);
            if constexpr (IS_PACKED)
                vxg_write<COMPONENTS, true>(out, packed);
        }
    };

    // A march is straight, so its ends tell whether all of it lies outside or between voxels.
    if constexpr (INTERPOLATOR == LINEAR && FIELD == NO_FIELD && COMPONENTS == 1) {
        place end[DIMENSION];
        locate(index[MARCH] + (RUN - 1) * STRIDE, position, end);
        locate(index[MARCH], position, at);
        bool misses = false;
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            misses |= max(at[axis].below, end[axis].below) < -1 ||
                      min(at[axis].below, end[axis].below) >= plan.input[axis].length;
        if (!EXTRAPOLATES && __all_sync(~0u, misses)) {
            for (int step = 0; step < steps; step++, out += advance)
                *out = outside;
            return;
        }
        if (__all_sync(~0u, steps == RUN && are_between(at, plan.input) &&
                                are_between(end, plan.input))) {
            // Without branches, the loads of two voxels are under way together.
#pragma unroll 1
            for (int step = 0; step < RUN; step += 2, out += 2 * advance) {
                Out voxels[2];
#pragma unroll
                for (int i = 0; i < 2; i++, index[MARCH] += STRIDE) {
                    locate(index[MARCH], position, at);
                    interpolate_between(in, plan.input, position, at, &voxels[i]);
                }
                out[0] = voxels[0];
                out[advance] = voxels[1];
            }
            return;
        }
    }
#if HAS_METHODS
    if (plan.method == BY_COLUMN) {
        locate(index[2], position, at);
        // Far outside, where no tap is read, mirroring would take long.
        const auto taps_along = [&](int axis) {
            const lookup_axis *along = &plan.input[axis];
            at[axis].below = vxg_clamp(at[axis].below, along->first - 1, along->last);
            return spline_taps_of(position[axis], at[axis], along);
        };
        spline_column<In> column = {in, plan.input[2], taps_along(0), taps_along(1)};
        return march(&column);
    }
#if HAS_BOX
    if (plan.method == BY_BOX) {
        const int origin[3] = {(int)plan.index[0] + corner[0], (int)plan.index[1] + corner[1],
                               (int)plan.index[2] + corner[2]};
        spline_box box(in, plan, origin, index);
        return march(&box);
    }
#endif
#endif
    march(in);
}
