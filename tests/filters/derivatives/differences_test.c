#include "support/images.h"

/* x^2 + 10 y, with the spacings 2 and 0.5, on a grid that is turned by a right angle. */
static vxg_image *parabola(vxg_type type)
{
    vxg_info info = VXG_INFO(.type = type, .dimension = 2, .size = {4, 2}, .spacing = {2, 0.5},
                             .direction = {{0, -1}, {1, 0}});
    return image_of_values(info, VALUES(0, 1, 4, 9, 10, 11, 14, 19));
}

static vxg_type type_of(vxg_image *image)
{
    return vxg_image_info(image)->type;
}

START_TEST(gradient_halves_the_difference_at_a_border)
{
    vxg_image *in = parabola(VXG_U8);
    assert_values(RUN("gradient", in), 0.25, 10, 1, 10, 2, 10, 1.25, 10, 0.25, 10, 1, 10, 2, 10,
                  1.25, 10);
    assert_values(RUN("gradient use_image_spacing=0 use_image_direction=1", in), -5, 0.5, -5, 2, -5,
                  4, -5, 2.5, -5, 0.5, -5, 2, -5, 4, -5, 2.5);
    assert_values(RUN("gradient_magnitude", IMAGE(VXG_U8, "2x2", 0, 6, 8, 14)), 5, 5, 5, 5);
}
END_TEST

START_TEST(laplacian_divides_by_the_square_of_the_spacing)
{
    vxg_image *in = parabola(VXG_F32);
    assert_values(RUN("laplacian", in), 40.25, 40.5, 40.5, 38.75, -39.75, -39.5, -39.5, -41.25);
    assert_values(RUN("laplacian use_image_spacing=0", in), 11, 12, 12, 5, -9, -8, -8, -15);
    assert_values(RUN("laplacian", IMAGE(VXG_F32, "2x1", 3e38, 3e38)), 0, 0);
}
END_TEST

START_TEST(derivative_divides_by_the_spacing_once)
{
    vxg_image *in = parabola(VXG_F32);
    assert_values(RUN("derivative", in), 0.25, 1, 2, 1.25, 0.25, 1, 2, 1.25);
    assert_values(RUN("derivative order=2", in), 0.5, 1, 1, -2.5, 0.5, 1, 1, -2.5);
    assert_values(RUN("derivative order=0 direction=1", in), 0, 2, 8, 18, 20, 22, 28, 38);
}
END_TEST

START_TEST(derivative_takes_any_order_and_axis)
{
    vxg_image *impulse = IMAGE(VXG_F64, "1x1x1x7", 0, 0, 0, 1, 0, 0, 0);
    assert_values(RUN("derivative direction=3 order=5", impulse), 0.5, -2, 2.5, 0, -2.5, 2, -0.5);
    assert_values(RUN("derivative direction=3 order=6", impulse), 1, -6, 15, -20, 15, -6, 1);
}
END_TEST

START_TEST(differences_are_real)
{
    ck_assert_int_eq(type_of(RUN("gradient", parabola(VXG_F64))), VXG_F32);
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "laplacian" : "derivative";
        ck_assert_int_eq(type_of(RUN(name, parabola(VXG_U8))), VXG_F32);
        ck_assert_int_eq(type_of(RUN(name, parabola(VXG_F64))), VXG_F64);
    }
}
END_TEST

START_TEST(derivative_refuses_bad_parameters)
{
    vxg_image *in = parabola(VXG_F32);
    assert_fails(TRY_RUN("derivative direction=2", in), VXG_ERROR_ARGUMENT, "direction=2");
    assert_fails(TRY_RUN("derivative order=101", in), VXG_ERROR_ARGUMENT, "order");
}
END_TEST

TESTS(differences)
{
    ADD_FOR_DEVICES(gradient_halves_the_difference_at_a_border);
    ADD_FOR_DEVICES(laplacian_divides_by_the_square_of_the_spacing);
    ADD_FOR_DEVICES(derivative_divides_by_the_spacing_once);
    ADD_FOR_DEVICES(derivative_takes_any_order_and_axis);
    ADD(differences_are_real);
    ADD(derivative_refuses_bad_parameters);
}
