#include "support/images.h"

#include <math.h>

START_TEST(box_mean_leaves_out_what_lies_beyond_the_border)
{
    assert_values(RUN("box_mean", IMAGE(VXG_F32, "3x2", 0, 2, 10, 4, 6, 2)), 3, 4, 5, 3, 4, 5);
    assert_values(RUN("box_mean radius=99,0", IMAGE(VXG_U8, "3x2", 1, 2, 2, 4, 6, 2)), 2, 2, 2, 4,
                  4, 4);
}
END_TEST

START_TEST(box_sigma_and_noise_differ_at_the_border)
{
    vxg_image *line = IMAGE(VXG_F64, "3", 0, 3, 6);
    assert_values_close(RUN("box_sigma", line), 1e-12, sqrt(4.5), 3, sqrt(4.5));
    assert_values_close(RUN("noise", line), 1e-12, sqrt(3), 3, sqrt(3));
    assert_values(RUN("box_sigma radius=0", line), 0, 0, 0);
}
END_TEST

START_TEST(a_large_mean_does_not_spoil_the_deviation)
{
    assert_values_close(RUN("box_sigma", IMAGE(VXG_F32, "3x1", 1e7, 1e7 + 3, 1e7 + 6)), 1e-6,
                        sqrt(4.5), 3, sqrt(4.5));
}
END_TEST

START_TEST(binomial_blur_spreads_an_impulse_in_any_dimension)
{
    assert_values(RUN("binomial_blur repetitions=2", IMAGE(VXG_U8, "7", 0, 0, 0, 16, 0, 0, 0)), 0,
                  1, 4, 6, 4, 1, 0);
    assert_values(RUN("binomial_blur", IMAGE(VXG_F32, "1x1x1x3", 8, 0, 16)), 4, 6, 12);
    assert_values(RUN("binomial_blur repetitions=0", IMAGE(VXG_U8, "2", 1, 9)), 1, 9);
}
END_TEST

START_TEST(gaussian_derivatives_of_a_parabola)
{
    vxg_image *parabola = IMAGE(VXG_F32, "5", 0, 1, 4, 9, 16);
    assert_values(RUN("discrete_gaussian_derivative order=2", parabola), 1, 2, 2, 2, -7);
    assert_values(RUN("discrete_gaussian_derivative", parabola), -0.5, -2, -4, -6, -3.5);
    assert_values(RUN("discrete_gaussian_derivative variance=3", IMAGE(VXG_F32, "1", 4)), 0);
    vxg_image *bowl = RUN("expression formula='sum(square(index - 20))'",
                          random_image(shape_info(VXG_F32, "41x41"), 1));
    ck_assert_double_eq_tol(sample_at(RUN("laplacian_recursive_gaussian", bowl), 20 * 41 + 20), 4,
                            1e-3);
}
END_TEST

START_TEST(running_sums_keep_a_nan_in_its_windows)
{
    enum { LENGTH = 400, RADIUS = 60, HOLE = 130 };
    double ramp[2 * LENGTH], wanted[2 * LENGTH];
    for (int i = 0; i < 2 * LENGTH; i++) {
        int x = i % LENGTH;
        ramp[i] = x == HOLE ? NAN : (double)x;
        wanted[i] = fabs((double)x - HOLE) <= RADIUS
                        ? NAN
                        : (fmax(x - RADIUS, 0) + fmin(x + RADIUS, LENGTH - 1)) / 2;
    }
    vxg_info info = shape_info(VXG_F64, "400x2");
    assert_close(RUN("box_mean radius=60", image_of_samples(info, ramp)),
                 image_of_samples(info, wanted), 1e-12);
}
END_TEST

TESTS(box_statistics)
{
    ADD_FOR_DEVICES(running_sums_keep_a_nan_in_its_windows);
    ADD_FOR_DEVICES(box_mean_leaves_out_what_lies_beyond_the_border);
    ADD(box_sigma_and_noise_differ_at_the_border);
    ADD(a_large_mean_does_not_spoil_the_deviation);
    ADD(binomial_blur_spreads_an_impulse_in_any_dimension);
    ADD(gaussian_derivatives_of_a_parabola);
}
