/* libvoxgraft-check: what the tests of a filter need. The functions return a status and leave a
 * message. The vxg_assert macros make Check assertions of them, and need <check.h>. */
#ifndef VOXGRAFT_CHECK_H
#define VOXGRAFT_CHECK_H

#include <voxgraft/voxgraft.h>

/* ---- Builders. Each gives a new image, or NULL. Values are truncated and saturate. ---- */

/* One value for each sample, with x fastest. */
VXG_API vxg_image *vxg_check_image(const vxg_info *info, const double *values);
/* start + slopes[0] * x + slopes[1] * y and so on, in voxels. Null slopes make it constant. */
VXG_API vxg_image *vxg_check_ramp(const vxg_info *info, double start, const double *slopes);
/* Uniform from `low` up to but without `high`, and the same for a seed on every machine. */
VXG_API vxg_image *vxg_check_noise(const vxg_info *info, double low, double high, uint64_t seed);
/* The output of a chain such as "median radius=2 ! cast f32", whose first filter gets `input`. */
VXG_API vxg_image *vxg_check_run(const char *device, vxg_image *input, const char *chain);

/* ---- Comparisons. A failure says how many samples differ, where, and by how much. ---- */

/* The same type and grid, and samples within `tolerance` of each other. A NaN equals a NaN. */
VXG_API vxg_status vxg_check_images(vxg_image *got, vxg_image *wanted, double tolerance);
VXG_API vxg_status vxg_check_values(vxg_image *got, int64_t count, const double *wanted,
                                    double tolerance);
/* A counter of the pipeline's last update. A failure quotes vxg_explain. */
VXG_API vxg_status vxg_check_count(vxg_pipeline *pipeline, vxg_counter counter, int64_t wanted);

/* ---- The conformance battery ---- */

typedef enum vxg_check_extent {
    VXG_CHECK_ALL = 0, /* every type and dimension that the filter accepts, in every shape */
    VXG_CHECK_SAMPLE   /* on "cpu" each of them in one shape; elsewhere what a few kernels cover */
} vxg_check_extent;

/* Puts a registered filter through the battery on "cpu", "sim" or "cuda". */
VXG_API vxg_status vxg_check_filter(const char *name, const char *device, vxg_check_extent extent);

/* ---- Assertions ---- */

#define vxg_assert_ok(call) ck_assert_msg((call) == VXG_OK, "%s", vxg_last_error())
#define vxg_assert_images(got, wanted, tolerance)                                                  \
    vxg_assert_ok(vxg_check_images(got, wanted, tolerance))
/* The wanted values follow the tolerance. */
#define vxg_assert_values(got, tolerance, ...)                                                     \
    vxg_assert_ok(vxg_check_values(got, sizeof((const double[]){__VA_ARGS__}) / sizeof(double),    \
                                   (const double[]){__VA_ARGS__}, tolerance))
#define vxg_assert_allocations(pipeline, on_device)                                                \
    vxg_assert_ok(vxg_check_count(pipeline, VXG_DEVICE_ALLOCATIONS, on_device))
#define vxg_assert_transfers(pipeline, uploads, downloads)                                         \
    do {                                                                                           \
        vxg_assert_ok(vxg_check_count(pipeline, VXG_UPLOADS, uploads));                            \
        vxg_assert_ok(vxg_check_count(pipeline, VXG_DOWNLOADS, downloads));                        \
    } while (0)
#define vxg_assert_conforms(name, device)                                                          \
    vxg_assert_ok(vxg_check_filter(name, device, VXG_CHECK_ALL))

#endif
