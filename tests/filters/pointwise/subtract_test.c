#include "support/images.h"

#include <math.h>

START_TEST(wraps_integers)
{
    assert_values(
        RUN("subtract in1=@in1", IMAGE(VXG_U8, "3", 0, 200, 5), IMAGE(VXG_U8, "3", 1, 100, 5)), 255,
        100, 0);
    vxg_info info = shape_info(VXG_I64, "3");
    vxg_image *a = image_of_samples(info, (int64_t[]){INT64_MIN, INT64_MAX, INT64_MAX});
    vxg_image *b = image_of_samples(info, (int64_t[]){1, -1, 1});
    assert_samples(RUN("subtract in1=@in1", a, b), int64_t, INT64_MAX, INT64_MIN, INT64_MAX - 1);
}
END_TEST

START_TEST(follows_the_rules_of_floats)
{
    vxg_image *a = IMAGE(VXG_F32, "2:2", INFINITY, 1, NAN, 0.75);
    vxg_image *b = IMAGE(VXG_F32, "2:2", INFINITY, INFINITY, 1, 0.25);
    assert_values(RUN("subtract in1=@in1", a, b), NAN, -INFINITY, NAN, 0.5);
}
END_TEST

START_TEST(computes_a_region)
{
    vxg_info info = shape_info(VXG_U8, "7x5x3");
    assert_region_agrees(BUILD("subtract in1=@in1", random_image(info, 1), random_image(info, 2)),
                         ((int64_t[]){1, 2, 1}), ((int64_t[]){4, 2, 2}));
}
END_TEST

START_TEST(refuses_inputs_that_do_not_fit)
{
    vxg_image *a = IMAGE(VXG_U8, "2", 1, 2);
    assert_fails(TRY_RUN("subtract", a), VXG_ERROR_ARGUMENT, "in1 is not connected");
    assert_fails(TRY_RUN("subtract in1=@in1", a, IMAGE(VXG_I8, "2", 1, 2)), VXG_ERROR_MISMATCH,
                 "cast one");
    assert_fails(TRY_RUN("subtract in1=@in1", a, IMAGE(VXG_U8, "1", 1)), VXG_ERROR_MISMATCH,
                 "different grids");
    assert_fails(TRY_RUN("subtract colour=red", a), VXG_ERROR_ARGUMENT, "colour");
}
END_TEST

TESTS(subtract)
{
    ADD_FOR_DEVICES(wraps_integers);
    ADD_FOR_DEVICES(follows_the_rules_of_floats);
    ADD_FOR_DEVICES(computes_a_region);
    ADD(refuses_inputs_that_do_not_fit);
}
