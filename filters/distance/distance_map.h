/* Exact distance maps as steps of composites. Each call returns a filter with the parameters
 * `squared_distance`, `use_image_spacing` and `inside_is_positive`, for the caller to set. */
#ifndef FILTERS_DISTANCE_DISTANCE_MAP_H
#define FILTERS_DISTANCE_DISTANCE_MAP_H

#include "family.h"

#define INSIDE_IS_POSITIVE                                                                         \
    {                                                                                              \
        "inside_is_positive", VXG_BOOLEAN, 0, "0",                                                 \
            .help = "Makes the distances inside the object positive and those outside negative."   \
    }

/* In generate_output_information: whether the transform can measure the grid of in0. */
vxg_status check_distance_grid(vxg_job *job, bool has_spacing);

/* To the nearest voxel that is not 0. */
vxg_filter *add_distances(vxg_job *job, vxg_filter *image);
/* To the voxels that an erosion by an element of radius 1 takes from the object. That is all but
 * the composite's `background_value`, if it has one, or else all but 0. */
vxg_filter *add_signed_distances(vxg_job *job, vxg_filter *image, const char *kernel_type,
                                 bool has_background_value);

#endif
