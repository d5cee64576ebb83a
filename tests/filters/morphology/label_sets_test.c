#include "support/images.h"

START_TEST(the_nearest_label_wins_and_then_the_first)
{
    vxg_image *in = IMAGE(VXG_I16, "10x1", 0, 0, 0, -4, 0, 0, 0, 9, 0, 0);
    assert_values(RUN("label_set_dilate radius=3", in), 0, -4, -4, -4, -4, -4, 9, 9, 9, 9);
    assert_values(RUN("label_set_dilate radius=1 use_image_spacing=0", in), 0, 0, -4, -4, -4, 0, 9,
                  9, 9, 0);
    assert_same(RUN("label_set_dilate radius=0", in), in);
}
END_TEST

START_TEST(labels_shrink_from_each_other_but_not_from_the_border)
{
    vxg_image *in = IMAGE(VXG_I16, "1x8", 3, 3, 3, 5, 5, 5, 0, 5);
    assert_values(RUN("label_set_erode radius=2", in), 3, 3, 0, 0, 5, 0, 0, 0);
    assert_same(RUN("label_set_erode radius=2,0", in), in);
}
END_TEST

START_TEST(one_label_grows_as_by_a_ball)
{
    vxg_image *in =
        RUN_ON("cpu", "binary_threshold 254", random_image(shape_info(VXG_U8, "300x9x8"), 3));
    vxg_image *grown = RUN("label_set_dilate radius=2.5", in);
    assert_same(grown, RUN_ON("cpu", "binary_dilate kernel_radius=2", in));
    assert_same(RUN("label_set_erode radius=2.5", grown),
                RUN_ON("cpu", "binary_erode kernel_radius=2", grown));
}
END_TEST

TESTS(label_sets)
{
    ADD_FOR_DEVICES(the_nearest_label_wins_and_then_the_first);
    ADD_FOR_DEVICES(labels_shrink_from_each_other_but_not_from_the_border);
    ADD_FOR_DEVICES(one_label_grows_as_by_a_ball);
}
