#ifndef FILTERS_RUNNING_MEAN_H
#define FILTERS_RUNNING_MEAN_H

#include "family.h"

/* In generate_pipeline, for an f64 input: the mean over the part of a box that lies in the image,
 * with work that does not grow with the radius. It takes whole images. */
vxg_filter *add_running_mean(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES]);

#endif
