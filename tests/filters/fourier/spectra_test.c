#include "support/images.h"

#include <math.h>

#define HALF "real_to_half_hermitian_forward_fft"
#define HALF_BACK "half_hermitian_to_real_inverse_fft"

START_TEST(takes_complex_numbers_apart)
{
    vxg_image *z = RUN("real_and_imaginary_to_complex in1=@in1", IMAGE(VXG_F32, "2", 3, -1),
                       IMAGE(VXG_F32, "2", -4, 0));
    ck_assert_int_eq(vxg_image_info(z)->kind, VXG_KIND_COMPLEX);
    assert_values(RUN("complex_to_real", z), 3, -1);
    assert_values(RUN("complex_to_imaginary", z), -4, 0);
    assert_values(RUN("complex_to_modulus", z), 5, 1);
    assert_values_close(RUN("complex_to_phase", z), 1e-6, -atan(4 / 3.0), acos(-1));
    assert_close(RUN("magnitude_and_phase_to_complex in1=@in1", RUN("complex_to_modulus", z),
                     RUN("complex_to_phase", z)),
                 z, 1e-6);
    assert_fails(TRY_RUN("complex_to_real", IMAGE(VXG_F32, "1", 1)), VXG_ERROR_MISMATCH,
                 "must be complex");
}
END_TEST

START_TEST(transforms_a_row)
{
    vxg_image *in = IMAGE(VXG_U8, "4", 1, 2, 3, 4);
    assert_values_close(RUN("forward_fft", in), 1e-6, 10, 0, -2, 2, -2, 0, -2, -2);
    assert_values_close(RUN(HALF, in), 1e-6, 10, 0, -2, 2, -2, 0);
    assert_values_close(RUN("forward_fft ! forward_fft", in), 1e-5, 4, 0, 16, 0, 12, 0, 8, 0);
}
END_TEST

START_TEST(comes_back_from_any_size)
{
    static const char *const shapes[] = {"7x11x3", "6x1x13", "1x4x1"};
    for (int i = 0; i < COUNT(shapes); i++) {
        vxg_image *in = random_image(shape_info(VXG_F32, shapes[i]), 1);
        assert_close(RUN("forward_fft ! inverse_fft", in), in, 2e-3);
        assert_close(RUN(formatted(HALF " ! " HALF_BACK " %d", i != 1), in), in, 2e-3);
    }
}
END_TEST

START_TEST(keeps_the_real_part_of_a_spectrum_without_symmetry)
{
    vxg_image *spectrum = random_image(shape_info(VXG_F32, "2x5x3:2"), 1);
    assert_close(RUN(HALF_BACK, spectrum), RUN("inverse_fft", spectrum), 1e-3);
}
END_TEST

START_TEST(pads_and_shifts)
{
    vxg_image *in = IMAGE(VXG_U8, "5", 1, 2, 3, 4, 5);
    assert_values(RUN("fft_shift", in), 4, 5, 1, 2, 3);
    assert_values(RUN("fft_shift inverse=1", in), 3, 4, 5, 1, 2);
    assert_same(RUN("fft_pad", in), in);
    vxg_image *padded = RUN("fft_pad size_greatest_prime_factor=2", in);
    assert_values(padded, 1, 1, 2, 3, 4, 5, 5, 5);
    ck_assert_double_eq(vxg_image_info(padded)->origin[0], -1);
    assert_values(RUN("fft_pad zero_pad size_greatest_prime_factor=1", in), 1, 2, 3, 4, 5, 0);
}
END_TEST

/* The blur stays inside the image, and the kernel's spectrum is nowhere 0. */
START_TEST(undoes_a_blur)
{
    static const char *const methods[] = {
        "inverse_deconvolution", "tikhonov_deconvolution regularization_constant=1e-7",
        "wiener_deconvolution noise_variance=1e-7",
        "landweber_deconvolution alpha=1 number_of_iterations=4000000000",
        "projected_landweber_deconvolution alpha=1.5 number_of_iterations=60"};
    vxg_image *sharp = IMAGE(VXG_F32, "7", 0, 0, 9, 0, 5, 0, 0),
              *kernel = IMAGE(VXG_F32, "3", 1, 7, 2);
    vxg_image *blurred = RUN("convolution in1=@in1 normalize=1", sharp, kernel);
    assert_close(RUN(formatted("%s in1=@in1 normalize=1 boundary_condition=zero_pad", methods[_i]),
                     blurred, kernel),
                 sharp, 1e-4);
}
END_TEST

