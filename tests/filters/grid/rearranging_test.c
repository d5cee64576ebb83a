#include "support/oblique.h"

#include <math.h>

START_TEST(slices_forward_and_back)
{
    vxg_image *in = IMAGE(VXG_U8, "4x2", 1, 2, 3, 4, 5, 6, 7, 8);
    vxg_image *out = RUN("slice start=99,1 stop=-1,99 step=-2,1", in);
    assert_values(out, 8, 6);
    assert_info(out, origin, 3, 1);
    assert_info(out, spacing, 2, 1);
    assert_fails(TRY_RUN("slice step=0", in), VXG_ERROR_ARGUMENT, "step=0 take none");
    assert_fails(TRY_RUN("slice start=2", in), VXG_ERROR_ARGUMENT, "voxels of axis 1");
}
END_TEST

START_TEST(pads_or_crops_to_a_size)
{
    vxg_image *in = IMAGE(VXG_U8, "5x1", 1, 2, 3, 4, 5);
    vxg_image *out = RUN("pad_or_crop 2,4 constant=9", in);
    assert_values(out, 9, 9, 2, 3, 9, 9, 9, 9);
    assert_info(out, origin, 1, -1);
    assert_values(RUN("pad_or_crop 7,0 anchor=end pad_with=mirror", in), 2, 1, 1, 2, 3, 4, 5);
    assert_values(RUN("pad_or_crop 2 anchor=start,end", in), 0, 0, 1, 2);
    assert_fails(TRY_RUN("pad_or_crop 9 constant=-1", in), VXG_ERROR_ARGUMENT, "constant");
}
END_TEST

START_TEST(shifts_in_a_circle)
{
    assert_values(RUN("cyclic_shift 7,-1", IMAGE(VXG_U8, "3x2", 1, 2, 3, 4, 5, 6)), 6, 4, 5, 3, 1,
                  2);
}
END_TEST

START_TEST(tiles_images_of_different_sizes)
{
    vxg_image *wide = IMAGE(VXG_U8, "2x1", 1, 2), *tall = IMAGE(VXG_U8, "1x2", 3, 4);
    vxg_filter *tiled = BUILD("tile 2,0 in1=@in1 in2=@in1 default_pixel_value=9", wide, tall);
    assert_values(updated_output(tiled), 1, 2, 3, 9, 9, 4, 3, 9, 9, 4, 9, 9);
    assert_region_agrees(tiled, ((int64_t[]){0, 1}), ((int64_t[]){3, 2}));
    assert_fails(TRY_RUN("tile 1 in1=@in1", wide, tall), VXG_ERROR_ARGUMENT, "too few cells");
    assert_fails(TRY_RUN("tile 0,1", wide), VXG_ERROR_ARGUMENT, "for the last axis");
}
END_TEST

START_TEST(projects_in_other_ways)
{
    vxg_image *in = IMAGE(VXG_I16, "4x2", -1, 7, 3, 3, -32768, 0, 5, 32767);
    assert_values(RUN("minimum_projection", in), -1, -32768);
    assert_values(RUN("sum_projection 1", in), -32769, 7, 8, 32770);
    assert_values(RUN("median_projection", in), 3, 5);
    assert_values(RUN("binary_projection foreground_value=7 background_value=-2", in), 7, -2);
    assert_values(RUN("binary_threshold_projection 1 threshold_value=4.5", in), 0, 1, 1, 1);
    assert_values(RUN("minimum_projection", IMAGE(VXG_F32, "3", NAN, 2, NAN)), 2);
    assert_values(RUN("median_projection", IMAGE(VXG_F32, "5", NAN, -2, NAN, -1, -3)), -1);
    vxg_image *far = IMAGE(VXG_F64, "3x1", 1e12 + 1, 1e12 + 3, 1e12 + 5);
    assert_values(RUN("standard_deviation_projection", far), 2);
    assert_values(RUN("standard_deviation_projection 1", far), 0, 0, 0);
}
END_TEST

START_TEST(takes_the_median_of_lines_of_any_length)
{
    /* A shuffle of the numbers below a length has half of that as its median. */
    static const int lengths[] = {5, 300, 1100, 33000};
    for (int i = 0; i < COUNT(lengths); i++) {
        int length = lengths[i], half = length / 2;
        vxg_image *rows =
            RUN_ON("cpu", formatted("constant size=%d,2 output_pixel_type=f64 ! expression "
                                    "'index[0] * 7 %% size[0] - index[1] * 999'",
                                    length));
        assert_values(RUN("median_projection 1", RUN_ON("cpu", "permute_axes 1,0", rows)), half,
                      half - 999);
        if (length == 300)
            assert_values(RUN("median_projection", RUN_ON("cpu", "cast i16", rows)), half,
                          half - 999);
    }
}
END_TEST

START_TEST(takes_the_medians_of_neighbouring_lines_together)
{
    vxg_image *in = random_image(shape_info(VXG_I8, "12x70x2"), 1);
    assert_same(RUN("median_projection 1", in),
                RUN_ON("cpu", "cast f32 ! median_projection 1 ! cast i8", in));
}
END_TEST

START_TEST(loads_several_samples_at_once)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "160x70x2"), 1);
    for (int axis = 0; axis < 2; axis++) {
        const char *text = formatted("standard_deviation_projection %d", axis);
        assert_close(RUN(text, in), RUN_ON("cpu", text, RUN_ON("cpu", "cast f64", in)), 1e-12);
    }
}
END_TEST

TESTS(rearranging)
{
    ADD(slices_forward_and_back);
    ADD(pads_or_crops_to_a_size);
    ADD(shifts_in_a_circle);
    ADD(tiles_images_of_different_sizes);
    ADD(projects_in_other_ways);
    ADD_FOR_DEVICES(takes_the_median_of_lines_of_any_length);
    ADD_FOR_DEVICES(takes_the_medians_of_neighbouring_lines_together);
    ADD_FOR_DEVICES(loads_several_samples_at_once);
}
