#include "support/images.h"

#include <math.h>

START_TEST(blends_the_colour_of_each_label)
{
    vxg_image *grey = IMAGE(VXG_U8, "5", 100, 100, 100, 7, 255);
    vxg_image *labels = IMAGE(VXG_U32, "5", 0, 1, 32, 30, 29);
    assert_values(RUN("label_overlay in1=@in1", grey, labels), 100, 100, 100, 50, 152, 50, 50, 50,
                  177, 131, 3, 3, 197, 127, 127);
    assert_values(RUN("label_overlay in1=@in1 opacity=1 background_value=32 colormap=1,2,3,4,5,6",
                      grey, labels),
                  1, 2, 3, 4, 5, 6, 100, 100, 100, 1, 2, 3, 4, 5, 6);
}
END_TEST

START_TEST(scales_colours_to_the_type_and_takes_negative_labels)
{
    vxg_image *grey = IMAGE(VXG_I16, "2", -5, -5), *labels = IMAGE(VXG_I8, "2", -1, 5);
    assert_values(RUN("label_overlay in1=@in1 opacity=1 background_value=-1", grey, labels), -5, -5,
                  -5, 32767, 16319, 0);
}
END_TEST

START_TEST(lets_nan_through)
{
    assert_values(
        RUN("label_overlay in1=@in1", IMAGE(VXG_F32, "2", NAN, NAN), IMAGE(VXG_U8, "2", 0, 1)), NAN,
        NAN, NAN, NAN, NAN, NAN);
}
END_TEST

START_TEST(refuses_real_labels_and_parts_of_colours)
{
    vxg_image *grey = IMAGE(VXG_U8, "1", 1);
    assert_fails(TRY_RUN("label_overlay in1=@in1", grey, IMAGE(VXG_F32, "1", 1)),
                 VXG_ERROR_MISMATCH, "must be integers, not f32");
    assert_fails(TRY_RUN("label_overlay in1=@in0 colormap=1,2,3,4", grey), VXG_ERROR_ARGUMENT,
                 "colormap has 4 values");
}
END_TEST

START_TEST(a_background_that_no_label_has_leaves_none_grey)
{
    vxg_image *zero = IMAGE(VXG_U8, "1", 0);
    assert_values(RUN("label_overlay in1=@in0 opacity=1 background_value=-1", zero), 255, 0, 0);
}
END_TEST

TESTS(label_overlay)
{
    ADD_FOR_DEVICES(blends_the_colour_of_each_label);
    ADD(scales_colours_to_the_type_and_takes_negative_labels);
    ADD(lets_nan_through);
    ADD(refuses_real_labels_and_parts_of_colours);
    ADD(a_background_that_no_label_has_leaves_none_grey);
}
