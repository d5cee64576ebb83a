#include "direct.h"

#include <math.h>

static double impulse(samples image, int64_t sample, const void *unused)
{
    (void)unused;
    return sample == image.info->size[0] / 2;
}

static double gaussian(samples image, int64_t sample, const void *data)
{
    int64_t offset = sample - image.info->size[0] / 2;
    double sigma = *(const double *)data;
    return exp(-0.5 * pow((double)offset / sigma, 2)) / (sigma * sqrt(2 * M_PI));
}

/* The polynomial of x and y with the coefficients of x, y and x^2. */
static double polynomial(samples image, int64_t sample, const void *data)
{
    const double *of = data;
    int64_t width = image.info->size[0], x = sample % width, y = sample / width;
    return of[0] * (double)x + of[1] * (double)y + of[2] * (double)(x * x);
}

static vxg_image *as_f32(vxg_info info, sample_rule *rule, const void *data)
{
    return RUN_ON("cpu", "cast f32", image_by_rule(random_image(info, 1), rule, data));
}

START_TEST(responds_like_a_gaussian)
{
    static const double sigmas[] = {1, 6, 31, 300};
    vxg_image *in = as_f32(shape_info(VXG_F32, "2001"), impulse, NULL);
    for (int i = 0; i < COUNT(sigmas); i++)
        assert_close(RUN(formatted("recursive_gaussian sigma=%g", sigmas[i]), in),
                     image_by_rule(in, gaussian, sigmas + i), 0.004 * 0.4 / sigmas[i]);
}
END_TEST

START_TEST(keeps_a_constant_exactly)
{
    vxg_image *in = random_image_between(shape_info(VXG_F32, "40x1x3"), 1, 1234.5, 1234.5);
    static const char *const sigmas[] = {"1e-300", "3", "1e300"};
    for (int i = 0; i < COUNT(sigmas); i++) {
        assert_same(RUN(formatted("smoothing_recursive_gaussian sigma=%s", sigmas[i]), in), in);
        assert_close(
            RUN(formatted("recursive_gaussian order=second_order sigma=%s", sigmas[i]), in),
            random_image_between(*vxg_image_info(in), 1, 0, 0), 0);
    }
}
END_TEST

static double in_the_middle(const char *text, const double coefficients[3], int component)
{
    vxg_info info = VXG_INFO(.type = VXG_F32, .dimension = 2, .size = {61, 61}, .spacing = {2, 1},
                             .direction = {{0, -1}, {1, 0}});
    vxg_image *got = RUN(text, as_f32(info, polynomial, coefficients));
    return sample_at(got, 61 * 61 / 2 * vxg_image_info(got)->components + component);
}

START_TEST(differentiates_per_voxel)
{
    const double ramp[3] = {6, 4}, parabola[3] = {0, 0, 0.5};
    ck_assert_double_eq_tol(in_the_middle("recursive_gaussian order=first_order", ramp, 0), 6,
                            1e-4);
    ck_assert_double_eq_tol(
        in_the_middle("recursive_gaussian order=first_order direction=1", ramp, 0), 4, 1e-4);
    ck_assert_double_eq_tol(
        in_the_middle("recursive_gaussian order=second_order sigma=3 normalize_across_scale=1",
                      parabola, 0),
        9, 1e-3);
}
END_TEST

START_TEST(gives_gradients_per_millimetre)
{
    const double ramp[3] = {6, 4};
    const char *turned = "gradient_recursive_gaussian use_image_direction=1";
    ck_assert_double_eq_tol(in_the_middle("gradient_magnitude_recursive_gaussian", ramp, 0), 5,
                            1e-4);
    ck_assert_double_eq_tol(in_the_middle("gradient_recursive_gaussian", ramp, 0), 3, 1e-4);
    ck_assert_double_eq_tol(in_the_middle(turned, ramp, 0), -4, 1e-4);
    ck_assert_double_eq_tol(in_the_middle(turned, ramp, 1), 3, 1e-4);
}
END_TEST

START_TEST(treats_all_axes_alike)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "70x37x5:3"), 1);
    assert_same(RUN("recursive_gaussian sigma=4 order=first_order", in),
                RUN_ON("cpu",
                       "permute_axes order=1,0,2 ! recursive_gaussian sigma=4 order=first_order "
                       "direction=1 ! permute_axes order=1,0,2",
                       in));
}
END_TEST

START_TEST(computes_pieces_within_lines)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "150x140"), 1);
    assert_region_agrees(BUILD("smoothing_recursive_gaussian sigma=9", in), ((int64_t[]){40, 35}),
                         ((int64_t[]){60, 67}));
}
END_TEST

START_TEST(refuses_bad_parameters)
{
    vxg_image *in = IMAGE(VXG_F32, "2", 1, 2);
    assert_fails(TRY_RUN("smoothing_recursive_gaussian sigma=0", in), VXG_ERROR_ARGUMENT, "sigma");
    assert_fails(TRY_RUN("recursive_gaussian direction=1", in), VXG_ERROR_ARGUMENT, "direction=1");
    assert_fails(
        TRY_RUN("gradient_recursive_gaussian", random_image(shape_info(VXG_U8, "4:65"), 1)),
        VXG_ERROR_MISMATCH, "65 components");
}
END_TEST

START_TEST(gives_the_gradient_of_each_component)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "4x3x2x2:64"), 1);
    const char *gradient = "gradient_recursive_gaussian use_image_direction=1";
    assert_same(RUN(formatted("%s ! vector_index_selection_cast index=253", gradient), in),
                RUN(formatted("vector_index_selection_cast index=63 ! %s ! "
                              "vector_index_selection_cast index=1",
                              gradient),
                    in));
}
END_TEST

TESTS(recursive)
{
    ADD_FOR_DEVICES(responds_like_a_gaussian);
    ADD_FOR_DEVICES(keeps_a_constant_exactly);
    ADD_FOR_DEVICES(differentiates_per_voxel);
    ADD_FOR_DEVICES(gives_gradients_per_millimetre);
    ADD_FOR_DEVICES(treats_all_axes_alike);
    ADD_FOR_DEVICES(computes_pieces_within_lines);
    ADD(gives_the_gradient_of_each_component);
    ADD(refuses_bad_parameters);
}
