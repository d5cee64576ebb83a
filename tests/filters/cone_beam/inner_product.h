#ifndef TESTS_INNER_PRODUCT_H
#define TESTS_INNER_PRODUCT_H

#include "support/images.h"

/* Of two f32 images. */
static inline double inner_product(vxg_image *one, vxg_image *other)
{
    int64_t count = vxg_info_samples(vxg_image_info(one));
    const float *a = vxg_image_read(one, VXG_F32), *b = vxg_image_read(other, VXG_F32);
    ck_assert(a && b && count == vxg_info_samples(vxg_image_info(other)));
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += (double)a[i] * (double)b[i];
    return sum;
}

#endif
