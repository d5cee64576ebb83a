/* What the filters that weight a stack of projections share. They give f32. */
#ifndef FILTERS_CONE_BEAM_WEIGHTING_H
#define FILTERS_CONE_BEAM_WEIGHTING_H

#include "scan.h"

#include <math.h>

#include "kernels/cone_beam/view_weights.h"

/* A weighting filter's state. */
typedef struct weights {
    weighting all;
    weighted_view *views;
    bool is_needless; /* every weight is 1 */
} weights;

/* The forward gap from each of some angles to the next around a circle. */
typedef struct angle_gap {
    double angle, before, after;
    int64_t view;
} angle_gap;

/* In generate_output_information: checks the stack, and fills in what the geometry tells. */
vxg_status weights_begin(vxg_job *job, int64_t kind);
/* Sorts by angle, which lies in [0, period), and sets the gaps. */
void find_gaps(angle_gap *angles, int64_t count, double period);

vxg_status weights_request(vxg_job *job);
vxg_status weights_on_host(vxg_job *job);
vxg_status weights_on_device(vxg_job *job);
void weights_free(void *state);

/* Fails unless the stack's rows run along the flat detector's u, as FDK needs. */
vxg_status check_rows_along_u(const vxg_info *stack);

#define WEIGHTING_FILTER                                                                           \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1, .output_type = VXG_F32,     \
    .dimensions = VXG_BIT(2) | VXG_BIT(3), .generate_input_requested_region = weights_request,     \
    .generate_data = weights_on_host, .gpu_generate_data = weights_on_device,                      \
    .state_size = sizeof(weights), .free_state = weights_free, .tolerance = 1e-6

#define ANGULAR_GAP_THRESHOLD                                                                      \
    {                                                                                              \
        "angular_gap_threshold", VXG_REAL, 0, "20", "(0, inf)",                                    \
            .help = "The gap between views, in degrees, from which a scan counts as short; above " \
                    "360, none does."                                                              \
    }

#endif
