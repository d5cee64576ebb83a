#include "support/images.h"

#include <float.h>
#include <math.h>

START_TEST(clamps_to_bounds_and_to_the_output_type)
{
    vxg_image *floats = IMAGE(VXG_F64, "5", -INFINITY, -2.5, 3.9, 1e300, NAN);
    assert_values(RUN("clamp output_pixel_type=f32 lower_bound=-1", floats), -1, -1, 3.9F, FLT_MAX,
                  NAN);
    assert_values(RUN("clamp output_pixel_type=u8 upper_bound=999", floats), 0, 0, 3, 255, 0);
    vxg_image *large =
        image_of_samples(shape_info(VXG_U64, "3"), (uint64_t[]){(1ULL << 63) + 1, 9, UINT64_MAX});
    assert_samples(RUN("clamp output_pixel_type=i64", large), int64_t, INT64_MAX, 9, INT64_MAX);
}
END_TEST

START_TEST(rescales_in_itks_order_of_operations)
{
    assert_values(RUN("rescale_intensity", IMAGE(VXG_U8, "3", 0, 50, 100)), 0, 127, 254);
    assert_values(RUN("intensity_windowing 0 window_maximum=100", IMAGE(VXG_U8, "1", 100)), 255);
    assert_values(RUN("rescale_intensity output_minimum=9", IMAGE(VXG_U8, "2", 4, 4)), 9, 9);
}
END_TEST

START_TEST(rescales_a_narrow_range_far_from_zero)
{
    vxg_image *in = IMAGE(VXG_F32, "4", 1e7, 1e7 + 1, NAN, 1e7 + 3);
    assert_values_close(RUN("rescale_intensity output_maximum=1", in), 1e-7, 0, 1.0 / 3, NAN, 1);
}
END_TEST

START_TEST(maps_each_component_by_itself)
{
    vxg_image *in = IMAGE(VXG_I16, "3:2", 1, 300, 2, 200, 3, 100);
    assert_values(RUN("rescale_intensity output_maximum=50", in), 0, 50, 25, 25, 50, 0);
    assert_values_close(RUN("normalize", in), 1e-15, -1, 1, 0, 0, 1, -1);
}
END_TEST

START_TEST(normalizes_to_mean_0_and_variance_1)
{
    vxg_filter *last =
        BUILD("normalize ! statistics", random_image(shape_info(VXG_U16, "99x9"), 1));
    ck_assert_double_eq_tol(updated_measurement(last, "mean"), 0, 1e-14);
    ck_assert_double_eq_tol(updated_measurement(last, "variance"), 1, 1e-13);
    assert_fails(TRY_RUN("normalize", IMAGE(VXG_F64, "3", 0.1, 0.1, 0.1)), VXG_ERROR_ARGUMENT,
                 "all the same");
    assert_fails(TRY_RUN("normalize", IMAGE(VXG_F64, "1", 2)), VXG_ERROR_ARGUMENT, "all the same");
}
END_TEST

START_TEST(follows_a_new_image_and_uses_all_of_it_for_a_region)
{
    vxg_filter *last = BUILD("rescale_intensity output_maximum=8", IMAGE(VXG_U8, "3", 0, 1, 2));
    assert_values(updated_output(last), 0, 4, 8);
    assert_ok(vxg_set_image(vxg_find(pipeline_of(last), "in0"), IMAGE(VXG_U8, "3", 10, 11, 14)));
    assert_ok(vxg_update_region(last, (int64_t[]){1}, (int64_t[]){1}));
    assert_values(vxg_output(last, 0), 2);
}
END_TEST

START_TEST(maps_by_fixed_curves)
{
    vxg_image *in = IMAGE(VXG_I16, "5", -1000, -100, 0, 50, 101);
    assert_values(RUN("intensity_windowing -100 window_maximum=100 output_maximum=25", in), 0, 0,
                  12, 18, 25);
    assert_values(RUN("intensity_windowing 0 window_maximum=0 output_minimum=3", in), 3, 3, 3, 255,
                  255);
    assert_values(RUN("sigmoid alpha=-50 output_maximum=100", in), 99, 88, 50, 26, 11);
    assert_values(RUN("invert_intensity 32000.9", in), -32535, 32101, 32001, 31951, 31900);
}
END_TEST

START_TEST(thresholds_include_both_ends)
{
    vxg_image *in = IMAGE(VXG_U8, "5", 0, 3, 9, 10, 255);
    assert_values(RUN("threshold lower=3.9 upper=9.9 outside_value=77", in), 77, 77, 9, 77, 77);
    assert_values(RUN("threshold lower=256 upper=300 outside_value=1", in), 1, 1, 1, 1, 1);
    assert_values(RUN("threshold lower=-5 upper=300", in), 0, 3, 9, 10, 255);
    assert_values(RUN("binary_threshold 3 upper_threshold=9 inside_value=4", in), 0, 4, 4, 0, 0);
    assert_values(RUN("binary_threshold -9 upper_threshold=-1", in), 0, 0, 0, 0, 0);
    vxg_image *floats = IMAGE(VXG_F32, "3", 0.1, INFINITY, NAN);
    assert_values(RUN("binary_threshold 0.1 upper_threshold=inf", floats), 1, 1, 0);
    assert_values(RUN("binary_threshold inf upper_threshold=inf", floats), 0, 1, 0);
}
END_TEST

START_TEST(refuses_intervals_in_the_wrong_order)
{
    vxg_image *in = IMAGE(VXG_U8, "2", 1, 2);
    assert_fails(TRY_RUN("clamp lower_bound=5 upper_bound=4", in), VXG_ERROR_ARGUMENT,
                 "clamp: lower_bound=5 is above upper_bound=4");
    assert_fails(TRY_RUN("rescale_intensity output_minimum=256", in), VXG_ERROR_ARGUMENT,
                 "rescale_intensity: output_minimum=256 is above");
    assert_fails(TRY_RUN("intensity_windowing window_maximum=-1", in), VXG_ERROR_ARGUMENT,
                 "window_maximum=-1");
    assert_fails(TRY_RUN("sigmoid alpha=nan", in), VXG_ERROR_ARGUMENT, "alpha=nan");
}
END_TEST

TESTS(intensity)
{
    ADD_FOR_DEVICES(clamps_to_bounds_and_to_the_output_type);
    ADD_FOR_DEVICES(rescales_in_itks_order_of_operations);
    ADD_FOR_DEVICES(rescales_a_narrow_range_far_from_zero);
    ADD_ON("cpu cuda", maps_each_component_by_itself, 1);
    ADD_ON("cpu cuda", normalizes_to_mean_0_and_variance_1, 1);
    ADD_FOR_DEVICES(follows_a_new_image_and_uses_all_of_it_for_a_region);
    ADD_FOR_DEVICES(maps_by_fixed_curves);
    ADD_FOR_DEVICES(thresholds_include_both_ends);
    ADD(refuses_intervals_in_the_wrong_order);
}
