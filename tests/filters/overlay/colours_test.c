#include "support/images.h"

#include <math.h>

START_TEST(colours_labels)
{
    vxg_image *labels = IMAGE(VXG_U16, "3", 0, 1, 32);
    assert_values(RUN("label_to_rgb", labels), 0, 0, 0, 0, 205, 0, 0, 0, 255);
    assert_values(RUN("label_to_rgb 1 colormap=1,2,3,4,5,6", labels), 1, 2, 3, 0, 0, 0, 1, 2, 3);
    assert_values(RUN("label_map_to_rgb 1,2,3,4,5,6", labels), 0, 0, 0, 4, 5, 6, 1, 2, 3);
}
END_TEST

START_TEST(colours_values)
{
    vxg_image *in = IMAGE(VXG_F32, "4", -5, -3, -1, NAN);
    assert_values(RUN("scalar_to_rgb_colormap", in), 0, 0, 0, 127, 127, 127, 255, 255, 255, 0, 0,
                  0);
    assert_values(RUN("scalar_to_rgb_colormap hot", in), 0, 0, 0, 255, 93, 0, 255, 255, 255, 0, 0,
                  0);
    assert_values(RUN("scalar_to_rgb_colormap over_under", in), 0, 0, 255, 127, 127, 127, 255, 0, 0,
                  0, 0, 0);
    vxg_image *levels = RUN("physical_point_source size=256 dimension=1 ! cast u8");
    assert_same(RUN("scalar_to_rgb_colormap red use_input_image_extrema_for_scaling=0 ! "
                    "vector_index_selection_cast 0",
                    levels),
                levels);
}
END_TEST

TESTS(colours)
{
    ADD(colours_labels);
    ADD(colours_values);
}
