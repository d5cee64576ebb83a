/* The inverse of any transform that does not fold. */
#ifndef FILTERS_REGISTRATION_INVERSION_H
#define FILTERS_REGISTRATION_INVERSION_H

#include "registration/method_steps.h"

/* In a data hook. The inverse of a field or B-spline is a field that reaches a little further, and
 * is up to 8 times as fine, but no finer than `image`. */
vxg_object *find_inverse(vxg_job *job, vxg_object *transform, const vxg_info *image);

#endif
