/* For bodies that look for folds. */
#ifndef FILTERS_REGISTRATION_DEFORMABLE_JACOBIAN_H
#define FILTERS_REGISTRATION_DEFORMABLE_JACOBIAN_H

#include "registration/deformable.h"

VXG_SHARED_SOURCE(
    volume_source, VXG_INLINE float volume(const float *a, const float *b, const float *c) {
        return (a[1] * b[2] - a[2] * b[1]) * c[0] + (a[2] * b[0] - a[0] * b[2]) * c[1] +
               (a[0] * b[1] - a[1] * b[0]) * c[2];
    });

#endif
