/* Affine maps as plain values: from a voxel's index to its point, and the like. */
#ifndef VOXGRAFT_AFFINE_H
#define VOXGRAFT_AFFINE_H

#include <voxgraft/info.h>

/* x -> matrix * x + offset. On the axes that it does not use, it is the identity. */
typedef struct vxg_affine {
    double matrix[VXG_AXES][VXG_AXES], offset[VXG_AXES];
} vxg_affine;

VXG_API vxg_affine vxg_affine_identity(void);
VXG_API vxg_affine vxg_affine_index_to_point(const vxg_info *info);
VXG_API vxg_affine vxg_affine_point_to_index(const vxg_info *info);
/* x -> outer(inner(x)) */
VXG_API vxg_affine vxg_affine_compose(const vxg_affine *outer, const vxg_affine *inner);
/* The determinant must not be 0. */
VXG_API vxg_affine vxg_affine_inverse(const vxg_affine *map);
VXG_API double vxg_affine_determinant(const vxg_affine *map);
/* `from` and `to` must not overlap. */
VXG_API void vxg_affine_apply(const vxg_affine *map, const double from[VXG_AXES],
                              double to[VXG_AXES]);

#endif
