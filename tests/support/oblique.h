/* Images that lie askew in space, and checks of where an image lies. */
#ifndef TESTS_OBLIQUE_H
#define TESTS_OBLIQUE_H

#include "support/images.h"

/* The x axis points along (0.8, 0.6), and the y axis along (-0.6, 0.8). */
static inline vxg_info oblique_info(vxg_type type, const char *shape)
{
    vxg_info info = shape_info(type, shape);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        info.spacing[axis] = axis + 1;
        info.origin[axis] = 10 * (axis + 1);
        info.direction[axis][axis] = axis < 2 ? 0.8 : 1;
    }
    info.direction[1][0] = 0.6;
    info.direction[0][1] = -0.6;
    return info;
}

/* Checks the first values of `size`, `spacing`, `origin` or a row of `direction`. */
#define assert_info(image, member, ...)                                                            \
    do {                                                                                           \
        const vxg_info *actual = vxg_image_info(image);                                            \
        const double wanted[] = {__VA_ARGS__};                                                     \
        for (int axis = 0; axis < COUNT(wanted); axis++)                                           \
            ck_assert_double_eq_tol((double)actual->member[axis], wanted[axis], 1e-9);             \
    } while (0)

#endif
