#include "support/images.h"

#include <math.h>

#define DENOISE "patch_based_denoising "
/* Of two voxels, each has only the other to look at. */
#define PAIR DENOISE "patch_radius=0 sample_variance=1 "

static double rms_between(vxg_image *a, vxg_image *b)
{
    return updated_measurement(build_pipeline("cpu", "compare in1=@in1", a, b, NULL), "rmse");
}

START_TEST(goes_a_fifth_of_the_way)
{
    vxg_image *in = IMAGE(VXG_F64, "2", 10, 20);
    assert_values_close(RUN(PAIR, in), 1e-4, 12, 18);
    assert_values_close(RUN(PAIR "number_of_iterations=2", in), 1e-4, 13.2, 16.8);
    assert_values(RUN(PAIR, IMAGE(VXG_U8, "2", 10, 14)), 11, 13);
    assert_values(RUN(PAIR "kernel_bandwidth_sigma=0.1", in), 10, 20);
}
END_TEST

/* I1 / I0 is 0.697775 at 2, and 0.935235 at 8. */
START_TEST(is_pulled_back_by_each_noise_model)
{
    vxg_image *in = IMAGE(VXG_F64, "2", 10, 20);
    const char *text = PAIR "noise_model_fidelity_weight=0.5 noise_model=";
    assert_values_close(RUN(formatted("%sgaussian number_of_iterations=2", text), in), 1e-4, 12.2,
                        17.8);
    assert_values_close(RUN(formatted("%spoisson number_of_iterations=2", text), in), 1e-4,
                        13.2 - 1 / 12.00001, 16.8 + 1 / 18.00001);
    assert_values_close(RUN(formatted("%srician noise_sigma=%.17g", text, sqrt(50)), in), 1e-3,
                        12 - 5 * (1 - 0.697775), 18 - 10 * (1 - 0.935235));
    assert_fails(TRY_RUN(formatted("%srician", text), IMAGE(VXG_F64, "2", -1, 20)),
                 VXG_ERROR_ARGUMENT, "takes no negative values");
}
END_TEST

/* The default bandwidth would blur the stripes. */
START_TEST(estimates_a_bandwidth_that_keeps_edges)
{
    vxg_image *clean =
        RUN_ON("cpu", "constant size=40,18,3 ! expression 'index[0] % 8 < 4 ? 0 : 100'");
    vxg_image *noisy = RUN_ON("cpu", "additive_gaussian_noise standard_deviation=5", clean);
    const char *text = DENOISE
        "patch_radius=1 number_of_sample_patches=30 sample_variance=16 number_of_iterations=5";
    ck_assert_double_gt(rms_between(RUN(text, noisy), clean), 10);
    ck_assert_double_lt(
        rms_between(RUN(formatted("%s kernel_bandwidth_estimation=1", text), noisy), clean), 3.5);
}
END_TEST

START_TEST(passes_over_nan_and_flat_images)
{
    assert_values(RUN(DENOISE "patch_radius=1 kernel_bandwidth_estimation=1",
                      IMAGE(VXG_F32, "7", 3, 3, 3, NAN, 3, 3, 3)),
                  3, 3, 3, NAN, 3, 3, 3);
    assert_values(RUN(DENOISE "patch_radius=0", IMAGE(VXG_F32, "3", 3, INFINITY, 3)), 3, INFINITY,
                  3);
    assert_values(RUN(DENOISE, IMAGE(VXG_I16, "1x1", -4)), -4);
}
END_TEST

TESTS(patches)
{
    ADD(goes_a_fifth_of_the_way);
    ADD(is_pulled_back_by_each_noise_model);
    ADD_FOR_DEVICES(estimates_a_bandwidth_that_keeps_edges);
    ADD(passes_over_nan_and_flat_images);
}
