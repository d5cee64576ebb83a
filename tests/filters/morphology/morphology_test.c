#include "filters/rank/windows.h"

#include <float.h>
#include <math.h>

static int64_t count_of(vxg_image *image, double value)
{
    int64_t count = 0;
    for (int64_t sample = 0; sample < vxg_info_samples(vxg_image_info(image)); sample++)
        count += sample_at(image, sample) == value;
    return count;
}

START_TEST(elements_have_the_sizes_of_itks)
{
    static const struct {
        const char *words;
        int voxels;
    } elements[] = {{"1", 19},
                    {"2", 81},
                    {"3", 179},
                    {"3,3,0", 37},
                    {"3 kernel_type=box", 343},
                    {"3,1,2 kernel_type=cross", 13},
                    {"3 kernel_type=annulus", 179 - 81}};
    uint8_t dot[7 * 7 * 7] = {[7 * 7 * 7 / 2] = 1};
    vxg_image *in = image_of_samples(shape_info(VXG_U8, "7x7x7"), dot);
    for (int i = 0; i < COUNT(elements); i++)
        ck_assert_int_eq(count_of(RUN(formatted("binary_dilate %s", elements[i].words), in), 1),
                         elements[i].voxels);
}
END_TEST

static const window_case CASES[] = {
    /* Networks. */
    {VXG_U8, "70x19x18", {3, 3, 3}, "ball"},
    {VXG_F32, "35x9x10", {2, 1, 1}, "box"},
    {VXG_I16, "131x37", {4, 6}, "annulus"},
    {VXG_I64, "5x4x3x3", {1, 0, 2, 1}, "cross"},
    {VXG_I8, "2100", {5}, "ball"},
    {VXG_U32, "1x3x1", {2, 2, 2}, "ball"},
    /* Passes. */
    {VXG_U8, "131x9x8", {7, 4, 5}, "ball"},
    {VXG_U8, "50x41", {20, 39}, "box"},
    {VXG_U8, "2100", {400}, "box"},
    {VXG_F32, "21x8x9", {9, 7, 1}, "cross"},
    {VXG_F32, "30x31", {14, 17}, "annulus"},
    {VXG_I64, "5x4x6x5", {2, 3, 2, 3}, "ball"},
    /* Elements that reach beyond the image, surround it, and miss it. */
    {VXG_U8, "14x15", {16, 18}, "ball"},
    {VXG_U8, "14x15", {90, 90}, "ball"},
    {VXG_U8, "14x15", {90, 90}, "annulus"},
};

START_TEST(equals_the_extreme_under_the_element)
{
    const window_case *one = &CASES[_i];
    const char *words = formatted("%s kernel_type=%s", case_radius(one), one->kernel_type);
    vxg_image *in = case_input(one);
    assert_same(RUN(formatted("grayscale_dilate %s", words), in), plain_morphology(one, in, false));
    assert_same(RUN(formatted("grayscale_erode %s", words), in), plain_morphology(one, in, true));
}
END_TEST

START_TEST(ranks_nan_highest_and_has_finite_values_outside)
{
    vxg_image *in = IMAGE(VXG_F32, "7", -INFINITY, -INFINITY, 1, -NAN, 2, INFINITY, INFINITY);
    assert_values(RUN("grayscale_dilate", in), -FLT_MAX, 1, NAN, NAN, NAN, INFINITY, INFINITY);
    assert_values(RUN("grayscale_erode", in), -INFINITY, -INFINITY, -INFINITY, 1, 2, 2, FLT_MAX);
}
END_TEST

START_TEST(opens_and_closes_with_and_without_a_safe_border)
{
    vxg_image *in = IMAGE(VXG_I16, "9", 1, 5, 5, 5, -2, 5, 9, 5, 3);
    assert_values(RUN("grayscale_morphological_closing", in), 1, 5, 5, 5, 5, 5, 9, 5, 3);
    assert_values(RUN("grayscale_morphological_closing safe_border=0", in), 5, 5, 5, 5, 5, 5, 9, 5,
                  5);
    in = IMAGE(VXG_I16, "9", 8, 5, 5, 5, -2, 5, 9, 5, 7);
    assert_values(RUN("grayscale_morphological_opening", in), 8, 5, 5, 5, -2, 5, 5, 5, 7);
    assert_values(RUN("grayscale_morphological_opening safe_border=0", in), 5, 5, 5, 5, -2, 5, 5, 5,
                  5);
}
END_TEST

/* The margin would not fit in memory. Padding by hand shows what it should give. */
START_TEST(closes_with_a_box_or_cross_far_longer_than_the_image)
{
    const char *closing =
        formatted("grayscale_morphological_closing kernel_type=%s", _i ? "cross" : "box");
    const char *pad = "constant_pad pad_lower_bound=9 pad_upper_bound=9";
    const char *crop = "crop lower_boundary_crop_size=9 upper_boundary_crop_size=9";
    vxg_image *in = random_image(shape_info(VXG_U8, "5x4x3"), 3);
    assert_close(RUN(formatted("%s 9000000", closing), in),
                 RUN(formatted("%s ! %s 9 safe_border=0 ! %s", pad, closing, crop), in), 0);
}
END_TEST

