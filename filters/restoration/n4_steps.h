/* The inner filters of N4. Their voxels are logarithms in f32, and NaN where they take no part. */
#ifndef FILTERS_RESTORATION_N4_STEPS_H
#define FILTERS_RESTORATION_N4_STEPS_H

#include "lattice.h"

/* The images that go round, in the order of the inputs and outputs of an iteration. */
enum { N4_VOXELS, N4_MAPPING, N4_CONTROLS, N4_VARIABLES };

/* From the voxels to themselves and their mapping. */
extern const vxg_filter_type n4_start;
/* From the voxels to the denominators of a level's control points. */
extern const vxg_filter_type n4_denominators;
/* From the variables and then the denominators to the next variables. */
extern const vxg_filter_type n4_iteration;
/* From the control points of the level before to this one's. */
extern const vxg_filter_type n4_refinement;
/* From an image and control points to the spline on that image's grid. */
extern const vxg_filter_type n4_field;

#define N4_SHARPENING_PARAMETERS                                                                   \
    {"bias_field_full_width_at_half_maximum",                                                      \
     VXG_REAL,                                                                                     \
     0,                                                                                            \
     "0.15",                                                                                       \
     "[1e-9, 1e9]",                                                                                \
     .help = "The width of the Gaussian by which the bias is taken to blur the histogram of the "  \
             "logarithms."},                                                                       \
        {"wiener_filter_noise",                                                                    \
         VXG_REAL,                                                                                 \
         0,                                                                                        \
         "0.01",                                                                                   \
         "(0, inf)",                                                                               \
         .help = "Keeps the sharpening of that histogram from amplifying its noise."},             \
    {                                                                                              \
        "number_of_histogram_bins", VXG_INTEGER, 0, "200", "[2, 4096]",                            \
            .help = "They span the logarithms of the voxels that take part."                       \
    }

/* Adds one of these to the inner pipeline of a filter that has those parameters. */
vxg_filter *n4_add_step(vxg_job *job, const vxg_filter_type *type, const lattice *spline,
                        vxg_filter *input, int output);

#endif
