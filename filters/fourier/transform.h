/* Fourier transforms as steps of a composite. Their images are f32 or f64, with 1 to 3 axes. */
#ifndef FILTERS_FOURIER_TRANSFORM_H
#define FILTERS_FOURIER_TRANSFORM_H

#include "hooks.h"

#define FOURIER_DIMENSIONS (VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3))

/* For generate_output_information: in0 must be complex, or a vector of two components. */
vxg_status require_complex(vxg_job *job);

/* The half of a real image's spectrum that has the frequencies from 0 up along x. */
vxg_filter *add_half_spectrum(vxg_job *job, vxg_filter *image);
/* The way back, to an image of this width. It multiplies by the number of voxels. */
vxg_filter *add_image_of_spectrum(vxg_job *job, vxg_filter *spectrum, int64_t width);

/* The first size from `least` on that has no prime factor above `greatest`, which is at least 2. */
int64_t size_with_small_factors(int64_t least, int64_t greatest);

#endif
