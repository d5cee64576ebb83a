/* Parameters keep their values, whatever the pixel type, or are refused. */
#include "support/images.h"

START_TEST(fractions_act_on_integers)
{
    vxg_image *in = IMAGE(VXG_I16, "4", 100, -7, 3, 30000);
    assert_values(RUN("multiply constant=0.5", in), 50, -4, 2, 15000);
    assert_values(RUN("multiply constant=0.29", in), 29, -2, 1, 8700);
    assert_values(RUN("multiply constant=1.5", in), 150, -10, 4, 32767);
    assert_values(RUN("divide constant=0.1", in), 1000, -70, 30, 32767);
    assert_values(RUN("divide constant=2.5", in), 40, -3, 1, 12000);
    assert_values(RUN("divide constant=40000", in), 0, 0, 0, 0);
    assert_values(RUN("add constant=7.6", in), 108, 1, 11, 30008);
    assert_values(RUN("subtract constant=0.1", in), 100, -7, 3, 30000);
    assert_values(RUN("squared_difference constant=0.5", in), 9900, 56, 6, 32767);
}
END_TEST

START_TEST(half_of_100_is_50_in_every_type)
{
    vxg_image *in = IMAGE(VXG_U8 + _i, "1", 100);
    assert_values(RUN("multiply constant=0.5", in), 50);
    assert_values(RUN("divide constant=12.5", in), 8);
    assert_values(RUN("squared_difference constant=102", in), 4);
}
END_TEST

START_TEST(constants_beyond_the_type_keep_their_values)
{
    vxg_image *bytes = IMAGE(VXG_U8, "2", 100, 250);
    assert_values(RUN("squared_difference constant=260", bytes), 255, 100);
    assert_values(RUN("invert_intensity 300", bytes), 200, 50);
    assert_values(RUN("invert_intensity", IMAGE(VXG_I8, "2", -128, 127)), 127, -128);
    assert_values(RUN("intensity_windowing -100 window_maximum=400 output_maximum=250", bytes), 100,
                  175);
    vxg_image *tiny = IMAGE(VXG_F32, "2", 0x1p-100, 0), *huge = IMAGE(VXG_F32, "2", 0x1p100, 0);
    assert_values(RUN(formatted("multiply constant=%.17g", 0x1p200), tiny), 0x1p100, 0);
    assert_values(RUN(formatted("divide constant=%.17g", 0x1p200), huge), 0x1p-100, 0);
    assert_values(RUN(formatted("shift_scale scale=%.17g", 0x1p-200), huge), 0x1p-100, 0);
}
END_TEST

/* On a device, the first value is whole, and arrives after the expression was chosen. */
START_TEST(a_measured_constant_may_gain_a_fraction)
{
    vxg_filter *last = BUILD("statistics name=s , @in1 ! multiply constant=@s.mean",
                             IMAGE(VXG_F32, "1", 2), IMAGE(VXG_I16, "1", 100));
    assert_values(updated_output(last), 200);
    assert_ok(vxg_set_image(vxg_find(pipeline_of(last), "in0"), IMAGE(VXG_F32, "1", 0.5)));
    assert_values(updated_output(last), 50);
}
END_TEST

START_TEST(integers_of_64_bits_never_pass_through_f64)
{
    const int64_t large = INT64_C(1) << 60, root = 3037000499;
    vxg_info info = shape_info(VXG_I64, "3");
    vxg_image *in = image_of_samples(info, (int64_t[]){large + 1, large + 4, INT64_MIN});
    vxg_image *other = image_of_samples(info, (int64_t[]){large + 3, large + 4, INT64_MAX});
    assert_values(
        RUN("mask in1=@in1 masking_value=1152921504606846977", IMAGE(VXG_U8, "3", 1, 1, 1), in), 0,
        1, 1);
    assert_samples(RUN("squared_difference in1=@in1", in, other), int64_t, 4, 0, INT64_MAX);
    assert_samples(RUN("squared_difference constant=1152921504606846977", in), int64_t, 0, 9,
                   INT64_MAX);
    assert_samples(RUN("square", image_of_samples(info, (int64_t[]){-root, root + 1, INT64_MIN})),
                   int64_t, root * root, INT64_MAX, INT64_MAX);
    assert_samples(RUN("clamp upper_bound=1152921504606846979 output_pixel_type=u64", in), uint64_t,
                   large + 1, large + 3, 0);
}
END_TEST

START_TEST(a_mask_of_f32_has_the_value_that_it_was_given)
{
    assert_values(RUN("mask in1=@in1 masking_value=0.1", IMAGE(VXG_U8, "2", 1, 1),
                      IMAGE(VXG_F32, "2", 0.1, 0.2)),
                  0, 1);
}
END_TEST

START_TEST(a_value_that_no_voxel_can_have_is_refused)
{
    static const char *const refused[] = {"constant_pad 1 constant=-1000",
                                          "paste constant=256",
                                          "threshold outside_value=nan",
                                          "mask in1=@in0 outside_value=-1",
                                          "cast ! constant_pad 1 constant=1e39",
                                          "rescale_intensity output_maximum=1000",
                                          "intensity_windowing output_minimum=-1",
                                          "sigmoid output_maximum=256",
                                          "signed_maurer_distance_map background_value=-1",
                                          "abs , constant 300 output_pixel_type=u8"};
    vxg_image *in = IMAGE(VXG_U8, "2", 0, 1);
    for (int i = 0; i < COUNT(refused); i++)
        assert_fails(TRY_RUN(refused[i], in), VXG_ERROR_ARGUMENT, "is outside the range of");
    assert_fails(TRY_RUN("binary_dilate foreground_value=1.5", in), VXG_ERROR_ARGUMENT,
                 "foreground_value=1.5 is no value of u8");
    assert_values(RUN("rescale_intensity", IMAGE(VXG_I8, "2", 0, 1)), 0, 127);
}
END_TEST

TESTS(constants)
{
    ADD_FOR_DEVICES(fractions_act_on_integers);
    ADD_LOOP(half_of_100_is_50_in_every_type, 10);
    ADD(constants_beyond_the_type_keep_their_values);
    ADD_FOR_DEVICES(a_measured_constant_may_gain_a_fraction);
    ADD_FOR_DEVICES(integers_of_64_bits_never_pass_through_f64);
    ADD(a_mask_of_f32_has_the_value_that_it_was_given);
    ADD(a_value_that_no_voxel_can_have_is_refused);
}
