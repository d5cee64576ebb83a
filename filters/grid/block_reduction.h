/* A filter that gives the maximum, the sum or the mean of each block of voxels, component by
 * component. Blocks start at index 0. Its generate_output_information fills in the state and the
 * grid. */
#ifndef FILTERS_BLOCK_REDUCTION_H
#define FILTERS_BLOCK_REDUCTION_H

#include "geometry.h"

#include "kernels/grid/block_reduction.h"

/* A maximum passes over NaN. A mean is summed in f64, and rounded for integers, halves upward. */
typedef struct block_reduction {
    int operation;
    int64_t factors[VXG_AXES];
} block_reduction;

vxg_hook block_reduction_request, block_reduction_on_host, block_reduction_on_device;

/* Add a gpu_generate_data: block_reduction_on_device serves for means. */
#define BLOCK_REDUCTION_FILTER                                                                     \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1,                             \
    .flags = VXG_VECTORS | VXG_FUSES | VXG_REPEATABLE,                                             \
    .generate_input_requested_region = block_reduction_request,                                    \
    .generate_data = block_reduction_on_host, .state_size = sizeof(block_reduction)

#endif
