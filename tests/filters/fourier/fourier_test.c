#include "filters/smoothing/direct.h"

#include <math.h>

static const char *const borders[] = {"zero_pad", "zero_flux_neumann_pad", "periodic_pad"};

/* Several chunks in a row; kernels of even size, larger than the image or of fewer axes. */
START_TEST(convolves_as_defined)
{
    static const char *const shapes[][2] = {{"21x9x6", "3x4x5"}, {"1100x3", "40x2"},
                                            {"5x4x3", "12x9x7"}, {"1x7x5", "1x3"},
                                            {"9", "4"},          {"1", "1"}};
    for (int i = 0; i < COUNT(shapes); i++) {
        vxg_image *in = random_image_between(shape_info(VXG_F32, shapes[i][0]), 1, -9, 9);
        vxg_image *kernel = random_image_between(shape_info(VXG_F32, shapes[i][1]), 2, -1, 1);
        const char *text = formatted("in1=@in1 boundary_condition=%s", borders[_i]);
        assert_close(RUN(formatted("fft_convolution %s", text), in, kernel),
                     direct_convolution(in, kernel, _i), 1e-3);
    }
}
END_TEST

START_TEST(convolves_pieces_at_each_border)
{
    vxg_image *in = random_image_between(shape_info(VXG_F32, "14x9x8"), 1, -9, 9);
    vxg_image *kernel = random_image_between(shape_info(VXG_F32, "4x3x2"), 2, -1, 1);
    vxg_image *whole = direct_convolution(in, kernel, _i);
    static const int64_t corners[][3] = {{0, 7, 0}, {4, 3, 2}, {11, 0, 6}}, size[3] = {3, 2, 2};
    for (int i = 0; i < COUNT(corners); i++) {
        vxg_filter *filter = BUILD(
            formatted("fft_convolution in1=@in1 boundary_condition=%s", borders[_i]), in, kernel);
        assert_ok(vxg_update_region(filter, corners[i], size));
        assert_close(vxg_output(filter, 0), region_of(whole, corners[i], size), 1e-4);
    }
}
END_TEST

START_TEST(keeps_only_valid_voxels_on_request)
{
    vxg_image *in = IMAGE(VXG_F32, "5", 1, 2, 3, 4, 5), *kernel = IMAGE(VXG_F32, "4", 1, 2, 0, 1);
    vxg_image *valid = RUN("fft_convolution in1=@in1 output_region_mode=valid", in, kernel);
    assert_values_close(valid, 1e-5, 11, 15);
    ck_assert_double_eq(vxg_image_info(valid)->origin[0], 1);
    const char *text = "richardson_lucy_deconvolution in1=@in1 output_region_mode=";
    assert_same(
        RUN(formatted("%svalid", text), in, kernel),
        region_of(RUN(formatted("%ssame", text), in, kernel), (int64_t[]){1}, (int64_t[]){2}));
}
END_TEST

START_TEST(round_off_costs_no_integer_a_level)
{
    vxg_image *in = random_image_between(shape_info(VXG_I16, "37x11"), 1, -9000, 9000);
    /* An odd sum leaves no result halfway between two levels. */
    vxg_image *kernel = IMAGE(VXG_I16, "3x2", 1, 3, 0, 2, 2, 1);
    for (int normalizes = 0; normalizes < 2; normalizes++)
        assert_same(
            RUN(formatted("fft_convolution in1=@in1 normalize=%d", normalizes), in, kernel),
            RUN_ON("cpu", formatted("convolution in1=@in1 normalize=%d", normalizes), in, kernel));
}
END_TEST

START_TEST(a_sum_of_zero_is_refused_and_a_nan_spoils_everything)
{
    const char *name = _i ? "richardson_lucy_deconvolution" : "fft_convolution";
    vxg_image *difference = IMAGE(VXG_F32, "2", 1, -1);
    assert_fails(TRY_RUN(formatted("%s in1=@in1 normalize=1", name), IMAGE(VXG_F32, "3", 1, 2, 4),
                         difference),
                 VXG_ERROR_ARGUMENT, "sum of the kernel");
    assert_values(
        RUN(formatted("%s in1=@in1", name), IMAGE(VXG_F32, "4", NAN, 2, 4, 1), difference), NAN,
        NAN, NAN, NAN);
}
END_TEST

