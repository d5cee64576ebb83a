/* ITK's transforms. One maps a point of the output, or of the fixed image, to the point of the
 * input that it shows, in millimetres and radians. docs/transforms.md lists the kinds.
 *
 *     vxg_object *turn = vxg_transform_euler(3, (double[]){0, 0, 0.3}, NULL, center);
 *     vxg_set_object(resample, "transform", turn);
 *     vxg_object_unref(turn);
 *
 * The dimension is 2 or 3. A vector has that many values, and NULL stands for zeros. */
#ifndef VOXGRAFT_TRANSFORM_H
#define VOXGRAFT_TRANSFORM_H

#include <voxgraft/affine.h>
#include <voxgraft/file.h>
#include <voxgraft/image.h>
#include <voxgraft/object.h>
#include <voxgraft/view.h>

/* For the descriptors of filters that take or give a transform. As text, one is a file's path. */
VXG_API const vxg_object_type vxg_transform_type;

/* ---- Making one ---- */

/* Any kind but "composite", from ITK's two lists. An empty list of parameters gives the identity,
 * and one of fixed parameters puts the centre at 0. */
VXG_API vxg_object *vxg_transform_new(const char *kind, int dimension, int64_t count,
                                      const double *parameters, int64_t fixed_count,
                                      const double *fixed);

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

/* p -> p + field(p). The field is interpolated linearly, and is 0 beyond its edges. These two
 * retain the image, wherever it lies. It has a component for each axis. */
VXG_API vxg_object *vxg_transform_displacement_field(vxg_image *field);
/* The same for a cubic B-spline, whose control points are the voxels. It is 0 beyond the second
 * outermost of them. */
VXG_API vxg_object *vxg_transform_bspline(vxg_image *coefficients);

/* A composite that applies the parts in this order, and keeps them with their parameters. */
VXG_API vxg_object *vxg_transform_chain(int count, vxg_object *const *parts);
/* p -> outer(inner(p)), in which neighbouring linear parts become one affine transform. */
VXG_API vxg_object *vxg_transform_compose(const vxg_object *outer, const vxg_object *inner);
/* Of the same kind where that can hold it, and else affine. Fails for a singular matrix, a field or
 * a B-spline. */
VXG_API vxg_object *vxg_transform_inverse(const vxg_object *transform);

/* ---- Files: ITK's .tfm, .mat and .h5, and images of displacement fields ---- */

VXG_API vxg_object *vxg_transform_read(const char *path);
/* The extension picks the format. It replaces what is at `path` only once the file is complete. */
VXG_API vxg_status vxg_transform_write(const char *path, const vxg_object *transform);
/* The same, for a file that takes its place together with others. */
VXG_API vxg_status vxg_transaction_add_transform(vxg_transaction *transaction, const char *path,
                                                 const vxg_object *transform);

/* ---- What it is. These give 0 or NULL if the object is no transform. ---- */

VXG_API const char *vxg_transform_kind(const vxg_object *transform);
VXG_API int vxg_transform_dimension(const vxg_object *transform);
/* A composite's parts in the order in which they apply; NULL past the last. None is a composite.
 * Any other transform is its own only part. */
VXG_API vxg_object *vxg_transform_part(const vxg_object *transform, int index);

/* Applies the affine map, and then adds what the image gives at the new point. */
typedef struct vxg_transform_stage {
    vxg_affine affine;
    vxg_image *image; /* NULL in the last stage, and only there */
    int degree;       /* 1 for a field, and 3 for a B-spline */
} vxg_transform_stage;

/* Any transform is a list of stages. A linear one has only the last. */
VXG_API const vxg_transform_stage *vxg_transform_stages(const vxg_object *transform);

/* ---- Parameters, in ITK's order. A composite has those of its parts, one after another. ---- */

/* These give the count, or -1 after a failure, and fill `values` unless that is NULL. */
VXG_API int64_t vxg_transform_parameters(const vxg_object *transform, double *values);
VXG_API int64_t vxg_transform_fixed_parameters(const vxg_object *transform, double *values);
/* Changed copies. A field or B-spline whose grid gets another size becomes 0. */
VXG_API vxg_object *vxg_transform_with_parameters(const vxg_object *transform, int64_t count,
                                                  const double *values);
VXG_API vxg_object *vxg_transform_with_fixed_parameters(const vxg_object *transform, int64_t count,
                                                        const double *values);
/* A linear transform of the same kind, about a new centre. Without a `matrix` it keeps its own.
 * Fails if the kind cannot hold the values. */
VXG_API vxg_object *vxg_transform_with_matrix(const vxg_object *transform, const double *matrix,
                                              const double *translation, const double *center);

/* ---- Points, on the host. For hooks, kernels and bodies, see <voxgraft/point_map.h>. ---- */

/* Maps `count` points, which lie one after another. `to` may be `from`. */
VXG_API vxg_status vxg_transform_points(const vxg_object *transform, int64_t count,
                                        const double *from, double *to);
/* The derivatives of the mapped point: a row for each axis, and a column for each axis of the given
 * point, or for each parameter. */
VXG_API vxg_status vxg_transform_jacobian(const vxg_object *transform, const double *point,
                                          double *matrix);
VXG_API vxg_status vxg_transform_parameter_jacobian(const vxg_object *transform,
                                                    const double *point, double *matrix);
/* Turns a region of the grid `from` into a region of `to` that holds all the voxels around its
 * mapped points, or else the nearest ones. For generate_input_requested_region. */
VXG_API vxg_status vxg_transform_region(const vxg_object *transform, const vxg_info *from,
                                        const vxg_info *to, vxg_region *region);

#endif
