/* What the filters that weight a stack of projections share. They give f32. */
#ifndef FILTERS_CONE_BEAM_WEIGHTING_H
#define FILTERS_CONE_BEAM_WEIGHTING_H

#include "coverage.h"

/* A weighting filter's state. */
typedef struct weights {
    int kind;
    weighting all;
    weighted_view *views;
    coverage covered;
    bool is_needless; /* every weight is 1 */
} weights;

weighted_view weighted_view_of(const vxg_projection *view);

/* In generate_output_information: checks the stack, and fills in what the geometry tells. */
vxg_status weights_begin(vxg_job *job, int kind);

vxg_status weights_request(vxg_job *job);
vxg_status weights_on_host(vxg_job *job);
vxg_status weights_on_device(vxg_job *job);
void weights_free(void *state);

#define WEIGHTING_FILTER                                                                           \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1, .output_type = VXG_F32,     \
    .dimensions = VXG_BIT(2) | VXG_BIT(3), .generate_input_requested_region = weights_request,     \
    .generate_data = weights_on_host, .gpu_generate_data = weights_on_device,                      \
    .state_size = sizeof(weights), .free_state = weights_free, .tolerance = 1e-6

#define DISPLACED_DETECTOR                                                                         \
    {                                                                                              \
        "displaced_detector", VXG_BOOLEAN,                                                         \
            .initial = "1", .help = "Weights a scan whose detector is shifted sideways."           \
    }

#endif
