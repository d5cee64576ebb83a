/* A part of <voxgraft/body.h> that kernels share: the grids that a body sees, and interpolation. */
#ifndef VOXGRAFT_BODY_SAMPLING_H
#define VOXGRAFT_BODY_SAMPLING_H

#define VXG_BODY_HEAVY_WEIGHT "a bin is given a weight that is NaN, or above largest_weight"

/* What SAMPLE gives. Beyond the edges, the edge's value goes on. */
typedef struct vxg_sampled {
    double value;
    double gradient[VXG_AXES]; /* of the interpolated image, for each millimetre in LPS */
    bool is_inside;            /* at most half a voxel beyond the edge, as in ITK */
} vxg_sampled;

typedef struct vxg_body_grid {
    int64_t size[VXG_AXES], radius[VXG_AXES];
    double spacing[VXG_AXES], origin[VXG_AXES];
    double direction[VXG_AXES][VXG_AXES], to_point[VXG_AXES][VXG_AXES];
} vxg_body_grid;

/* An input that is read anywhere. */
typedef struct vxg_body_image {
    const void *voxels; /* reals, on the host */
    int64_t size[VXG_AXES];
    int64_t first[VXG_AXES], last[VXG_AXES], stride[VXG_AXES]; /* of the view */
    double origin[VXG_AXES], to_index[VXG_AXES][VXG_AXES];
} vxg_body_image;

VXG_BODY_INLINE double vxg_body_position(const vxg_body_image *image, int dimension,
                                         const double *point, int axis)
{
    double position = 0;
    VXG_BODY_UNROLL for (int along = 0; along < dimension; along++) position +=
        image->to_index[axis][along] * (point[along] - image->origin[along]);
    return position;
}

/* The voxels around a point. Offsets count samples. */
typedef struct vxg_body_cell {
    VXG_BODY_OFFSET low[VXG_AXES], high[VXG_AXES];
    double fraction[VXG_AXES];
    bool is_inside;
} vxg_body_cell;

/* A point that is NaN lies outside, at the first voxel. */
VXG_BODY_INLINE vxg_body_cell vxg_body_locate(const vxg_body_image *image, int dimension,
                                              const double *point)
{
    vxg_body_cell cell = {{0}, {0}, {0}, true};
    VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++)
    {
        const double position = vxg_body_position(image, dimension, point, axis);
        const double span = (double)(image->last[axis] - image->first[axis]);
        const double given = position - (double)image->first[axis];
        const double within = given > 0 ? (given < span ? given : span) : 0;
        const int low = (int)within, high = low + ((given >= 0) & (given < span));
        cell.is_inside &= (position >= -0.5) & (position < (double)image->size[axis] - 0.5);
        cell.low[axis] = low * (VXG_BODY_OFFSET)image->stride[axis];
        cell.high[axis] = high * (VXG_BODY_OFFSET)image->stride[axis];
        cell.fraction[axis] = within - low;
    }
    return cell;
}

/* Defines the look-ups for one kind of `voxels`, which `voxels[offset]` reads as a `real`. A
 * voxel that has no weight stays out of the value, so that its infinity or NaN does not spread. */
