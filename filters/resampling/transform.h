/* What a transform object holds. */
#ifndef FILTERS_TRANSFORM_H
#define FILTERS_TRANSFORM_H

#include "grid/geometry.h"

#include <voxgraft/transform.h>

/* p -> after(q + field(q)), where q = before(p). Without a field, `after` is the identity. */
typedef struct transform {
    int dimension;
    affine_map before, after;
    vxg_image *field;
} transform;

extern const vxg_object_type transform_type;

bool transform_is_identity(const transform *self);
/* Fails unless the image has a component for each axis. `what` names it. */
vxg_status check_field(const char *what, const vxg_info *field);
/* A turn of three dimensions about one axis. */
affine_map rotation_about(int axis, double angle);
affine_map euler_rotation(const double angles[3], bool is_zyx);
/* As vxg_transform_affine, with the matrix of `linear`. */
vxg_object *transform_new(int dimension, affine_map linear, const double *translation,
                          const double *center);

/* ---- As ITK's files spell them ---- */

typedef struct number_list {
    double *items;
    int64_t count, capacity;
} number_list;

typedef struct transform_class transform_class;

/* By ITK's name for it in lower case, without "transform". NULL if there is none. */
const transform_class *transform_class_find(const char *name, int dimension);
bool transform_class_is_field(const transform_class *kind);
vxg_object *transform_of_class(const transform_class *kind, const number_list *parameters,
                               const number_list *fixed);

#endif
