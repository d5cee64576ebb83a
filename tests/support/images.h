/* Making images, running filters on them and comparing the results. Any failure fails the test.
 *
 *     vxg_image *in = IMAGE(VXG_U8, "3x2", 1, 2, 3, 4, 5, 6);
 *     assert_values(RUN("shift_scale scale=2", in), 2, 4, 6, 8, 10, 12);
 *
 * The images, pipelines and contexts given here are freed when the test ends. */
#ifndef TESTS_IMAGES_H
#define TESTS_IMAGES_H

#include "support/runner.h"

#include <voxgraft/voxgraft.h>

/* A shape is "5", "5x4x3" and so on, with x first. "5x4:3" has three components. */
vxg_info shape_info(vxg_type type, const char *shape);

/* ---- Images ---- */

/* From numbers, which are converted as `cast` does, and from samples that have the type already. */
#define IMAGE(type, shape, ...) image_of_values(shape_info(type, shape), VALUES(__VA_ARGS__))
vxg_image *image_of_values(vxg_info info, int64_t count, const double *values);
vxg_image *image_of_samples(vxg_info info, const void *samples);
/* Integers cover their whole range, and floats lie between -1000 and 1000. */
vxg_image *random_image(vxg_info info, uint64_t seed);
/* Both ends are included for integers. */
vxg_image *random_image_between(vxg_info info, uint64_t seed, double lowest, double highest);
/* Takes over a reference. */
vxg_image *owned_image(vxg_image *image);

double sample_at(vxg_image *image, int64_t sample);
/* Steps a generator whose sequence is the same on every machine. */
uint64_t random_next(uint64_t *state);

/* ---- Running ---- */

/* The test's one context for a device. NULL means that of the running test, or else "cpu". */
vxg_context *test_context(const char *device);

/* These take a pipeline's text and then its input images, if any. The images are named in0, in1
 * and so on, and in0 feeds the first filter unless the text starts with '@':
 *
 *     RUN("subtract in1=@in1 ! cast f32", a, b)
 */
/* Output 0 of the last filter, computed on the test's device or on a named one. */
#define RUN(...) RUN_ON(NULL, __VA_ARGS__)
#define RUN_ON(device, ...) updated_output(build_pipeline(device, __VA_ARGS__, NULL))
/* The last filter, not yet updated. An error in the text shows when it is. */
#define BUILD(...) build_pipeline(NULL, __VA_ARGS__, NULL)
/* The status of an update, for assert_fails. */
#define TRY_RUN(...) vxg_update(BUILD(__VA_ARGS__))

vxg_filter *build_pipeline(const char *device, const char *text, ...);
vxg_pipeline *pipeline_of(const vxg_filter *built);
/* These three update the filter first. */
vxg_image *updated_output(vxg_filter *filter);
double updated_measurement(vxg_filter *filter, const char *name);
/* A copy of a column of the filter's table, as an image with one axis. */
vxg_image *updated_column(vxg_filter *filter, const char *name);

/* Zeroed memory that lasts until the test ends. */
void *test_memory(size_t bytes);
/* Such a string, for texts with numbers in them. */
const char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* `count` times `part`, and then `end`. */
const char *repeated(const char *part, int count, const char *end);

/* ---- Comparing. A NaN matches any NaN. ---- */

/* The same type and grid, and the same bits in each sample. */
#define assert_same(got, wanted) require_images(got, wanted, -1, HERE)
/* The same size and number of components, and samples within a tolerance. */
#define assert_close(got, wanted, tolerance) require_images(got, wanted, tolerance, HERE)
#define assert_values(got, ...) require_values(got, VALUES(__VA_ARGS__), 0, HERE)
#define assert_values_close(got, tolerance, ...)                                                   \
    require_values(got, VALUES(__VA_ARGS__), tolerance, HERE)
/* Exact for 64-bit integers too: assert_samples(got, int64_t, INT64_MIN, 0). */
#define assert_samples(got, c_type, ...)                                                           \
    require_samples(got, (const c_type[]){__VA_ARGS__}, sizeof((const c_type[]){__VA_ARGS__}), HERE)
/* The whole result must equal its own part computed alone, by vxg_update_region. */
#define assert_region_agrees(built, index, size) require_region(built, index, size, HERE)

#define VALUES(...) COUNT(((const double[]){__VA_ARGS__})), ((const double[]){__VA_ARGS__})
#define HERE formatted("%s:%d", __FILE__, __LINE__)

/* `where` starts the message of a failure. */
void require_images(vxg_image *got, vxg_image *wanted, double tolerance, const char *where);
void require_values(vxg_image *got, int64_t count, const double *wanted, double tolerance,
                    const char *where);
void require_samples(vxg_image *got, const void *wanted, size_t bytes, const char *where);
void require_region(vxg_filter *built, const int64_t *index, const int64_t *size,
                    const char *where);
/* A copy of a box of voxels, on the grid that vxg_update_region gives it. */
vxg_image *region_of(vxg_image *image, const int64_t *index, const int64_t *size);

/* Frees all that was given out so far. The runner calls it; a long loop may too. */
void free_test_images(void);

#endif