#define VXG_BODY_DEFINE_SAMPLING(prefix, suffix, real, Voxels)                                     \
    prefix real vxg_body_at##suffix(Voxels voxels, const vxg_body_image *image, int dimension,     \
                                    const int64_t *index, int64_t offset)                          \
    {                                                                                              \
        VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++)                               \
        {                                                                                          \
            const int64_t first = image->first[axis], last = image->last[axis];                    \
            const int64_t within = index[axis] < first  ? first                                    \
                                   : index[axis] > last ? last                                     \
                                                        : index[axis];                             \
            offset += (within - first) * image->stride[axis];                                      \
        }                                                                                          \
        return voxels[offset];                                                                     \
    }                                                                                              \
    prefix real vxg_body_entry##suffix(Voxels voxels, const vxg_body_image *image, int dimension,  \
                                       int entry, int component)                                   \
    {                                                                                              \
        const int last = (int)image->last[0], from_0 = entry > 0 ? entry : 0;                      \
        (void)dimension;                                                                           \
        return voxels[(from_0 < last ? from_0 : last) * image->stride[0] + component];             \
    }                                                                                              \
    /* Interpolates along all axes but `sloping`, along which it takes the difference. */          \
    VXG_BODY_INLINE real vxg_body_blend##suffix(const real *corners, const vxg_body_cell *cell,    \
                                                int dimension, int sloping)                        \
    {                                                                                              \
        real values[1 << VXG_AXES] = {0};                                                          \
        VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++)                               \
        {                                                                                          \
            const real fraction = (real)cell->fraction[axis];                                      \
            VXG_BODY_UNROLL for (int i = 0; i < 1 << (dimension - 1 - axis); i++)                  \
            {                                                                                      \
                const real low = axis ? values[2 * i] : corners[2 * i];                            \
                const real rise = (axis ? values[2 * i + 1] : corners[2 * i + 1]) - low;           \
                values[i] = axis == sloping ? rise : fraction == 0 ? low : low + fraction * rise;  \
            }                                                                                      \
        }                                                                                          \
        return values[0];                                                                          \
    }                                                                                              \
    prefix vxg_sampled vxg_body_sample##suffix(Voxels voxels, const vxg_body_image *image,         \
                                               int dimension, const double *point,                 \
                                               int64_t component)                                  \
    {                                                                                              \
        const vxg_body_cell cell = vxg_body_locate(image, dimension, point);                       \
        real corners[1 << VXG_AXES] = {0};                                                         \
        VXG_BODY_UNROLL for (int i = 0; i < 1 << dimension; i++)                                   \
        {                                                                                          \
            VXG_BODY_OFFSET offset = (VXG_BODY_OFFSET)component;                                   \
            VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++) offset +=                 \
                i >> axis & 1 ? cell.high[axis] : cell.low[axis];                                  \
            corners[i] = voxels[offset];                                                           \
        }                                                                                          \
        vxg_sampled found = {                                                                      \
            vxg_body_blend##suffix(corners, &cell, dimension, -1), {0}, cell.is_inside};           \
        VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++)                               \
        {                                                                                          \
            const real slope = vxg_body_blend##suffix(corners, &cell, dimension, axis);            \
            VXG_BODY_UNROLL for (int along = 0; along < dimension; along++)                        \
                found.gradient[along] += slope * image->to_index[axis][along];                     \
        }                                                                                          \
        return found;                                                                              \
    }                                                                                              \
    /* With offsets of 32 bits and no double, vector code has twice the lanes. */                  \
    prefix vxg_sampled vxg_body_interpolate##suffix(Voxels voxels, const vxg_body_image *image,    \
                                                    int dimension, const real *position,           \
                                                    int offset)                                    \
    {                                                                                              \
        real values[1 << VXG_AXES] = {0}, fractions[VXG_AXES] = {0};                               \
        int steps[VXG_AXES] = {0};                                                                 \
        vxg_sampled found = {0, {0}, true};                                                        \
        VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++)                               \
        {                                                                                          \
            const real at = position[axis], first = (real)image->first[axis],                      \
                       last = (real)image->last[axis];                                             \
            const real within = at > first ? (at < last ? at : last) : first;                      \
            const int low = (int)within, stride = (int)image->stride[axis];                        \
            found.is_inside &= (at >= (real)-0.5) & (at < (real)image->size[axis] - (real)0.5);    \
            offset += (low - (int)image->first[axis]) * stride;                                    \
            steps[axis] = ((at >= first) & (at < last)) ? stride : 0;                              \
            fractions[axis] = within - (real)low;                                                  \
        }                                                                                          \
        VXG_BODY_UNROLL for (int i = 0; i < 1 << dimension; i++)                                   \
        {                                                                                          \
            int corner = offset;                                                                   \
            VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++) corner +=                 \
                i >> axis & 1 ? steps[axis] : 0;                                                   \
            values[i] = voxels[corner];                                                            \
        }                                                                                          \
        /* Each pair becomes its blend and its rise. Rises along two axes are never read. */       \
        VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++)                               \
        {                                                                                          \
            VXG_BODY_UNROLL for (int i = 0; i < 1 << (dimension - 1); i++)                         \
            {                                                                                      \
                const int low = i + (i >> axis << axis), high = low + (1 << axis);                 \
                values[high] -= values[low];                                                       \
                values[low] += fractions[axis] * values[high];                                     \
            }                                                                                      \
        }                                                                                          \
        found.value = values[0];                                                                   \
        VXG_BODY_UNROLL for (int axis = 0; axis < dimension; axis++) found.gradient[axis] =        \
            values[1 << axis];                                                                     \
        return found;                                                                              \
    }

#endif
