/* What the iterative reconstructions share. Each is a composite with a loop around two projectors.
 * in0 is the stack, and in1, if connected, the first estimate. */
#ifndef FILTERS_CONE_BEAM_SOLVER_H
#define FILTERS_CONE_BEAM_SOLVER_H

#include "cone_beam/scan.h"

/* A projector is any filter that has the parameter `geometry`, and adds its result to in1. */
#define PROJECTORS(back)                                                                           \
    {"forward_projector", VXG_TEXT, .initial = "forward_projection",                               \
     .help = "A filter's name, and any of its parameters."},                                       \
    {                                                                                              \
        "back_projector", VXG_TEXT, .initial = back, .help = "Likewise."                           \
    }

#define NUMBER_OF_ITERATIONS                                                                       \
    {                                                                                              \
        "number_of_iterations", VXG_INTEGER, 0, "3", "[1, 1e9]",                                   \
            .help = "Passes over all the views."                                                   \
    }

/* The start of the descriptor of a step that only a solver uses. */
#define SOLVER_STEP(NAME, INPUTS)                                                                  \
    .struct_size = sizeof(vxg_filter_type), .name = (NAME), .inputs = (INPUTS), .outputs = 1,      \
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS, .output_type = VXG_F32

/* Their generate_output_information. */
vxg_status describe_reconstruction(vxg_job *job);

/* The grid of in0, in three dimensions. */
vxg_info stack_grid(vxg_job *job);

/* ---- Building. A failure is remembered, and becomes the job's. ---- */

/* Any of the inputs after the first may be NULL. */
vxg_filter *add_step(vxg_job *job, const vxg_filter_type *type, vxg_filter *in0, vxg_filter *in1,
                     vxg_filter *in2);
/* f32, in three dimensions. */
vxg_filter *add_constant(vxg_job *job, const vxg_info *grid, double value);
vxg_filter *add_first_estimate(vxg_job *job);
/* The projector that a parameter names, with the whole geometry. NULL, with a message, if the text
 * names none, so check this one. */
vxg_filter *add_projector(vxg_job *job, const char *parameter, vxg_filter *input,
                          vxg_filter *addend);

#endif
