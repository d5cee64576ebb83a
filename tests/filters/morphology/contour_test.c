#include "support/images.h"

START_TEST(keeps_what_touches_another_value)
{
    vxg_image *in = IMAGE(VXG_U8, "4x3", 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 5);
    assert_values(RUN("binary_contour", in), 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 5);
    assert_values(RUN("binary_contour fully_connected=1 background_value=9", in), 9, 9, 9, 9, 9, 9,
                  1, 1, 9, 9, 1, 5);
}
END_TEST

START_TEST(finds_none_in_an_empty_or_a_full_mask)
{
    vxg_image *empty = IMAGE(VXG_U8, "2x2", 0, 0, 0, 0), *full = IMAGE(VXG_U8, "2x2", 1, 1, 1, 1);
    assert_same(RUN("binary_contour", empty), empty);
    assert_same(RUN("binary_contour", full), empty);
}
END_TEST

START_TEST(refuses_floats_and_values_beyond_the_type)
{
    assert_fails(TRY_RUN("binary_contour", IMAGE(VXG_F32, "1", 1)), VXG_ERROR_MISMATCH, "f32");
    assert_fails(TRY_RUN("binary_contour foreground_value=256", IMAGE(VXG_U8, "1", 1)),
                 VXG_ERROR_ARGUMENT, "foreground_value=256");
}
END_TEST

TESTS(binary_contour)
{
    ADD_FOR_DEVICES(keeps_what_touches_another_value);
    ADD(finds_none_in_an_empty_or_a_full_mask);
    ADD(refuses_floats_and_values_beyond_the_type);
}
