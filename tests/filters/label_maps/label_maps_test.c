#include "support/images.h"

#include <math.h>

START_TEST(renumbers_labels)
{
    vxg_image *in = IMAGE(VXG_U8, "6", 0, 9, 9, 2, 5, 255);
    assert_values(RUN("relabel_label_map", in), 0, 3, 3, 1, 2, 4);
    assert_values(RUN("relabel_label_map 0", in), 0, 2, 2, 4, 3, 1);
    assert_values(RUN("aggregate_label_map", in), 0, 2, 2, 2, 2, 2);
    assert_values(RUN("label_map_to_binary 3 foreground_value=7", in), 3, 7, 7, 7, 7, 7);
}
END_TEST

START_TEST(numbers_objects_around_the_background)
{
    vxg_image *in = IMAGE(VXG_U8, "7", 1, 0, 1, 0, 1, 2, 1);
    assert_values(RUN("binary_image_to_label_map", in), 1, 0, 2, 0, 3, 0, 4);
    vxg_filter *labels = BUILD("binary_image_to_label_map output_background_value=2", in);
    assert_values(updated_output(labels), 0, 2, 1, 2, 3, 2, 4);
    ck_assert_double_eq(updated_measurement(labels, "number_of_objects"), 4);
}
END_TEST

START_TEST(masks_and_crops)
{
    vxg_image *labels = IMAGE(VXG_U8, "6", 0, 0, 5, 3, 5, 0),
              *image = IMAGE(VXG_F32, "6", 1, 2, 3, 4, 5, 6);
    assert_values(RUN("label_map_mask 5 in1=@in1 negated=1 crop=1", labels, image), 1, 2, 0, 4, 0,
                  6);
    vxg_image *cropped =
        RUN("label_map_mask 5 in1=@in1 background_value=-1 crop=1 crop_border=1", labels, image);
    assert_values(cropped, -1, 3, -1, 5, -1);
    ck_assert_double_eq(vxg_image_info(cropped)->origin[0], 1);
    assert_values(RUN("crop_to_mask", labels), 5, 3, 5);
    assert_values(RUN("crop_to_mask 9 in1=@in1", image, labels), 1, 2, 3, 4, 5, 6);
    assert_fails(TRY_RUN("label_map_mask 7 in1=@in1 crop=1", labels, image), VXG_ERROR_ARGUMENT,
                 "empty");
}
END_TEST

START_TEST(draws_contours_that_cross)
{
    /* Each label's red is its number. Grown by 2, they span 1 to 5, 2 to 6 and 3 to 7. */
#define DRAW(words)                                                                                \
    "label_map_contour_overlay in1=@in1 opacity=1 colormap=0,0,0,1,0,0,2,0,0,3,0,0 "               \
    "dilation_radius=2 " words " ! vector_index_selection_cast 0"
    vxg_image *labels = IMAGE(VXG_U8, "9x1", 0, 0, 0, 3, 2, 1, 0, 0, 0),
              *black = RUN("multiply 0", labels);
    assert_values(RUN(DRAW(""), labels, black), 0, 3, 2, 1, 0, 3, 2, 1, 0);
    assert_values(RUN(DRAW("contour_thickness=2 priority=low_label_on_top"), labels, black), 0, 3,
                  2, 1, 1, 2, 1, 1, 0);
    assert_values(RUN(DRAW("contour_type=plain"), labels, black), 0, 3, 3, 3, 3, 3, 2, 1, 0);
}
END_TEST

START_TEST(tints_by_a_label_map)
{
    assert_values(
        RUN("label_map_overlay in1=@in1", IMAGE(VXG_U16, "2", 0, 2), IMAGE(VXG_U8, "2", 9, 100)), 9,
        9, 9, 50, 50, 177);
}
END_TEST

TESTS(label_maps)
{
    ADD(renumbers_labels);
    ADD(numbers_objects_around_the_background);
    ADD(masks_and_crops);
    ADD_FOR_DEVICES(draws_contours_that_cross);
    ADD(tints_by_a_label_map);
}
