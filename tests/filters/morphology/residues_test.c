#include "support/images.h"

START_TEST(top_hats_keep_the_narrow_details)
{
    vxg_image *in = IMAGE(VXG_U8, "11", 5, 5, 9, 5, 5, 8, 8, 8, 2, 8, 8);
    assert_values(RUN("white_top_hat", in), 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0);
    assert_values(RUN("black_top_hat", in), 0, 0, 0, 3, 3, 0, 0, 0, 6, 0, 0);
    vxg_image *edge = IMAGE(VXG_U8, "3", 2, 9, 9);
    assert_values(RUN("black_top_hat", edge), 0, 0, 0);
    assert_values(RUN("black_top_hat safe_border=0", edge), 7, 0, 0);
}
END_TEST

START_TEST(the_gradient_is_the_range_in_the_element)
{
    assert_values(RUN("morphological_gradient", IMAGE(VXG_F32, "5", 1, 1, 4, -2, -2)), 0, 3, 6, 6,
                  0);
}
END_TEST

START_TEST(an_element_is_painted_around_the_contour)
{
    vxg_image *in = IMAGE(VXG_F32, "8", 1, 1, 1, 1, 7, 7, 0, 0);
    assert_values(RUN("dilate_object_morphology", in), 1, 1, 1, 1, 1, 7, 0, 0);
    assert_values(RUN("dilate_object_morphology object_value=7", in), 1, 1, 1, 7, 7, 7, 7, 0);
    assert_values(RUN("erode_object_morphology background_value=3", in), 1, 1, 3, 3, 3, 7, 0, 0);
    assert_fails(TRY_RUN("erode_object_morphology object_value=300", IMAGE(VXG_U8, "1", 1)),
                 VXG_ERROR_ARGUMENT, "object_value=300");
}
END_TEST

TESTS(residues)
{
    ADD(top_hats_keep_the_narrow_details);
    ADD(the_gradient_is_the_range_in_the_element);
    ADD(an_element_is_painted_around_the_contour);
}