START_TEST(closing_twice_changes_nothing_more)
{
    const char *closing = formatted("grayscale_morphological_closing %d", _i ? 5 : 1);
    vxg_image *in = random_image(shape_info(VXG_U8, "17x12x11"), 2), *once = RUN(closing, in);
    assert_same(RUN(closing, once), once);
    assert_same(RUN_ON("cpu", "maximum in1=@in1", once, in), once);
    const int64_t index[] = {0, 1, 2}, size[] = {9, 11, 9};
    assert_region_agrees(BUILD(closing, in), index, size);
}
END_TEST

START_TEST(binary_filters_change_only_the_object)
{
    vxg_image *in = IMAGE(VXG_I16, "10", 4, 4, 0, 4, 4, 4, 7, 7, -1, 0);
    assert_values(RUN("binary_dilate foreground_value=4", in), 4, 4, 4, 4, 4, 4, 4, 7, -1, 0);
    assert_values(RUN("binary_dilate foreground_value=7 boundary_to_foreground=1", in), 7, 4, 0, 4,
                  4, 7, 7, 7, 7, 7);
    assert_values(RUN("binary_erode foreground_value=4 background_value=-9", in), 4, -9, 0, -9, 4,
                  -9, 7, 7, -1, 0);
    assert_values(RUN("binary_erode foreground_value=4 boundary_to_foreground=0", in), 0, 0, 0, 0,
                  4, 0, 7, 7, -1, 0);
    assert_values(RUN("binary_morphological_opening foreground_value=7 background_value=2", in), 4,
                  4, 0, 4, 4, 4, 2, 2, -1, 0);
    assert_values(RUN("binary_morphological_closing foreground_value=4", in), 4, 4, 4, 4, 4, 4, 7,
                  7, -1, 0);
    assert_values(RUN("binary_morphological_closing foreground_value=-1 safe_border=0", in), 4, 4,
                  0, 4, 4, 4, 7, 7, -1, -1);
}
END_TEST

START_TEST(binary_filters_tell_64_bit_labels_apart)
{
    const uint64_t labels[] = {UINT64_MAX - 1, 0, 0, UINT64_MAX};
    vxg_image *in = image_of_samples(shape_info(VXG_U64, "4"), labels);
    assert_samples(RUN("binary_dilate foreground_value=18446744073709551614", in), uint64_t,
                   UINT64_MAX - 1, UINT64_MAX - 1, 0, UINT64_MAX);
}
END_TEST

START_TEST(a_binary_dilation_is_one_launch)
{
    vxg_filter *dilate = BUILD("binary_dilate", IMAGE(VXG_I16, "4", 0, 0, 0, 1));
    assert_values(updated_output(dilate), 0, 0, 1, 1);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(dilate), VXG_LAUNCHES), 1);
}
END_TEST

START_TEST(refuses_what_makes_no_sense)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "3x3x3"), 1);
    assert_fails(TRY_RUN("grayscale_erode -1", in), VXG_ERROR_ARGUMENT, "kernel_radius=-1");
    assert_fails(TRY_RUN("grayscale_dilate 0 kernel_type=annulus", in), VXG_ERROR_ARGUMENT,
                 "kernel_radius=0");
    assert_fails(TRY_RUN("grayscale_morphological_opening 9000000", in), VXG_ERROR_ARGUMENT,
                 "kernel_radius=9000000");
    assert_fails(TRY_RUN("binary_dilate foreground_value=256", in), VXG_ERROR_ARGUMENT,
                 "foreground_value=256");
    assert_fails(TRY_RUN("binary_erode background_value=-1", in), VXG_ERROR_ARGUMENT,
                 "background_value=-1");
    assert_fails(TRY_RUN("cast f32 ! binary_erode", in), VXG_ERROR_MISMATCH, "f32");
}
END_TEST

START_TEST(a_volume_of_one_slice_is_treated_as_a_picture)
{
    static const char *const texts[] = {
        "binary_morphological_closing kernel_radius=2", "grayscale_morphological_opening",
        "binary_erode boundary_to_foreground=0", "binary_dilate boundary_to_foreground=1"};
    vxg_image *picture = RUN("expression 'a > 0.2' output_pixel_type=u8",
                             random_image_between(shape_info(VXG_F32, "19x17"), 1, 0, 1));
    vxg_image *inverse = RUN("not", picture);
    for (int i = 0; i < 2 * COUNT(texts); i++) {
        vxg_image *in = i % 2 ? inverse : picture;
        assert_same(RUN(formatted("join_series ! %s", texts[i / 2]), in),
                    RUN(formatted("%s ! join_series", texts[i / 2]), in));
    }
}
END_TEST

TESTS(morphology)
{
    ADD(elements_have_the_sizes_of_itks);
    ADD_ON("cpu sim cuda", equals_the_extreme_under_the_element, COUNT(CASES));
    ADD_FOR_DEVICES(ranks_nan_highest_and_has_finite_values_outside);
    ADD_FOR_DEVICES(opens_and_closes_with_and_without_a_safe_border);
    ADD_LOOP(closes_with_a_box_or_cross_far_longer_than_the_image, 2);
    ADD_ON("cpu sim cuda", closing_twice_changes_nothing_more, 2);
    ADD_FOR_DEVICES(binary_filters_change_only_the_object);
    ADD(binary_filters_tell_64_bit_labels_apart);
    ADD_ON("sim cuda", a_binary_dilation_is_one_launch, 1);
    ADD(refuses_what_makes_no_sense);
    ADD(a_volume_of_one_slice_is_treated_as_a_picture);
}
