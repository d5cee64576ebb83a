#include "direct.h"

#include <math.h>

START_TEST(mean_rounds_to_nearest)
{
    assert_values(RUN("mean", IMAGE(VXG_I8, "5", 1, 1, 0, -4, -4)), 1, 1, -1, -3, -4);
}
END_TEST

START_TEST(mean_keeps_a_constant_image)
{
    static const vxg_type types[] = {VXG_U8, VXG_I16, VXG_U16, VXG_U32};
    double value = vxg_type_highest(types[_i]) - 2;
    vxg_image *in = random_image_between(shape_info(types[_i], "5x4x3"), 1, value, value);
    for (int radius = 4; radius < 40; radius += 3)
        assert_same(RUN(formatted("mean radius=%d", radius), in), in);
}
END_TEST

START_TEST(mean_neither_overflows_nor_spreads_a_nan)
{
    vxg_image *in = IMAGE(VXG_F32, "7", 3e38, 3e38, 3e38, NAN, 0, 0, 0);
    assert_values_close(RUN("mean", in), 1e32, 3e38, 3e38, NAN, NAN, NAN, 0, 0);
}
END_TEST

START_TEST(mean_takes_any_radius)
{
    assert_values_close(RUN("mean radius=4000000000", IMAGE(VXG_F32, "3x1", 2, 900, 4)), 1e-6, 3, 3,
                        3);
}
END_TEST

/* One pass; a pass for each axis, with several chunks and bands of taps; a fourth axis. */
static const struct {
    vxg_type type;
    const char *image, *radius, *box;
} boxes[] = {
    {VXG_F32, "132x19x9", "2,1,1", "5x3x3"},   {VXG_F32, "150x3x2", "50,1,0", "101x3x1"},
    {VXG_F32, "17x140x2", "0,13,1", "1x27x3"}, {VXG_F64, "70x5:3", "20,7", "41x15"},
    {VXG_U8, "5x4x3x4", "1,0,2,2", "3x1x5x5"}, {VXG_I16, "6x5x4", "7,5,4", "15x11x9"},
};

START_TEST(mean_is_the_sum_over_the_count)
{
    vxg_image *in = random_image(shape_info(boxes[_i].type, boxes[_i].image), 1);
    vxg_info box = shape_info(VXG_U8, boxes[_i].box);
    vxg_image *sums = direct_convolution(in, random_image_between(box, 1, 1, 1), EDGE);
    const char *text = formatted("mean radius=%s", boxes[_i].radius);
    vxg_image *got = RUN(text, in);
    const char *division =
        formatted("expression '%s(a / %d)'", vxg_type_is_integer(boxes[_i].type) ? "rint" : "",
                  (int)vxg_info_samples(&box));
    assert_close(got, RUN_ON("cpu", division, sums), 1e-3);
    assert_same(got, RUN_ON("cpu", text, in));
}
END_TEST

START_TEST(gaussian_taps_are_bessel_values)
{
    const double centre = 0.46575961, first = 0.20791042, second = 0.04993878, third = 0.00815531;
    const double sum = centre + 2 * (first + second + third);
    assert_values_close(RUN("discrete_gaussian", IMAGE(VXG_F32, "8", 0, 0, 0, sum, 0, 0, 0, 0)),
                        1e-7, third, second, first, centre, first, second, third, 0);
    assert_values(RUN("discrete_gaussian", IMAGE(VXG_U8, "8", 0, 0, 0, 100, 0, 0, 0, 0)), 1, 5, 21,
                  47, 21, 5, 1, 0);
}
END_TEST

START_TEST(wide_gaussian_computes_pieces)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "70x60x5"), 1);
    assert_region_agrees(BUILD("discrete_gaussian variance=30", in), ((int64_t[]){19, 30, 1}),
                         ((int64_t[]){21, 9, 3}));
}
END_TEST

TESTS(separable)
{
    ADD_FOR_DEVICES(mean_rounds_to_nearest);
    ADD_ON("cpu sim cuda", mean_keeps_a_constant_image, 4);
    ADD_FOR_DEVICES(mean_neither_overflows_nor_spreads_a_nan);
    ADD_FOR_DEVICES(mean_takes_any_radius);
    ADD_ON("cpu sim cuda", mean_is_the_sum_over_the_count, COUNT(boxes));
    ADD_FOR_DEVICES(gaussian_taps_are_bessel_values);
    ADD_FOR_DEVICES(wide_gaussian_computes_pieces);
}
