#include "filters/cone_beam/inner_product.h"

#include <math.h>

static vxg_info uneven(const char *shape)
{
    vxg_info info = shape_info(VXG_F32, shape);
    for (int axis = 0; axis < info.dimension; axis++)
        info.spacing[axis] = (double[]){1.25, 0.8, 2, 1}[axis];
    return info;
}

START_TEST(the_divergence_is_the_negative_adjoint_of_the_gradient)
{
    vxg_image *image = random_image_between(uneven("7x5x4"), 1, -1, 1);
    vxg_image *field = random_image_between(uneven("7x5x4:3"), 2, -1, 1);
    ck_assert_double_eq_tol(inner_product(RUN("forward_difference_gradient", image), field),
                            -inner_product(image, RUN("backward_difference_divergence", field)),
                            1e-5);
    assert_fails(TRY_RUN("backward_difference_divergence", image), VXG_ERROR_MISMATCH,
                 "one for each of its 3 axes");
}
END_TEST

/* The recurrence, spelled out with other filters. */
static vxg_image *denoised_in_steps(vxg_image *image, int iterations)
{
    const vxg_info *info = vxg_image_info(image);
    double finest = info->dimension > 1 ? 0.8 : 1.25, step = 0.9 * finest / (1 << info->dimension);
    vxg_image *estimate = image;
    vxg_image *field = RUN_ON("cpu", "forward_difference_gradient ! expression 'a * 0'", image);
    for (int i = 0; i < iterations; i++) {
        field = RUN_ON("cpu",
                       formatted("forward_difference_gradient ! expression in1=@in1 "
                                 "'g = b - %.9f * a; g * min(1, 0.1 / sqrt(sum(g * g)))'",
                                 i ? step * finest : -step),
                       estimate, field);
        estimate = RUN_ON("cpu", "backward_difference_divergence ! expression 'b - a' in1=@in1",
                          field, image);
    }
    return estimate;
}

START_TEST(follows_the_recurrence)
{
    const char *const shapes[] = {"132x9x35", "33x10x17", "4x1x1", "2100x3", "5x4x3x2", "9"};
    for (int i = 0; i < (test_is_full() || *test_device() == 'c' ? COUNT(shapes) : 3); i++) {
        vxg_image *image = random_image_between(uneven(shapes[i]), 3, 0, 1);
        assert_close(RUN("total_variation_denoising gamma=0.1 number_of_iterations=3", image),
                     denoised_in_steps(image, 3), 1e-5);
    }
}
END_TEST

/* Each side of a step moves by gamma over its length. */
START_TEST(converges_to_the_known_minimum)
{
    vxg_image *steps = IMAGE(VXG_F32, "4x2x1", 0, 0, 10, 10, 5, 1, 1, 1);
    assert_values_close(
        RUN("total_variation_denoising gamma=1 number_of_iterations=100 dimensions_processed=1,0,0",
            steps),
        1e-4, 0.5, 0.5, 9.5, 9.5, 4, 4 / 3.0, 4 / 3.0, 4 / 3.0);
}
END_TEST

START_TEST(takes_one_kernel_an_iteration)
{
    vxg_filter *filter = BUILD("total_variation_denoising number_of_iterations=10",
                               random_image(shape_info(VXG_F32, "8x8x8"), 0));
    assert_ok(vxg_update(filter));
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(filter), VXG_LAUNCHES), 10 + 1);
}
END_TEST

START_TEST(smooths_at_any_spacing_and_in_any_number_of_iterations)
{
    vxg_image *noise = random_image_between(shape_info(VXG_F32, "9x8x7"), 1, 0, 1);
    static const double spacings[] = {5, 1, 0.25, 0.05, 0.0002};
    for (int i = 0; i < COUNT(spacings); i++) {
        for (int count = 1; count <= 10; count++) {
            const char *text = formatted("change_information %g ! total_variation_denoising "
                                         "number_of_iterations=%d ! statistics",
                                         spacings[i], count);
            ck_assert_double_lt(updated_measurement(BUILD(text, noise), "sigma"),
                                0.22); /* of 0.29 */
        }
    }
}
END_TEST

START_TEST(scales_with_gamma)
{
    vxg_image *noise = random_image_between(uneven("9x8x7"), 1, 0, 1);
    const char *text = "total_variation_denoising number_of_iterations=3 gamma=";
    for (int exponent = -100; exponent <= 100; exponent += 200) {
        const char *scaled = formatted("multiply constant=%.17g", ldexp(1, exponent));
        assert_same(RUN(formatted("%s%.17g", text, ldexp(1, exponent - 4)), RUN(scaled, noise)),
                    RUN(formatted("%s0.0625 ! %s", text, scaled), noise));
    }
}
END_TEST

TESTS(total_variation)
{
    ADD_FOR_DEVICES(the_divergence_is_the_negative_adjoint_of_the_gradient);
    ADD_FOR_DEVICES(follows_the_recurrence);
    ADD_FOR_DEVICES(converges_to_the_known_minimum);
    ADD_ON("sim cuda", takes_one_kernel_an_iteration, 1);
    ADD(smooths_at_any_spacing_and_in_any_number_of_iterations);
    ADD(scales_with_gamma);
}
