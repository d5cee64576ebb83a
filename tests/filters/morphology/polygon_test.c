#include "support/images.h"

static vxg_image *dot(void)
{
    uint8_t samples[7 * 7] = {[3 * 7 + 3] = 1};
    return image_of_samples(shape_info(VXG_U8, "7x7"), samples);
}

START_TEST(four_lines_make_an_octagon)
{
    /* clang-format off */
    vxg_image *octagon = IMAGE(VXG_U8, "7x7", 0, 0, 1, 1, 1, 0, 0,
                                              0, 1, 1, 1, 1, 1, 0,
                                              1, 1, 1, 1, 1, 1, 1,
                                              1, 1, 1, 1, 1, 1, 1,
                                              1, 1, 1, 1, 1, 1, 1,
                                              0, 1, 1, 1, 1, 1, 0,
                                              0, 0, 1, 1, 1, 0, 0);
    /* clang-format on */
    assert_same(RUN("binary_dilate kernel_radius=3 kernel_type=polygon4", dot()), octagon);
    assert_same(RUN("grayscale_dilate kernel_radius=3 kernel_type=polygon4", dot()), octagon);
}
END_TEST

START_TEST(an_opening_along_slanted_lines_is_an_opening)
{
    const char *opening = "grayscale_morphological_opening kernel_radius=6,9 kernel_type=polygon5";
    vxg_image *in = random_image(shape_info(VXG_U8, "150x37"), 1);
    vxg_image *opened = RUN(formatted("%s safe_border=0", opening), in);
    assert_same(RUN(formatted("%s safe_border=0", opening), opened), opened);
    assert_same(RUN_ON("cpu", "minimum in1=@in1", opened, in), opened);
    assert_same(RUN(opening, in), RUN_ON("cpu", opening, in));
    assert_region_agrees(BUILD(opening, in), ((int64_t[]){70, 3}), ((int64_t[]){40, 5}));
}
END_TEST

START_TEST(spans_the_axes_that_have_a_radius)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "9x8x7"), 2);
    assert_fails(TRY_RUN("grayscale_dilate kernel_type=polygon4", in), VXG_ERROR_ARGUMENT,
                 "cannot span 3 axes");
    assert_same(RUN("grayscale_dilate kernel_type=polygon4 kernel_radius=0,2,0", in),
                RUN("grayscale_dilate kernel_type=box kernel_radius=0,2,0", in));
    assert_same(RUN("grayscale_dilate kernel_type=polygon4 kernel_radius=0", in), in);
    assert_fails(TRY_RUN("binary_dilate kernel_type=polygon6 kernel_radius=1000", in),
                 VXG_ERROR_ARGUMENT, "above the limit");
}
END_TEST

TESTS(polygons)
{
    ADD(four_lines_make_an_octagon);
    ADD_FOR_DEVICES(an_opening_along_slanted_lines_is_an_opening);
    ADD(spans_the_axes_that_have_a_radius);
}
