/* What the filters that give a registration's first transform share. */
#ifndef FILTERS_INITIALIZERS_INITIALIZER_H
#define FILTERS_INITIALIZERS_INITIALIZER_H

#include "grid/geometry.h"

#include <voxgraft/transform.h>

#define INITIALIZER                                                                                \
    .struct_size = sizeof(vxg_filter_type), .dimensions = VXG_BIT(2) | VXG_BIT(3),                 \
    .objects = (const vxg_object_output[])                                                         \
    {                                                                                              \
        {"transform", &vxg_transform_type},                                                        \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

#define MODEL_TRANSFORM(text)                                                                      \
    {                                                                                              \
        "transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &vxg_transform_type, .help = (text)  \
    }

/* Gives the parameter `transform`, or else a transform of `kind`, as vxg_transform_with_matrix
 * changes it. */
static inline vxg_status give_linear(vxg_job *job, const char *kind, int dimension,
                                     const double *matrix, const double *from, const double *to)
{
    vxg_object *given = vxg_job_object(job, "transform");
    if (given && vxg_transform_dimension(given) != dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "transform has the dimension %d and in0 has %d",
                        vxg_transform_dimension(given), dimension);
    vxg_object *model =
        given ? vxg_object_ref(given) : vxg_transform_new(kind, dimension, 0, NULL, 0, NULL);
    const double translation[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    vxg_object *made = model ? vxg_transform_with_matrix(model, matrix, translation, from) : NULL;
    vxg_object_unref(model);
    return vxg_job_give(job, "transform", made);
}

/* The cubic B-spline that comes near `count` displacements at as many points, over the grid of in0.
 * It uses both lists up.
 */
vxg_status give_scattered_spline(vxg_job *job, int64_t count, double *points, double *displacements,
                                 const double *weights);

#endif
