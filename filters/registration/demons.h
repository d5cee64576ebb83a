/* What the demons filters share. in0 is the fixed image, in1 the moving one, and in2, if connected,
 * the first field. A field leads from the fixed image's points to the moving one's. */
#ifndef FILTERS_REGISTRATION_DEMONS_H
#define FILTERS_REGISTRATION_DEMONS_H

#include "iteration.h"

#include <voxgraft/body.h>

/* clang-format off */
#define DEMONS_PARAMETERS(smooths)                                                                 \
    {"number_of_iterations", VXG_INTEGER, 0, "10", "[0, 4294967295]", .help = "At most so many."}, \
    MAXIMUM_RMS_ERROR,                                                                             \
    {"intensity_difference_threshold", VXG_REAL, VXG_OPTIONAL, .range = "[0, inf)",                \
     .help = "Voxels that differ by less count as matching. By default 0.001 as in ITK, but at "   \
             "most 1% of the range of in0."},                                                      \
    {"smooth_displacement_field", VXG_BOOLEAN, .initial = smooths,                                 \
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
     .help = "A Gaussian's largest radius, in voxels; by default none. ITK's default is 30."}
#define IGNORED_SPACING                                                                            \
    {"use_image_spacing", VXG_BOOLEAN, .initial = "1", .help = "As in ITK, it has no effect."}
/* clang-format on */

#define DEMONS_FILTER                                                                              \
    .struct_size = sizeof(vxg_filter_type), .inputs = 2, .optional_inputs = 1, .outputs = 1,       \
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,                                      \
    .dimensions = VXG_BIT(2) | VXG_BIT(3),                                                         \
    .measurements = (const char *const[]){"metric", "rms_change", "elapsed_iterations", NULL},     \
    .generate_output_information = check_demons_inputs, .example = "number_of_iterations=2",       \
    .tolerance = 1e-10

vxg_status check_demons_inputs(vxg_job *job);

/* The loop of a filter while it is built. */
typedef struct demons {
    vxg_job *job;
    vxg_type real; /* of the fields within it */
    vxg_filter *fixed, *moving, *thresholds;
    vxg_loop *loop;
    vxg_filter *field; /* with which an iteration starts */
} demons;

/* f32 where that holds both images. */
vxg_type demons_real_type(vxg_job *job);
demons demons_begin(vxg_job *job, vxg_type real);
/* `force` measures metric and rms_change, and `next` is the next iteration's field. */
vxg_status demons_end(const demons *self, vxg_filter *force, vxg_filter *next);

/* These give the field itself, unless the parameters ask to smooth it. */
vxg_filter *add_field_smoothing(const demons *self, vxg_filter *field);
vxg_filter *add_update_smoothing(const demons *self, vxg_filter *update);

/* The moving image at the displaced points. Beyond it they get `outside`. */
vxg_filter *add_warping(const demons *self, vxg_filter *field, double outside);
/* The gradient of `image` there, from points that lie `steps` away along the axes of space. With
 * `is_upwind` it is the smaller of the slopes on the two sides, and 0 at a peak. */
vxg_filter *add_mapped_gradient(const demons *self, vxg_filter *field, vxg_filter *image,
                                const double steps[VXG_AXES], bool is_upwind);
/* That of the moving image, across one of its voxels. */
vxg_filter *add_moving_gradient(const demons *self, vxg_filter *field);

/* Gives a step its `real least_difference`, below which voxels count as matching. */
void set_least_difference(const demons *self, vxg_filter *step);

/* A body that makes a field, from the fixed image and three more inputs, of which the last may be
 * NULL. It reaches one voxel, and gets these:
 *
 *     real least_difference
 *     real least_divisor        below which there is no force
 *     real damping              1 / (the mean of the squared spacings * longest_step^2), or 0
 *     const real *to_index      the matrix from points to indices, VXG_AXES to a row */
vxg_filter *add_force(const demons *self, const vxg_body *force, const vxg_body *finish,
                      double longest_step, vxg_filter *second, vxg_filter *third,
                      vxg_filter *fourth);
/* The finish for the sums count, differences and changes. */
extern const vxg_body *const demons_means;
/* The field plus the update, which is smoothed first if the parameters ask for that. */
vxg_filter *add_update(const demons *self, vxg_filter *field, vxg_filter *update);

#endif
