// The launch defines DIMENSION, COMPONENTS, INTERPOLATOR, FIELD, EXTRAPOLATES, KEEPS_TYPE, TILE and
// RUN. A block marches a square tile through RUN slices, so that what one step brings into the L1
// cache serves the next, however the image is turned. In two dimensions it marches along y.
#include "resampling.h"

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
VXG_INLINE real linear_value(const T *image, coordinate offset, int which, const neighbours *pairs)
{
    if constexpr (AXIS < 0) {
        return component_of<PACKED>(image + offset, which);
    } else if constexpr (AXIS == 0 && sizeof(T) <= 2) {
        const int low = component_of<PACKED>(image + offset, which);
        const int high = component_of<PACKED>(image + (offset + pairs[0].step), which);
        return (double)low - pairs[0].fraction * as_double(low - high);
    } else {
        const real low = linear_value<AXIS - 1, PACKED>(image, offset, which, pairs);
        const real high =
            linear_value<AXIS - 1, PACKED>(image, offset + pairs[AXIS].step, which, pairs);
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
VXG_INLINE void interpolate_linearly(const T *image, coordinate offset, const neighbours *pairs,
                                     Out *voxel)
{
    for (int c = 0; c < COMPONENTS; c++) {
        const real value = linear_value<DIMENSION - 1, IS_PACKED>(image, offset, c, pairs);
        voxel[c] =
            KEEPS_TYPE && sizeof(T) <= 2 ? (Out)__double2int_rn(value) : to_pixel<Out>(value);
    }
}

// Sums along y, z and x in turn, as the host does.
template <int TURN, class T>
VXG_INLINE real spline_value(const T *image, coordinate offset, const spline_taps *taps)
{
    if constexpr (TURN < 0) {
        return image[offset];
    } else {
        const spline_taps &along = taps[(TURN + 1) % DIMENSION];
        real sum = 0;
#pragma unroll
        for (int tap = 0; tap < 4; tap++)
            sum += along.weights[tap] *
                   spline_value<TURN - 1>(image, offset + along.offsets[tap], taps);
        return sum;
    }
}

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
                              : linear_value<DIMENSION - 1, false>(field, offset, axis, pairs);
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
        interpolate_linearly(image, offset, pairs, voxel);
    } else {
        spline_taps taps[DIMENSION];
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            taps[axis] = spline_taps_of(position[axis], at[axis], &axes[axis]);
        for (int c = 0; c < COMPONENTS; c++)
            voxel[c] = to_pixel<Out>(spline_value<DIMENSION - 1>(image, c, taps));
    }
}

template <class In, class Original, class Out>
VXG_INLINE void look_up(const In *in, const Original *original, const lookup_axis *axes,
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

// Most positions have all their neighbours, and need no clamping.
template <class T, class Out>
VXG_INLINE bool interpolate_if_between(const T *image, const lookup_axis *axes,
                                       const double *position, const place *at, Out *voxel)
{
    neighbours pairs[DIMENSION];
    coordinate offset = 0;
    bool are_between = true;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++)
        are_between &= is_between(at[axis], &axes[axis]);
    if (!are_between)
        return false;
#pragma unroll
    for (int axis = 0; axis < DIMENSION; axis++) {
        pairs[axis].step = axis ? (coordinate)axes[axis].stride : COMPONENTS;
        pairs[axis].fraction = fraction_of(position[axis], at[axis]);
        offset += (at[axis].below - axes[axis].first) * pairs[axis].step;
    }
    interpolate_linearly(image + offset, 0, pairs, voxel);
    return true;
}

// `original` is the image whose B-spline coefficients `in` holds, or else `in` itself.
template <class In, class Field, class Original, class Out, class Bytes>
__global__ void resample(const In *__restrict__ in, const Field *__restrict__ field,
                         const Original *__restrict__ original, Out *__restrict__ out,
                         const resampling_plan &plan, const vxg_point_map &map,
                         const Bytes &outside_bytes)
{
    constexpr int MARCH = DIMENSION == 3 ? 2 : 1;
    constexpr int HEIGHT = MARCH == 1 ? TILE * RUN : TILE, STRIDE = MARCH == 1 ? TILE : 1;
    const Out &outside = outside_bytes;
    const int size[3] = {(int)plan.size[0], (int)plan.size[1], (int)plan.size[2]};
    const unsigned columns = (size[0] + TILE - 1) / TILE, rows = (size[1] + HEIGHT - 1) / HEIGHT;
    const int first[3] = {(int)(blockIdx.x % columns * TILE + threadIdx.x % TILE),
                          (int)(blockIdx.x / columns % rows * HEIGHT + threadIdx.x / TILE),
                          (int)(blockIdx.x / columns / rows * RUN)};
    if (first[0] >= size[0] || first[1] >= size[1])
        return;
    double index[3];
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        index[axis] = (int)plan.index[axis] + first[axis];
    out += (((int64_t)first[2] * size[1] + first[1]) * size[0] + first[0]) * COMPONENTS;
    const int64_t advance = (int64_t)size[0] * (MARCH == 1 ? TILE : size[1]) * COMPONENTS;
    const int steps = min(RUN, (size[MARCH] - first[MARCH] + STRIDE - 1) / STRIDE);

#pragma unroll 1
    for (int step = 0; step < steps; step++, index[MARCH] += STRIDE, out += advance) {
        double position[DIMENSION];
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            position[axis] = position_along(plan.to_input[axis], index[0], index[1], index[2]);
        if constexpr (FIELD == ANY_CHAIN)
            map_position(&plan, &map, index, DIMENSION, position);
        else if constexpr (FIELD != NO_FIELD)
            displace(field, plan, index, position);
        place at[DIMENSION];
#pragma unroll
        for (int axis = 0; axis < DIMENSION; axis++)
            at[axis] = place_of(position[axis]);
        Out packed[IS_PACKED ? COMPONENTS : 1], *const voxel = IS_PACKED ? packed : out;
        if (INTERPOLATOR != LINEAR || !interpolate_if_between(in, plan.input, position, at, voxel))
            look_up(in, original, plan.input, position, at, outside, voxel);
        if constexpr (IS_PACKED)
            vxg_write<COMPONENTS, true>(out, packed);
    }
}
