/* A view is a hook's access to a box of voxels, packed with x fastest. */
#ifndef VOXGRAFT_VIEW_H
#define VOXGRAFT_VIEW_H

#include <voxgraft/info.h>

/* Axes beyond the image's dimension have index 0 and size 1. */
typedef struct vxg_region {
    int64_t index[VXG_AXES];
    int64_t size[VXG_AXES];
} vxg_region;

/* Only jobs make views: pass the pointer on, never a copy of the struct. */
typedef struct vxg_view {
    /* Each is NULL where the view does not allow it. Both are NULL for the inputs and outputs of a
     * filter with VXG_FUSES, whose voxels may never lie in memory. */
    const void *read;
    void *write;
    vxg_type type;
    int64_t samples;      /* voxels of the region, times components */
    vxg_region region;    /* where the view lies in the image */
    const vxg_info *info; /* the whole image */
} vxg_view;

/* The number in the view of the first sample of a voxel, from that voxel's index in the image. */
static inline int64_t vxg_offset(const vxg_view *view, const int64_t index[VXG_AXES])
{
    int64_t offset = 0;
    for (int axis = VXG_AXES - 1; axis >= 0; axis--)
        offset = offset * view->region.size[axis] + index[axis] - view->region.index[axis];
    return offset * view->info->components;
}

/* The other way round: the index in the image of the voxel that holds a sample of the view. */
static inline void vxg_index(const vxg_view *view, int64_t offset, int64_t index[VXG_AXES])
{
    offset /= view->info->components;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        index[axis] = view->region.index[axis] + offset % view->region.size[axis];
        offset /= view->region.size[axis];
    }
}

/* On the host: `count` samples from `offset` on, converted to or from `type` as `cast` does.
 * With these, one loop serves all ten pixel types. */
VXG_API void vxg_load(const vxg_view *view, int64_t offset, int64_t count, vxg_type type,
                      void *values);
VXG_API void vxg_store(const vxg_view *view, int64_t offset, int64_t count, vxg_type type,
                       const void *values);
/* `count` voxels along x from `index` on. Outside the view, the nearest voxel inside stands in. */
VXG_API void vxg_load_row(const vxg_view *view, const int64_t index[VXG_AXES], int64_t count,
                          vxg_type type, void *values);

/* The type in which a stencil sums: f32 where that holds every input value, else f64. */
VXG_API vxg_type vxg_stencil_type(vxg_type input, vxg_type output);

/* Compiles a function for several x86-64 instruction sets, and picks one when the program loads.
 * Older compilers can name only one extension for each, and Clang before 19 mixes up the copies. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || defined(__SANITIZE_THREAD__) ||                 \
    defined(__SANITIZE_ADDRESS__)
#define VXG_VECTORIZED
#elif __GNUC__ >= 12 || __clang_major__ >= 19
#define VXG_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif __GNUC__ >= 8
#define VXG_VECTORIZED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define VXG_VECTORIZED
#endif

#endif
