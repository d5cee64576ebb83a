/* ITK's classes of transform, and what the parameters of the linear ones mean. */
#ifndef TRANSFORM_CLASSES_H
#define TRANSFORM_CLASSES_H

#include <voxgraft/affine.h>

enum { MOST_LINEAR_PARAMETERS = 15, NO_TRANSLATION = -1 };

typedef enum transform_family { LINEAR, FIELD, BSPLINE, COMPOSITE } transform_family;

typedef struct transform_class {
    const char *kind;
    const char *itk_name; /* without "Transform" */
    int dimension;
    transform_family family;

    /* Of a linear one. */
    int count;
    int translation; /* where it starts among the parameters */
    const struct matrix_rule *rule;
} transform_class;

/* The values of a linear transform. */
typedef struct linear_values {
    double parameters[MOST_LINEAR_PARAMETERS];
    double fixed[4]; /* the centre, and in Euler3D whether the angles apply in the order x, y, z */
} linear_values;

/* It ends with a zeroed one. */
extern const transform_class transform_classes[];

/* Leaves a message when it gives NULL. */
const transform_class *class_of_kind(const char *kind, int dimension);

int class_fixed_count(const transform_class *self);
/* Older files lack the centre of a scale, and the order of Euler's angles. */
bool class_takes_fixed_count(const transform_class *self, int64_t count);
/* Whether it holds the inverses of its own transforms. */
bool class_is_closed(const transform_class *self);

/* These three are about the matrix alone, without the translation. */
vxg_affine class_matrix(const transform_class *self, const linear_values *values);
vxg_affine class_matrix_derivative(const transform_class *self, const linear_values *values,
                                   int parameter);
/* Sets the parameters that give this matrix. It must be the identity, or one of a closed class. */
void class_fit(const transform_class *self, const vxg_affine *map, linear_values *values);

#endif
