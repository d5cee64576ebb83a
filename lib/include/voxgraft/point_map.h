/* Mapping points through any transform, in double precision. The same code gives the same bits in a
 * C hook, in a body and in kernel text, which needs no #include for it.
 *
 *     vxg_point_map map = vxg_job_point_map(job, vxg_job_object(job, "transform"));
 *     vxg_pass_struct(kernel, &map, sizeof map);              for a vxg_point_map parameter
 *     vxg_map_point(&map, point);                             in either
 *
 * A point has three values, and is changed in place. A 2-D transform keeps a finite third. */
#ifndef VOXGRAFT_POINT_MAP_H
#define VOXGRAFT_POINT_MAP_H

#ifndef VXG_KERNEL_TEXT
#include <voxgraft/registry.h>
#include <voxgraft/sampler.h>
#endif

/* An affine map has a row for each axis: the factors of x, y and z, and then a constant. */
typedef struct vxg_mapping_stage {
    double affine[12], to_index[12];
    vxg_sampler image; /* the displacements that follow the affine map */
    int degree;        /* of their interpolation: 1 or 3 */
} vxg_mapping_stage;

typedef struct vxg_point_map {
    double last[12]; /* the affine map after the stages */
    const vxg_mapping_stage *stages;
    int count;
} vxg_point_map;

/* ---- The parts of the two functions at the end ---- */

/* Multiplies a Jacobian from the left by a matrix whose rows lie `stride` apart. */
VXG_INLINE void vxg_mapping_chain(const double *matrix, int stride, double *jacobian)
{
    for (int column = 0; column < 3; column++) {
        const double x = jacobian[column], y = jacobian[3 + column], z = jacobian[6 + column];
        for (int row = 0, at = 0; row < 3; row++, at += stride)
            jacobian[3 * row + column] = matrix[at] * x + matrix[at + 1] * y + matrix[at + 2] * z;
    }
}

VXG_INLINE void vxg_mapping_affine(const double *rows, const double *from, double *to)
{
    const double x = from[0], y = from[1], z = from[2];
    for (int row = 0, at = 0; row < 3; row++, at += 4)
        to[row] = rows[at] * x + rows[at + 1] * y + rows[at + 2] * z + rows[at + 3];
}

/* Finds a point's index in the stage's image, and says whether the point is displaced. As in ITK,
 * a field reaches half a voxel beyond its outer voxels, and a B-spline ends one short of them. */
VXG_INLINE bool vxg_mapping_locate(const vxg_mapping_stage *stage, const double *point,
                                   double *index)
{
    bool is_inside = true;
    vxg_mapping_affine(stage->to_index, point, index);
    for (int axis = 0; axis < 3; axis++) {
        /* Round-off in a grid must not decide about a point on the edge. */
        const double half = rint(2 * index[axis]) / 2, size = (double)stage->image.size[axis];
        const double at = fabs(index[axis] - half) < 0x1p-33 ? half : index[axis];
        const bool is_used = axis < stage->image.dimension;
        index[axis] = is_used ? at : 0;
        is_inside &= !is_used || (stage->degree == 1 ? at >= -0.5 && at < size - 0.5
                                                     : at >= 1 && at <= size - 2);
    }
    return is_inside;
}

/* One of the degree + 1 voxels around an index along one axis. */
typedef struct vxg_mapping_tap {
    int64_t offset;       /* its share of a sample's number */
    double weight, slope; /* the slope is the weight's derivative by the index */
} vxg_mapping_tap;

VXG_INLINE vxg_mapping_tap vxg_mapping_tap_of(const vxg_mapping_stage *stage, const double *index,
                                              int axis, int tap)
{
    const double voxel = floor(index[axis]) + (stage->degree == 1 ? tap : tap - 1);
    const double distance = fabs(index[axis] - voxel), sign = index[axis] < voxel ? -1 : 1;
    vxg_mapping_tap found = {vxg_sampler_step(&stage->image, axis, (int64_t)voxel), 1 - distance,
                             -sign};
    if (axis >= stage->image.dimension) {
        found.weight = 1;
        found.slope = 0;
    } else if (stage->degree == 3 && distance < 1) {
        found.weight = 2.0 / 3 - distance * distance * (1 - distance / 2);
        found.slope = sign * distance * (1.5 * distance - 2);
    } else if (stage->degree == 3) {
        found.weight = (2 - distance) * (2 - distance) * (2 - distance) * (1.0 / 6);
        found.slope = -sign * (2 - distance) * (2 - distance) / 2;
    }
    return found;
}

/* The displacement that a row of voxels gives, and then its derivative along the row. A voxel that
 * has no weight does not spread its infinity or NaN to the point. */
