/* Reading an image anywhere: between its voxels and beyond its edges, in double precision. The
 * same code gives the same bits in a C hook and in kernel text, which needs no #include for it.
 *
 *     vxg_sampler image = vxg_sampler_of(in, VXG_BORDER_MIRROR);     in generate_data
 *     vxg_pass_sampler(kernel, in, VXG_BORDER_MIRROR);               for a vxg_sampler parameter
 *     double value = vxg_sample_linear(&image, position, 0);         in either
 *
 * Positions are indices of the whole image, so voxel centres are whole numbers. They have a value
 * for each of the image's axes. A sampler never reads outside its view: of a piece, the nearest
 * voxel that was requested stands in for one that was not. */
#ifndef VOXGRAFT_SAMPLER_H
#define VOXGRAFT_SAMPLER_H

#ifndef VXG_KERNEL_TEXT
#include <math.h>
#include <voxgraft/view.h>

/* Marks a function that hooks and kernels share. */
#if !defined(VXG_INLINE) && defined(__CUDACC__)
#define VXG_INLINE static inline __host__ __device__
#elif !defined(VXG_INLINE)
#define VXG_INLINE static inline
#endif
#endif

/* What lies beyond the edges of the row a b c. */
typedef enum vxg_border {
    VXG_BORDER_CLAMP,   /* a a | a b c | c c */
    VXG_BORDER_ZERO,    /* 0 0 | a b c | 0 0 */
    VXG_BORDER_MIRROR,  /* b a | a b c | c b */
    VXG_BORDER_PERIODIC /* b c | a b c | a b */
} vxg_border;

typedef struct vxg_sampler {
    const void *voxels;
    int64_t size[VXG_AXES];                  /* of the whole image */
    int64_t first[VXG_AXES], last[VXG_AXES]; /* the view's indices */
    int64_t stride[VXG_AXES];                /* in samples */
    int dimension;
    vxg_type type;
    vxg_border border;
} vxg_sampler;

/* The index from 0 to size - 1 that stands for `index`, or -1 beyond a border of zeros. */
VXG_INLINE int64_t vxg_border_index(vxg_border border, int64_t index, int64_t size)
{
    if (index >= 0 && index < size)
        return index;
    if (border == VXG_BORDER_CLAMP)
        return index < 0 ? 0 : size - 1;
    if (border == VXG_BORDER_ZERO)
        return -1;
    const int64_t period = border == VXG_BORDER_MIRROR ? 2 * size : size;
    const int64_t phase = index % period + (index % period < 0 ? period : 0);
    return phase < size ? phase : period - 1 - phase;
}

/* ---- The parts of the three functions at the end ---- */

/* An axis's share of a sample's number. Beyond a border of zeros, it makes the sum negative. */
VXG_INLINE int64_t vxg_sampler_step(const vxg_sampler *image, int axis, int64_t index)
{
    if (axis >= image->dimension)
        return 0;
    const int64_t first = image->first[axis], last = image->last[axis];
    if (index < first || index > last) {
        index = vxg_border_index(image->border, index, image->size[axis]);
        if (index < 0)
            return -((int64_t)1 << 60);
        index = index < first ? first : index > last ? last : index;
    }
    return (index - first) * image->stride[axis];
}

VXG_INLINE double vxg_sampler_read(const vxg_sampler *image, int64_t offset)
{
    if (image->border == VXG_BORDER_ZERO && offset < 0)
        return 0;
    switch (image->type) {
    case VXG_U8:
        return ((const uint8_t *)image->voxels)[offset];
    case VXG_I8:
        return ((const int8_t *)image->voxels)[offset];
    case VXG_U16:
        return ((const uint16_t *)image->voxels)[offset];
    case VXG_I16:
        return ((const int16_t *)image->voxels)[offset];
    case VXG_U32:
        return ((const uint32_t *)image->voxels)[offset];
    case VXG_I32:
        return ((const int32_t *)image->voxels)[offset];
    case VXG_U64:
        return (double)((const uint64_t *)image->voxels)[offset];
    case VXG_I64:
        return (double)((const int64_t *)image->voxels)[offset];
    case VXG_F32:
        return ((const float *)image->voxels)[offset];
    default:
        return ((const double *)image->voxels)[offset];
    }
}

