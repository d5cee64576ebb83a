#include "support/images.h"

#include <math.h>

START_TEST(sobel_weighs_a_step)
{
    assert_values(RUN("sobel_edge_detection", IMAGE(VXG_F32, "4x1", 0, 0, 1, 1)), 0, 4, 4, 0);
    assert_values(RUN("sobel_edge_detection", IMAGE(VXG_U8, "1x1x4", 0, 0, 1, 1)), 0, 22, 22, 0);
}
END_TEST

START_TEST(the_voxel_nearer_to_a_zero_is_marked)
{
    assert_values(RUN("zero_crossing", IMAGE(VXG_F32, "8", 3, -1, -2, 2, 5, 0, 4, NAN)), 0, 1, 1, 0,
                  0, 1, 0, 0);
    assert_values(RUN("zero_crossing_based_edge_detection variance=0 foreground_value=9",
                      IMAGE(VXG_F32, "4", 0, 1, 5, 7)),
                  0, 0, 9, 0);
}
END_TEST

START_TEST(contours_lie_inside_their_objects)
{
    vxg_image *labels = IMAGE(VXG_U8, "3x3", 1, 1, 1, 1, 1, 1, 1, 1, 2);
    assert_values(RUN("label_contour", labels), 0, 0, 0, 0, 0, 1, 0, 1, 2);
    assert_values(RUN("label_contour fully_connected=1", labels), 0, 0, 0, 0, 1, 1, 0, 1, 2);
    assert_values(RUN("label_contour fully_connected=1", IMAGE(VXG_I64, "1x1x1x3", 1, 1, 2)), 0, 1,
                  2);
    assert_values(RUN("simple_contour_extractor radius=2", IMAGE(VXG_U8, "6", 0, 1, 1, 1, 1, 2)), 0,
                  1, 1, 0, 0, 0);
}
END_TEST

/* The Laplacian is 0, 2, 2, -2, -2, 0, and the range twice as wide as that. */
START_TEST(sharpening_steepens_a_ramp)
{
    assert_values(RUN("laplacian_sharpening", IMAGE(VXG_U8, "6", 0, 0, 2, 6, 8, 8)), 0, 0, 0, 8, 8,
                  8);
    assert_values(RUN("laplacian_sharpening", IMAGE(VXG_F32, "2", 3, 3)), 3, 3);
}
END_TEST

/* A very wide Gaussian gives the mean of a line's ends. */
START_TEST(unsharp_mask_adds_the_detail_beyond_its_threshold)
{
    assert_values(RUN("unsharp_mask sigmas=1e6 amount=2 threshold=5",
                      IMAGE(VXG_U8, "5", 100, 104, 110, 20, 100)),
                  100, 104, 120, 0, 100);
}
END_TEST

TESTS(outlines)
{
    ADD(sobel_weighs_a_step);
    ADD(the_voxel_nearer_to_a_zero_is_marked);
    ADD(contours_lie_inside_their_objects);
    ADD(sharpening_steepens_a_ramp);
    ADD(unsharp_mask_adds_the_detail_beyond_its_threshold);
}