/* Zeros around the image stay zeros, so direct convolutions give the same estimate. */
START_TEST(deconvolves_as_defined)
{
    vxg_image *in = random_image_between(shape_info(VXG_F32, "13x7x6"), 1, 1, 9), *estimate = in;
    vxg_image *kernel = random_image_between(shape_info(VXG_F32, "5x3x3"), 2, 0, 1);
    vxg_image *flipped = RUN_ON("cpu", "flip flip_axes=1", kernel);
    for (int done = 0; done < 3; done++) {
        vxg_image *ratio = RUN_ON("cpu", "expression 'b / a' in1=@in1",
                                  direct_convolution(estimate, kernel, ZEROS), in);
        estimate = RUN_ON("cpu", "expression 'a * b' in1=@in1",
                          direct_convolution(ratio, flipped, ZEROS), estimate);
    }
    assert_close(
        RUN("richardson_lucy_deconvolution 3 in1=@in1 boundary_condition=zero_pad", in, kernel),
        estimate, 1e-4);
}
END_TEST

START_TEST(deconvolution_restores_a_point_in_any_unit)
{
    vxg_image *blurred = IMAGE(VXG_F32, "7", 0, 0, 10, 20, 50, 0, 0);
    assert_values_close(RUN("richardson_lucy_deconvolution 60 in1=@in1 normalize=1", blurred,
                            IMAGE(VXG_F32, "3", 1, 2, 5)),
                        0.01, 0, 0, 0, 80, 0, 0, 0);
    assert_values_close(RUN("richardson_lucy_deconvolution 60 in1=@in1 normalize=1",
                            RUN_ON("cpu", "multiply constant=1e-9", blurred),
                            IMAGE(VXG_F32, "3", 1, 2, 5)),
                        1e-11, 0, 0, 0, 80e-9, 0, 0, 0);
}
END_TEST

START_TEST(deconvolution_leaves_alone_what_it_cannot_improve)
{
    vxg_image *kernel = IMAGE(VXG_F32, "3", 1, 2, 5), *ramp = IMAGE(VXG_F32, "3", 1, 2, 3);
    const char *text = "richardson_lucy_deconvolution 4 in1=@in1 normalize=1";
    assert_values_close(RUN(text, IMAGE(VXG_F32, "3", 7, 7, 7), kernel), 1e-4, 7, 7, 7);
    assert_values(RUN(text, IMAGE(VXG_F32, "3", 0, 0, 0), kernel), 0, 0, 0);
    assert_same(RUN("richardson_lucy_deconvolution 0 in1=@in1", ramp, kernel), ramp);
}
END_TEST

START_TEST(deconvolution_stops_at_a_tolerance)
{
    vxg_image *in = IMAGE(VXG_F32, "7", 0, 0, 10, 20, 50, 0, 0),
              *kernel = IMAGE(VXG_F32, "3", 1, 2, 5), *before = in;
    const char *text = "richardson_lucy_deconvolution in1=@in1 normalize=1 number_of_iterations=";
    int count = 0;
    for (double change = 1; change >= 0.01;) {
        vxg_image *after = RUN(formatted("%s%d", text, ++count), in, kernel);
        change = updated_measurement(BUILD("compare in1=@in1", after, before), "rmse") /
                 sqrt(updated_measurement(BUILD("square ! statistics", after), "mean"));
        before = after;
    }
    ck_assert_int_gt(count, 3);
    assert_same(RUN(formatted("%s999 tolerance=0.01", text), in, kernel), before);
}
END_TEST

TESTS(fourier)
{
    ADD_ON("cpu sim cuda", convolves_as_defined, COUNT(borders));
    ADD_ON("cpu sim cuda", convolves_pieces_at_each_border, COUNT(borders));
    ADD_FOR_DEVICES(keeps_only_valid_voxels_on_request);
    ADD_ON("cpu cuda", round_off_costs_no_integer_a_level, 1);
    ADD_ON("cpu sim cuda", a_sum_of_zero_is_refused_and_a_nan_spoils_everything, 2);
    ADD_FOR_DEVICES(deconvolves_as_defined);
    ADD_FOR_DEVICES(deconvolution_stops_at_a_tolerance);
    ADD_FOR_DEVICES(deconvolution_restores_a_point_in_any_unit);
    ADD_FOR_DEVICES(deconvolution_leaves_alone_what_it_cannot_improve);
}