/* A kernel of one tap has one gain at all frequencies, and a single voxel one power. */
START_TEST(damps_as_defined)
{
    vxg_image *in = IMAGE(VXG_F64, "3", 0, -6, 0), *two = IMAGE(VXG_F64, "1", 2);
    assert_values_close(RUN("inverse_deconvolution 2.1 in1=@in1", in, two), 1e-12, 0, 0, 0);
    assert_values_close(RUN("tikhonov_deconvolution 2 in1=@in1", in, two), 1e-12, 0, -2, 0);
    assert_values_close(RUN("wiener_deconvolution 18 in1=@in1", in, two), 1e-12, 0, -2.4, 0);
    assert_values_close(RUN("landweber_deconvolution in1=@in1 number_of_iterations=2", in, two),
                        1e-12, 0, -4.08, 0);
    assert_values_close(RUN("projected_landweber_deconvolution in1=@in1", in, two), 1e-12, 0, 0, 0);
    vxg_image *six = IMAGE(VXG_F64, "1", 6);
    assert_values_close(RUN("landweber_deconvolution in1=@in1", in, six), 1e-12, 0, -1, 0);
    assert_fails(TRY_RUN("landweber_deconvolution alpha=0.1 in1=@in1", in, six), VXG_ERROR_ARGUMENT,
                 "alpha is unstable");
}
END_TEST

START_TEST(correlates_at_every_shift)
{
    vxg_image *fixed = IMAGE(VXG_F64, "5", 1e9 + 1, 1e9 + 3, 1e9 + 2, 1e9 + 2, 1e9 + 2),
              *moving = IMAGE(VXG_U8, "3", 10, 30, 20);
    const char *text = "fft_normalized_correlation in1=@in1";
    vxg_image *all = RUN(text, fixed, moving);
    assert_values_close(all, 1e-9, 0, -1, 1, -sqrt(0.75), 0, 0, 0);
    ck_assert_double_eq(vxg_image_info(all)->origin[0], -1);
    assert_values_close(
        RUN(formatted("%s required_number_of_overlapping_pixels=9", text), fixed, moving), 1e-9, 0,
        0, 1, -sqrt(0.75), 0, 0, 0);
    assert_values(RUN(text, IMAGE(VXG_F64, "3", 0.1, 0.1, 0.1), moving), 0, 0, 0, 0, 0);
}
END_TEST

START_TEST(correlates_within_masks)
{
    vxg_image *fixed = IMAGE(VXG_F32, "4", 1, NAN, 2, 5),
              *moving = IMAGE(VXG_F32, "4", 8, 0, 6, 99);
    const char *text = "masked_fft_normalized_correlation in1=@in1 in2=@in2 in3=@in3";
    vxg_image *mask = IMAGE(VXG_U8, "4", 1, 0, 2, 1);
    assert_values_close(RUN(text, fixed, moving, mask, IMAGE(VXG_U8, "4", 1, 1, 1, 0)), 1e-9, 0, 0,
                        0, -1, 1, -1, 0);
    assert_values(RUN(text, fixed, moving, mask, IMAGE(VXG_U8, "4", 0, 0, 0, 0)), 0, 0, 0, 0, 0, 0,
                  0);
    assert_fails(TRY_RUN(text, fixed, moving, mask, IMAGE(VXG_U8, "1", 1)), VXG_ERROR_MISMATCH,
                 "in3 must have the size of in1");
}
END_TEST

TESTS(spectra)
{
    ADD(takes_complex_numbers_apart);
    ADD(transforms_a_row);
    ADD_FOR_DEVICES(comes_back_from_any_size);
    ADD_FOR_DEVICES(keeps_the_real_part_of_a_spectrum_without_symmetry);
    ADD(pads_and_shifts);
    ADD_LOOP(undoes_a_blur, 5);
    ADD(damps_as_defined);
    ADD(correlates_at_every_shift);
    ADD(correlates_within_masks);
}