/* The two voxels around a position along one axis. */
typedef struct vxg_sampler_pair {
    int64_t low, high;
    double fraction;
} vxg_sampler_pair;

VXG_INLINE vxg_sampler_pair vxg_sampler_locate(const vxg_sampler *image, int axis,
                                               const double *position)
{
    const double far = 4e18, given = axis < image->dimension ? position[axis] : 0;
    const double bounded = given > far ? far : given < -far ? -far : given;
    const double whole = bounded == bounded ? floor(bounded) : 0;
    const vxg_sampler_pair pair = {vxg_sampler_step(image, axis, (int64_t)whole),
                                   vxg_sampler_step(image, axis, (int64_t)whole + 1),
                                   bounded - whole};
    return pair;
}

VXG_INLINE int64_t vxg_sampler_nearer(vxg_sampler_pair pair)
{
    return pair.fraction < 0.5 ? pair.low : pair.high;
}

/* Interpolates along `axis` and those before it. A neighbour that has no weight is not read, so
 * that its infinity or NaN does not spread. */
#define VXG_SAMPLER_BLEND(name, axis, inner, ...)                                                  \
    VXG_INLINE double name(const vxg_sampler *image, const vxg_sampler_pair *pairs, int64_t start) \
    {                                                                                              \
        const vxg_sampler_pair pair = pairs[axis];                                                 \
        const double low = inner(__VA_ARGS__, start + pair.low);                                   \
        if (pair.fraction == 0)                                                                    \
            return low;                                                                            \
        return low + pair.fraction * (inner(__VA_ARGS__, start + pair.high) - low);                \
    }
VXG_SAMPLER_BLEND(vxg_sampler_line, 0, vxg_sampler_read, image)
VXG_SAMPLER_BLEND(vxg_sampler_square, 1, vxg_sampler_line, image, pairs)
VXG_SAMPLER_BLEND(vxg_sampler_cube, 2, vxg_sampler_square, image, pairs)
VXG_SAMPLER_BLEND(vxg_sampler_cubes, 3, vxg_sampler_cube, image, pairs)
#undef VXG_SAMPLER_BLEND

/* ---- Sampling one component. A position that is NaN gives NaN. ---- */

VXG_INLINE double vxg_sample(const vxg_sampler *image, const int64_t *index, int64_t component)
{
    int64_t offset = component;
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (axis < image->dimension)
            offset += vxg_sampler_step(image, axis, index[axis]);
    return vxg_sampler_read(image, offset);
}

/* Halves round up, as in ITK. */
VXG_INLINE double vxg_sample_nearest(const vxg_sampler *image, const double *position,
                                     int64_t component)
{
    const vxg_sampler_pair x = vxg_sampler_locate(image, 0, position);
    const vxg_sampler_pair y = vxg_sampler_locate(image, 1, position);
    const vxg_sampler_pair z = vxg_sampler_locate(image, 2, position);
    const vxg_sampler_pair t = vxg_sampler_locate(image, 3, position);
    const double fractions = x.fraction + y.fraction + z.fraction + t.fraction;
    if (fractions != fractions)
        return fractions;
    return vxg_sampler_read(image, component + vxg_sampler_nearer(x) + vxg_sampler_nearer(y) +
                                       vxg_sampler_nearer(z) + vxg_sampler_nearer(t));
}

VXG_INLINE double vxg_sample_linear(const vxg_sampler *image, const double *position,
                                    int64_t component)
{
    const vxg_sampler_pair pairs[VXG_AXES] = {
        vxg_sampler_locate(image, 0, position), vxg_sampler_locate(image, 1, position),
        vxg_sampler_locate(image, 2, position), vxg_sampler_locate(image, 3, position)};
    return vxg_sampler_cubes(image, pairs, component);
}

#ifndef VXG_KERNEL_TEXT
/* For a view that can be read, so not in a filter with VXG_FUSES. Otherwise the job fails, and the
 * sampler gives zeros. */
VXG_API vxg_sampler vxg_sampler_of(const vxg_view *view, vxg_border border);
#endif

#endif
