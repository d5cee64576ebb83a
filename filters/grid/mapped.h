/* A filter whose output is one index_map of its input. Its generate_output_information fills in
 * the map and the output's size; all else is shared. */
#ifndef FILTERS_MAPPED_H
#define FILTERS_MAPPED_H

#include "strided_copy.h"

/* The filter's map, reset to the identity. */
index_map *mapped_begin(vxg_job *job);
/* Sets the output's geometry so that no voxel moves in space. */
vxg_status mapped_keep_in_place(vxg_job *job);

vxg_hook mapped_request, mapped_copy;

#define MAPPED_FILTER                                                                              \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1,                             \
    .flags = VXG_VECTORS | VXG_REPEATABLE, .generate_input_requested_region = mapped_request,      \
    .state_size = sizeof(index_map), .generate_data = mapped_copy,                                 \
    .gpu_generate_data = mapped_copy

#endif
