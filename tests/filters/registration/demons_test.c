#include "support/images.h"

#include <math.h>

#define DEMONS "demons_registration in1=@in1 "

/* The formula's values on the grid that the words give. */
static vxg_image *drawn(const char *grid, const char *formula)
{
    return RUN_ON("cpu", formatted("constant size=%s ! expression '%s'", grid, formula));
}

static vxg_image *blob(const char *grid, double shift, double height)
{
    return drawn(grid,
                 formatted("%g * exp(-sum(square(index - [%g, 10])) / 30)", height, shift + 11));
}

/* The difference is 3, the gradient 3 a millimetre, and the mean squared spacing 2.5. The first
 * axis points along y, and has no gradient at its ends. */
START_TEST(takes_thirions_step)
{
    const char *grid = "4,1 spacing=2,1 direction=0,-1,1,0";
    const double step = 3 * 3 / (3 * 3 + 3 * 3 / 2.5);
    vxg_filter *last = BUILD(DEMONS "number_of_iterations=1", drawn(grid, "6 * index[0]"),
                             drawn(grid, "6 * index[0] - 3"));
    assert_values_close(updated_output(last), 1e-14, 0, 0, 0, step, 0, step, 0, 0);
    ck_assert_double_eq_tol(updated_measurement(last, "metric"), 9, 1e-14);
    ck_assert_double_eq_tol(updated_measurement(last, "rms_change"), step / sqrt(2), 1e-14);
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 1);
}
END_TEST

/* The images rise by 1 a millimetre along x alone, and differ by 1. */
START_TEST(follows_the_gradient_in_space_on_a_sheared_grid)
{
    const char *grid = "5,5 direction=1,0.6,0,0.8";
    vxg_image *field =
        RUN(formatted(DEMONS "number_of_iterations=1 use_moving_image_gradient=%d ! crop "
                             "lower_boundary_crop_size=2 upper_boundary_crop_size=2",
                      _i),
            drawn(grid, "index[0] + 0.6 * index[1]"), drawn(grid, "index[0] + 0.6 * index[1] - 1"));
    assert_values_close(field, 1e-6, 0.5, 0);
}
END_TEST

/* Neither the unit of length nor that of the values may matter. */
START_TEST(finds_a_shift_in_any_units)
{
    const double spacing = _i == 1 ? 0.001 : 1, height = _i == 2 ? 1e-6 : 100;
    const char *grid = formatted("23,21 spacing=%g", spacing);
    vxg_image *field =
        RUN(formatted(DEMONS "number_of_iterations=60 smooth_update_field=1 ! "
                             "region_of_interest index=8,10 size=1 ! divide constant=%g",
                      spacing),
            blob(grid, 0, height), blob(grid, 1.5, height));
    assert_values_close(field, 0.1, 1.5, 0);
}
END_TEST

START_TEST(stays_at_a_field_that_fits)
{
    const char *grid = "23,21 origin=5";
    vxg_image *fixed = blob(grid, 0, 100), *field = drawn(grid, "[2, -1]");
    vxg_filter *last = BUILD(DEMONS "in2=@in2", fixed, blob("23,21 origin=7,4", 0, 100), field);
    assert_close(updated_output(last), field, 1e-12);
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 1);
}
END_TEST

START_TEST(does_not_wait_for_each_iteration)
{
    vxg_filter *last = BUILD(DEMONS "number_of_iterations=100 maximum_rms_error=1e-30",
                             blob("23,21", 0, 100), blob("23,21", 1.5, 100));
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 100);
    ck_assert_int_le(vxg_pipeline_count(pipeline_of(last), VXG_WAITS), 12);
    ck_assert_int_le(vxg_pipeline_count(pipeline_of(last), VXG_FILTERS_RUN), 30);
}
END_TEST

START_TEST(refuses_what_it_cannot_register)
{
    vxg_image *image = blob("23,21", 0, 100);
    assert_fails(TRY_RUN(DEMONS, image, blob("23,21 origin=99", 0, 100)), VXG_ERROR_ARGUMENT,
                 "demons_registration: the images do not overlap");
    assert_fails(TRY_RUN(DEMONS, drawn("23,21", "1"), image), VXG_ERROR_ARGUMENT,
                 "the fixed image is constant");
    assert_fails(TRY_RUN(DEMONS, image, drawn("23,21", "1")), VXG_ERROR_ARGUMENT,
                 "the moving image is constant");
    assert_fails(TRY_RUN(DEMONS, image, drawn("23,21", "index[0] == 4 ? nan : index[1]")),
                 VXG_ERROR_ARGUMENT, "an input holds a NaN");
    assert_fails(
        TRY_RUN(DEMONS "in2=@in2", image, image, drawn("23,21", "[0, index[0] == 4 ? nan : 1]")),
        VXG_ERROR_ARGUMENT, "an input holds a NaN");
    assert_fails(TRY_RUN(DEMONS, image, drawn("23,21,2", "1")), VXG_ERROR_MISMATCH,
                 "in0 has 2 axes and in1 has 3");
    assert_fails(TRY_RUN(DEMONS "in2=@in0", image, image), VXG_ERROR_MISMATCH,
                 "in2 has 1 component, and must have 2");
    assert_fails(TRY_RUN(DEMONS "in2=@in2", image, image, drawn("23,21 origin=1", "[0, 0]")),
                 VXG_ERROR_MISMATCH, "in0 and in2 lie on different grids");
}
END_TEST

