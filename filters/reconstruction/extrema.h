#ifndef FILTERS_RECONSTRUCTION_EXTREMA_H
#define FILTERS_RECONSTRUCTION_EXTREMA_H

#include "family.h"

/* Adds a step that marks the regional minima or maxima with 1 in u8, and measures whether the image
 * is `flat`. It takes the composite's `fully_connected`. */
vxg_filter *add_extrema(vxg_job *job, vxg_filter *input, bool of_maxima, bool is_flat_extreme);

#endif
