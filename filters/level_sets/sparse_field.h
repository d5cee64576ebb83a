/* The level sets that move only their fronts, with ITK's results. Such a filter is a composite,
 * which makes a speed from its inputs and says what that does. */
#ifndef FILTERS_LEVEL_SETS_SPARSE_FIELD_H
#define FILTERS_LEVEL_SETS_SPARSE_FIELD_H

#include "iteration.h"
#include "level_sets/band.h"
#include "match_itk.h"

#include <voxgraft/body.h>

/* clang-format off */
#define MOST_ITERATIONS                                                                            \
    {"number_of_iterations", VXG_INTEGER, 0, "1000", "[0, 4294967295]", .help = "At most so many."}
#define MOTION_PARAMETERS                                                                          \
    {"propagation_scaling", VXG_REAL, 0, "1", "(-inf, inf)",                                       \
     .help = "The weight of the speed, which drives the front outwards where it is positive."},    \
    {"curvature_scaling", VXG_REAL, 0, "1", "(-inf, inf)",                                         \
     .help = "The weight of the curvature, which smooths the front."},                             \
    {"reverse_expansion_direction", VXG_BOOLEAN, .initial = "0",                                   \
     .help = "A positive speed drives the front inwards."},                                        \
    MOST_ITERATIONS
#define ADVECTION_PARAMETERS(text)                                                                 \
    {"advection_scaling", VXG_REAL, 0, "1", "(-inf, inf)", .help = (text)},                        \
    MATCH_ITK("it takes the drift's components in space for those along the grid.")

/* The fields that their descriptors share. */
#define LEVEL_SET_FILTER                                                                           \
    .struct_size = sizeof(vxg_filter_type), .dimensions = VXG_BIT(2) | VXG_BIT(3),                 \
    .flags = VXG_MIXED_TYPES,                                                                      \
    .measurements = (const char *const[]){"rms_change", "elapsed_iterations", NULL}
#define LEVEL_SET_EXAMPLE(words)                                                                   \
    "in0=@start number_of_iterations=3 " words " , @in0 ! expression a-50 name=start"
/* clang-format on */

typedef struct front_motion {
    vxg_filter *start; /* the first level set; NULL for in0 */
    vxg_filter *speed;
    front_law law;
    vxg_filter *advection;   /* if not NULL, f32 vectors along which the front drifts... */
    double advection_factor; /* ...times this and advection_scaling */
    double tolerance;        /* of rms_change */
} front_motion;

vxg_filter *add_f32(vxg_job *job, vxg_filter *image);

/* Makes output 0 the level set after number_of_iterations: the distance from the front, which is
 * negative inside, and constant beyond the band. Unless it is CONFINED, the filter has the
 * MOTION_PARAMETERS. */
vxg_status graft_level_set(vxg_job *job, front_motion motion);

#endif
