/* Transforms, for the `transform` parameter of `resample`. As in ITK, one maps a point of the
 * output to the point of the input that it shows, in millimetres and radians.
 *
 *     vxg_object *turn = vxg_transform_euler(3, (double[]){0, 0, 0.3}, NULL, center);
 *     vxg_set_object(resample, "transform", turn);
 *     vxg_object_unref(turn);
 *
 * The dimension is 2 or 3. A vector has that many values, and NULL stands for zeros. */
#ifndef VOXGRAFT_TRANSFORM_H
#define VOXGRAFT_TRANSFORM_H

#include <voxgraft/image.h>
#include <voxgraft/object.h>

/* p -> matrix * (p - center) + center + translation, with the matrix row by row. */
VXG_API vxg_object *vxg_transform_affine(int dimension, const double *matrix,
                                         const double *translation, const double *center);
VXG_API vxg_object *vxg_transform_translation(int dimension, const double *translation);
/* One angle in 2-D. In 3-D, those about x, y and z, which apply in the order y, x, z. */
VXG_API vxg_object *vxg_transform_euler(int dimension, const double *angles,
                                        const double *translation, const double *center);
/* The same with a scale. */
VXG_API vxg_object *vxg_transform_similarity(int dimension, double scale, const double *angles,
                                             const double *translation, const double *center);
/* p -> p + field(p). Retains the image, which has a component for each axis. It is interpolated
 * linearly, and is 0 beyond its edges. */
VXG_API vxg_object *vxg_transform_displacement_field(vxg_image *field);
/* p -> outer(inner(p)). Only one of the two may hold a displacement field. */
VXG_API vxg_object *vxg_transform_compose(const vxg_object *outer, const vxg_object *inner);

/* From one of ITK's text files, usually named .tfm or .txt. */
VXG_API vxg_object *vxg_transform_read(const char *path);

#endif