#define VXG_MAPPING_ROW(name, READ)                                                                \
    VXG_INLINE void name(const vxg_mapping_stage *stage, const vxg_mapping_tap *taps,              \
                         int64_t start, bool with_slopes, double *sums)                            \
    {                                                                                              \
        const vxg_sampler *image = &stage->image;                                                  \
        VXG_MAPPING_UNROLL for (int tap = 0; tap < 4; tap++)                                       \
        {                                                                                          \
            VXG_MAPPING_UNROLL for (int axis = 0; axis < 3; axis++)                                \
            {                                                                                      \
                if (tap > stage->degree || axis >= image->dimension)                               \
                    continue;                                                                      \
                const int64_t offset = start + taps[tap].offset + axis;                            \
                if (taps[tap].weight != 0)                                                         \
                    sums[axis] += taps[tap].weight * (READ);                                       \
                if (with_slopes)                                                                   \
                    sums[3 + axis] += taps[tap].slope * (READ);                                    \
            }                                                                                      \
        }                                                                                          \
    }
#ifdef __CUDA_ARCH__
#define VXG_MAPPING_UNROLL _Pragma("unroll")
#else
#define VXG_MAPPING_UNROLL _Pragma("GCC unroll 4")
#endif
VXG_MAPPING_ROW(vxg_mapping_row_f32, ((const float *)image->voxels)[offset])
VXG_MAPPING_ROW(vxg_mapping_row_f64, ((const double *)image->voxels)[offset])
VXG_MAPPING_ROW(vxg_mapping_row_of_any, vxg_sampler_read(image, offset))
#undef VXG_MAPPING_ROW

VXG_INLINE void vxg_mapping_displace(const vxg_mapping_stage *stage, double *point,
                                     double *jacobian)
{
    double index[3], by[3] = {0, 0, 0}, slopes[9] = {0, 0, 0, 0, 0, 0, 0, 0, 0};
    if (!vxg_mapping_locate(stage, point, index))
        return;
    vxg_mapping_tap along[4];
    VXG_MAPPING_UNROLL for (int tap = 0; tap < 4; tap++) along[tap] =
        vxg_mapping_tap_of(stage, index, 0, tap);
    for (int slice = 0; slice <= (stage->image.dimension == 3 ? stage->degree : 0); slice++) {
        const vxg_mapping_tap z = vxg_mapping_tap_of(stage, index, 2, slice);
        for (int row = 0; row <= stage->degree; row++) {
            const vxg_mapping_tap y = vxg_mapping_tap_of(stage, index, 1, row);
            const double weight = y.weight * z.weight;
            double sums[6] = {0, 0, 0, 0, 0, 0};
            if (weight == 0 && !jacobian)
                continue;
            if (stage->image.type == VXG_F64)
                vxg_mapping_row_f64(stage, along, y.offset + z.offset, jacobian, sums);
            else if (stage->image.type == VXG_F32)
                vxg_mapping_row_f32(stage, along, y.offset + z.offset, jacobian, sums);
            else
                vxg_mapping_row_of_any(stage, along, y.offset + z.offset, jacobian, sums);
            VXG_MAPPING_UNROLL for (int axis = 0; axis < 3; axis++)
            {
                by[axis] += weight == 0 ? 0 : weight * sums[axis];
                slopes[axis] += weight * sums[3 + axis];
                slopes[3 + axis] += y.slope * z.weight * sums[axis];
                slopes[6 + axis] += y.weight * z.slope * sums[axis];
            }
        }
    }
    for (int axis = 0; axis < 3; axis++)
        point[axis] += by[axis];
    if (!jacobian)
        return;
    double own[9];
    for (int i = 0; i < 9; i++)
        own[i] = (i / 3 == i % 3) + slopes[i / 3] * stage->to_index[i % 3] +
                 slopes[3 + i / 3] * stage->to_index[4 + i % 3] +
                 slopes[6 + i / 3] * stage->to_index[8 + i % 3];
    vxg_mapping_chain(own, 3, jacobian);
}
#undef VXG_MAPPING_UNROLL

/* ---- Mapping ---- */

/* Unless `jacobian` is null, it gets the nine derivatives of the new point by the old, row by row.
 */
VXG_INLINE void vxg_map_point_with_jacobian(const vxg_point_map *map, double point[3],
                                            double *jacobian)
{
    for (int i = 0; jacobian && i < 9; i++)
        jacobian[i] = i / 3 == i % 3;
    for (int which = 0; which < map->count; which++) {
        vxg_mapping_affine(map->stages[which].affine, point, point);
        if (jacobian)
            vxg_mapping_chain(map->stages[which].affine, 4, jacobian);
        vxg_mapping_displace(&map->stages[which], point, jacobian);
    }
    vxg_mapping_affine(map->last, point, point);
    if (jacobian)
        vxg_mapping_chain(map->last, 4, jacobian);
}

VXG_INLINE void vxg_map_point(const vxg_point_map *map, double point[3])
{
    vxg_map_point_with_jacobian(map, point, 0);
}

#ifndef VXG_KERNEL_TEXT
/* In a data hook: the transform for the job's side, to which its images are brought whole. It lasts
 * until the hook returns. A null transform gives the identity, and so does a job that fails. */
VXG_API vxg_point_map vxg_job_point_map(vxg_job *job, const vxg_object *transform);
#endif

#endif
