/* Launches kernels/smoothing/picture.cu, which filters a large 2-D image in registers. */
#ifndef FILTERS_PICTURE_H
#define FILTERS_PICTURE_H

#include "window.h"

enum { MOST_PICTURE_TAPS = 25 /* along an axis */, FEWEST_PICTURE_SAMPLES = 1 << 20 };

typedef struct picture {
    window box;
    int64_t taps_in_a_part; /* along x */
    vxg_type real;
    int finish;
} picture;

bool picture_suits(const picture *self);
/* Begins a call of one of the kernels. The caller passes all but the last two arguments. */
vxg_kernel *picture_kernel(const picture *self, vxg_job *job, const char *name);
vxg_status picture_launch(const picture *self, vxg_kernel *kernel, vxg_type output);

#endif
