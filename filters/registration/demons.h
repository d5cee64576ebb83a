/* What the demons filters share. in0 is the fixed image, in1 the moving one, and in2, if connected,
 * the first field. A field is f64, and leads from the fixed image's points to the moving one's. */
#ifndef FILTERS_REGISTRATION_DEMONS_H
#define FILTERS_REGISTRATION_DEMONS_H

#include "iteration.h"

#include <voxgraft/body.h>

/* clang-format off */
#define DEMONS_PARAMETERS                                                                          \
    {"number_of_iterations", VXG_INTEGER, 0, "10", "[0, 4294967295]", .help = "At most so many."}, \
    MAXIMUM_RMS_ERROR,                                                                             \
    {"intensity_difference_threshold", VXG_REAL, VXG_OPTIONAL, .range = "[0, inf)",                \
     .help = "Voxels that differ by less count as matching. By default 0.001 as in ITK, but at "   \
             "most 1% of the range of in0."},                                                      \
    {"smooth_displacement_field", VXG_BOOLEAN, .initial = "1",                                     \
     .help = "Smooths the field in each iteration, which makes it elastic."},                      \
    {"standard_deviations", VXG_REAL, VXG_PER_AXIS, "1", "[0, 1e100]",                             \
     .help = "Of that Gaussian, in voxels."},                                                      \
    {"smooth_update_field", VXG_BOOLEAN, .initial = "0",                                           \
     .help = "Smooths each iteration's change, which makes the field viscous."},                   \
    {"update_field_standard_deviations", VXG_REAL, VXG_PER_AXIS, "1", "[0, 1e100]",                \
     .help = "Of that Gaussian, in voxels."},                                                      \
    {"maximum_error", VXG_REAL, 0, "0.1", "(0, 1)",                                                \
     .help = "The share of a Gaussian's weight that its taps may leave out."},                     \
    {"maximum_kernel_width", VXG_INTEGER, VXG_OPTIONAL, .range = "[1, inf)",                       \
     .help = "A Gaussian's largest radius, in voxels; by default none. ITK's default is 30."},     \
    {"use_image_spacing", VXG_BOOLEAN, .initial = "1", .help = "As in ITK, it has no effect."}
/* clang-format on */

vxg_status check_demons_inputs(vxg_job *job);

/* Before the loop: measures what counts as small in the fixed image. */
vxg_filter *add_thresholds(vxg_job *job);

/* in2, or zeros. */
vxg_filter *add_first_field(vxg_job *job);

/* The field itself, unless the parameter `smooths` is on. `deviations` names another. */
vxg_filter *add_smoothing(vxg_job *job, vxg_filter *field, const char *smooths,
                          const char *deviations);

/* A body that makes a field from the two images and another field, in this order. It gets these:
 *
 *     real least_difference            intensity_difference_threshold
 *     real least_divisor               below which there is no force
 *     real normalizer                  the mean of the fixed image's squared spacings
 *     const real *to_index             its matrix from points to indices, VXG_AXES to a row
 *     const double *moving_spacing */
vxg_filter *add_force(vxg_job *job, const vxg_body *force, const vxg_body *finish,
                      vxg_filter *thresholds, vxg_filter *field);

#endif
