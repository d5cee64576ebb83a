#include "direct.h"

#include <math.h>

START_TEST(keeps_an_edge_and_flat_areas)
{
    vxg_image *in = IMAGE(VXG_U8, "6x1", 7, 7, 7, 207, 207, 207);
    assert_same(RUN("bilateral", in), in);
}
END_TEST

START_TEST(leaves_out_what_is_not_a_number)
{
    assert_values(RUN("bilateral", IMAGE(VXG_F32, "5", 3, NAN, 3, INFINITY, 3)), 3, NAN, 3, NAN, 3);
}
END_TEST

/* For domain_sigma=0.7 range_sigma=3 number_of_range_gaussian_samples=6. */
static double by_definition(samples image, int64_t sample, const void *unused)
{
    (void)unused;
    const vxg_info *info = image.info;
    int64_t size[VXG_AXES] = {1, 1, 1, 1}, taps = 1, offset[VXG_AXES];
    for (int axis = 0; axis < info->dimension; axis++)
        taps *= size[axis] = 2 * (int64_t)ceil(2.5 * 0.7 / info->spacing[axis]) + 1;
    double sum = 0, weights = 0;
    for (int64_t tap = 0; tap < taps; tap++) {
        offset_in_box(size, tap, offset);
        double value = neighbour_of(image, sample, offset, EDGE);
        double step = 2 * floor(fabs(value - image.values[sample]) / 2);
        double squares = pow(step / 3, 2);
        for (int axis = 0; axis < VXG_AXES; axis++)
            squares += pow((double)offset[axis] * info->spacing[axis] / 0.7, 2);
        double weight = step < 12 ? exp(-squares / 2) : 0;
        sum += weight * value;
        weights += weight;
    }
    return sum / weights;
}

static const char *const shapes[] = {"530x2", "9x18x3", "6x5:3", "3x2x3x4"};

START_TEST(equals_its_definition)
{
    const char *text =
        "bilateral domain_sigma=0.7 range_sigma=3 number_of_range_gaussian_samples=6";
    vxg_info info = shape_info(_i == 2 ? VXG_F64 : VXG_F32, shapes[_i]);
    for (int axis = 0; axis < info.dimension; axis++)
        info.spacing[axis] = axis ? 1 : 0.5;
    vxg_image *in = random_image_between(info, 1, 0, 20), *got = RUN(text, in);
    assert_close(got, image_by_rule(in, by_definition, NULL), 1e-5);
    assert_same(got, RUN_ON("cpu", text, in));
}
END_TEST

START_TEST(refuses_bad_sigmas)
{
    vxg_image *in = IMAGE(VXG_U8, "2", 1, 2);
    assert_fails(TRY_RUN("bilateral range_sigma=0", in), VXG_ERROR_ARGUMENT, "range_sigma");
    assert_fails(TRY_RUN("bilateral domain_sigma=1e30", in), VXG_ERROR_ARGUMENT,
                 "domain_sigma=1e+30");
}
END_TEST

typedef struct impatience {
    vxg_pipeline *pipeline;
    double fraction;
} impatience;

static void cancel_at_once(void *user, double fraction)
{
    impatience *self = user;
    self->fraction = fraction;
    vxg_cancel(self->pipeline);
}

START_TEST(a_wide_window_is_cancelled_early)
{
    assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_THREADS, 1));
    vxg_filter *last =
        BUILD("bilateral domain_sigma=30", random_image(shape_info(VXG_F32, "128x16x8"), 1));
    impatience caller = {.pipeline = pipeline_of(last)};
    assert_ok(vxg_set_progress(caller.pipeline, cancel_at_once, &caller));
    assert_fails(vxg_update(last), VXG_ERROR_CANCELLED, "cancelled");
    ck_assert(caller.fraction < 0.05);
}
END_TEST

START_TEST(a_dark_speck_darkens_no_integer_around_it)
{
    vxg_image *in = IMAGE(VXG_U8, "7", 100, 100, 100, 99, 100, 100, 100);
    assert_values(RUN("bilateral", in), 100, 100, 100, 100, 100, 100, 100);
}
END_TEST

TESTS(bilateral)
{
    ADD_FOR_DEVICES(keeps_an_edge_and_flat_areas);
    ADD_FOR_DEVICES(leaves_out_what_is_not_a_number);
    ADD_ON("cpu sim cuda", equals_its_definition, COUNT(shapes));
    ADD(refuses_bad_sigmas);
    ADD(a_wide_window_is_cancelled_early);
    ADD_FOR_DEVICES(a_dark_speck_darkens_no_integer_around_it);
}