static const char *const others[] = {
    "symmetric_forces_demons_registration", "fast_symmetric_forces_demons_registration",
    "diffeomorphic_demons_registration", "level_set_motion_registration"};

/* The difference is 3, and both gradients are 3 a millimetre, along -x. */
START_TEST(the_others_take_their_steps)
{
    const char *grid = "7,7 direction=-1,0,0,1";
    const double steps[] = {2 * 3 * 6 / (6 * 6 + 3 * 3.0), 2 * 3 * 6 / (6 * 6 + 3 * 3 * 4.0), 0.5,
                            1};
    vxg_image *field =
        RUN(formatted("%s in1=@in1 number_of_iterations=1 smooth_displacement_field=0 ! "
                      "region_of_interest index=3 size=1",
                      others[_i]),
            drawn(grid, "3 * index[0]"), drawn(grid, "3 * index[0] - 3"));
    assert_values_close(field, 1e-5, -steps[_i], 0);
}
END_TEST

START_TEST(the_others_find_a_shift)
{
    const char *grid = "23,21 direction=0,1,1,0";
    vxg_image *field = RUN(formatted("%s in1=@in1 number_of_iterations=60 smooth_update_field=1 "
                                     "smooth_displacement_field=1 ! "
                                     "region_of_interest index=8,10 size=1",
                                     others[_i]),
                           blob(grid, 0, 100), blob(grid, 1.5, 100));
    assert_values_close(field, _i == 3 ? 0.5 : 0.1, 0, 1.5);
}
END_TEST

/* Grids that are mirrored and turned about the middle of the first have the same points. */
START_TEST(symmetric_forces_are_the_same_in_space_on_any_grid)
{
    const char *grids[] = {"origin=20,0 output_direction=-1,0,0,1",
                           "origin=20,0 output_direction=0,-1,1,0"};
    const char *call = "symmetric_forces_demons_registration in1=@in1 number_of_iterations=5";
    const char *turn = formatted("resample size=21 output_%s", grids[_i]);
    vxg_image *fixed = blob("21,21", 0, 100), *moving = blob("21,21", 1.5, 100);
    assert_close(RUN(call, RUN(turn, fixed), RUN(turn, moving)),
                 RUN(turn, RUN(call, fixed, moving)), 1e-4);
}
END_TEST

START_TEST(the_others_refuse_what_they_cannot_register)
{
    const char *call = formatted("%s in1=@in1", others[_i]);
    vxg_image *image = blob("23,21", 0, 100),
              *spoilt = drawn("23,21", "index[0] == 4 ? nan : index[1]");
    assert_fails(TRY_RUN(call, image, blob("23,21 origin=99", 0, 100)), VXG_ERROR_ARGUMENT,
                 "the images do not overlap");
    assert_fails(TRY_RUN(call, image, spoilt), VXG_ERROR_ARGUMENT, "an input holds a NaN");
    assert_fails(TRY_RUN(call, spoilt, image), VXG_ERROR_ARGUMENT, "an input holds a NaN");
}
END_TEST

TESTS(demons)
{
    ADD_FOR_DEVICES(takes_thirions_step);
    ADD_ON("cpu sim cuda", follows_the_gradient_in_space_on_a_sheared_grid, 2);
    ADD_ON("cpu cuda", finds_a_shift_in_any_units, 3);
    ADD_ON("cpu cuda", stays_at_a_field_that_fits, 1);
    ADD_ON("sim cuda", does_not_wait_for_each_iteration, 1);
    ADD_FOR_DEVICES(refuses_what_it_cannot_register);
    ADD_ON("cpu cuda", the_others_take_their_steps, 4);
    ADD_ON("cpu cuda", the_others_find_a_shift, 4);
    ADD_ON("cpu", symmetric_forces_are_the_same_in_space_on_any_grid, 2);
    ADD_ON("cpu cuda", the_others_refuse_what_they_cannot_register, 4);
}
