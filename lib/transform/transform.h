/* What a transform object holds. */
#ifndef TRANSFORM_TRANSFORM_H
#define TRANSFORM_TRANSFORM_H

#include "core/error.h"
#include "transform/classes.h"

#include <voxgraft/transform.h>

enum { MOST_PARTS = 1 << 16 };

typedef struct transform_data {
    const transform_class *klass;
    linear_values values; /* of a linear one */
    int part_count;       /* of a composite */
    vxg_object **parts;
    int image_count; /* there is one stage more */
    vxg_transform_stage stages[];
} transform_data;

/* NULL, with a message, if the object is no transform. */
static inline const transform_data *transform_in(const vxg_object *object)
{
    return vxg_object_data(object, &vxg_transform_type);
}

/* transform.c */
/* With identities for stages. */
transform_data *transform_allocate(const transform_class *klass, int image_count);
/* Takes over `made`, and checks that its maps are finite. */
vxg_object *transform_finish(transform_data *made);
/* With `matrix` in place of the one that the parameters give, unless that is NULL. */
vxg_object *transform_linear(const transform_class *klass, const linear_values *values,
                             const vxg_affine *matrix);
/* A linear transform with a given matrix, as class_fit takes it, and `dimension` translations. */
vxg_object *transform_fitted(const transform_class *klass, const vxg_affine *matrix,
                             const double *translation, const double fixed[4]);
vxg_object *transform_of_image(transform_family family, vxg_image *image);

/* chain.c */
typedef vxg_object *part_changer(const vxg_object *part, void *data);
/* Changes each part, in the order of the result's. Only a composite gives a composite. */
vxg_object *transform_change_parts(const vxg_object *whole, bool reverses, part_changer *change,
                                   void *data);

/* parameters.c */
typedef struct value_list {
    int64_t count;
    const double *values; /* for parameters, NULL stands for the identity's */
} value_list;

/* Checks the length of both lists. The class is not that of composites. */
vxg_object *transform_of_lists(const transform_class *klass, value_list parameters,
                               value_list fixed);
/* Which parameter a sample of a field or B-spline is. */
int64_t parameter_of_sample(transform_family family, const vxg_info *grid, int64_t sample);

#endif
