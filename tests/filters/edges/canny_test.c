#include "support/images.h"

#include <math.h>

#define CANNY "canny_edge_detection "

/* The second derivative is 8 and -8 beside the step, and the first of the two is marked. */
START_TEST(marks_one_side_of_a_step)
{
    vxg_image *step = IMAGE(VXG_F32, "6x2", 1, 1, 1, 9, 9, 9, 1, 1, 1, 9, 9, 9);
    assert_values(RUN(CANNY "lower_threshold=1 upper_threshold=3.9", step), 0, 0, 1, 0, 0, 0, 0, 0,
                  1, 0, 0, 0);
    assert_values(RUN(CANNY "lower_threshold=1 upper_threshold=4.1", step), 0, 0, 0, 0, 0, 0, 0, 0,
                  0, 0, 0, 0);
}
END_TEST

/* Two ramps with their steepest part in one column. The left one fades from a gradient of 20 in the
 * first row to 4.5 in the last, and the right one has 10 throughout. */
START_TEST(follows_weak_edges_only_from_strong_ones)
{
    enum { WIDTH = 16, HEIGHT = 32, LEFT = 4, RIGHT = 11 };
    float values[HEIGHT][WIDTH], wanted[HEIGHT][WIDTH] = {{0}};
    for (int y = 0; y < HEIGHT; y++) {
        float slope = 20 - 0.5F * (float)y;
        for (int x = 0; x < WIDTH; x++)
            values[y][x] =
                slope * (float)((x > LEFT) - (x < LEFT)) + 10 * (float)((x > RIGHT) - (x < RIGHT));
        wanted[y][LEFT] = slope > 7.25F;
    }
    vxg_info info = shape_info(VXG_F32, "16x32");
    assert_same(
        RUN(CANNY "lower_threshold=7.25 upper_threshold=15", image_of_samples(info, values)),
        image_of_samples(info, wanted));
}
END_TEST

START_TEST(finds_nothing_in_a_constant_image_or_beside_nan)
{
    assert_same(RUN(CANNY "variance=1", IMAGE(VXG_U8, "2x2", 7, 7, 7, 7)),
                IMAGE(VXG_F32, "2x2", 0, 0, 0, 0));
    assert_same(RUN(CANNY "lower_threshold=1 upper_threshold=1",
                    IMAGE(VXG_F64, "11", 1, NAN, 9, 9, 9, 9, 9, 9, 1, 1, 1)),
                IMAGE(VXG_F64, "11", 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0));
}
END_TEST

START_TEST(finds_the_same_edges_at_any_scale)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "19x17"), 1);
    vxg_image *wanted = RUN_ON("cpu", CANNY "lower_threshold=128 upper_threshold=512", in);
    ck_assert_double_gt(
        updated_measurement(build_pipeline("cpu", "statistics", wanted, NULL), "sum"), 30);
    for (int exponent = -100; exponent <= 100; exponent += 40) {
        double scale = ldexp(1, exponent);
        assert_same(RUN(formatted(CANNY "lower_threshold=%.17g upper_threshold=%.17g", 128 * scale,
                                  512 * scale),
                        RUN_ON("cpu", formatted("multiply constant=%.17g", scale), in)),
                    wanted);
    }
}
END_TEST

TESTS(canny)
{
    ADD_FOR_DEVICES(marks_one_side_of_a_step);
    ADD_FOR_DEVICES(follows_weak_edges_only_from_strong_ones);
    ADD(finds_nothing_in_a_constant_image_or_beside_nan);
    ADD_FOR_DEVICES(finds_the_same_edges_at_any_scale);
}
