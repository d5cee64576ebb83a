#include "support/images.h"

#include <math.h>

static vxg_image *impulse(const char *shape)
{
    vxg_info info = shape_info(VXG_F64, shape);
    vxg_image *image = owned_image(vxg_image_new(&info));
    ((double *)vxg_image_edit(image, VXG_F64))[vxg_info_samples(&info) / 2] = 1;
    return image;
}

START_TEST(the_taps_are_normalised_bessel_values)
{
    /* I_0(1) to I_3(1), from Abramowitz and Stegun's table 9.11. */
    const double i0 = 1.266065878, i1 = 0.565159104, i2 = 0.1357476698, i3 = 0.02216842492;
    double sum = i0 + 2 * (i1 + i2 + i3);
    assert_values_close(RUN("discrete_gaussian", impulse("9")), 1e-9, 0, i3 / sum, i2 / sum,
                        i1 / sum, i0 / sum, i1 / sum, i2 / sum, i3 / sum, 0);
    sum = i0 + 2 * i1;
    assert_values_close(RUN("discrete_gaussian maximum_kernel_width=1", impulse("5")), 1e-9, 0,
                        i1 / sum, i0 / sum, i1 / sum, 0);
    assert_same(RUN("discrete_gaussian maximum_error=0.2", impulse("5")),
                RUN("discrete_gaussian maximum_kernel_width=1", impulse("5")));
}
END_TEST

START_TEST(the_taps_have_the_variance_asked_for)
{
    static const double variances[] = {0.01, 4, 400, 720, 5000};
    vxg_image *taps =
        RUN(formatted("discrete_gaussian variance=%g maximum_kernel_width=999 maximum_error=1e-13",
                      variances[_i]),
            impulse("1401"));
    double sum = 0, moment = 0;
    for (int i = -700; i <= 700; i++) {
        sum += sample_at(taps, 700 + i);
        moment += sample_at(taps, 700 + i) * i * i;
    }
    ck_assert_double_eq_tol(sum, 1, 1e-12);
    ck_assert_double_eq_tol(moment / variances[_i], 1, 1e-8);
}
END_TEST

START_TEST(variances_add_up_and_follow_the_spacing)
{
    vxg_image *in = impulse("61x41");
    const char *precise = "discrete_gaussian maximum_error=1e-14";
    assert_close(RUN(formatted("%s variance=1,0 ! %s variance=3,1", precise, precise), in),
                 RUN(formatted("%s variance=4,1", precise), in), 1e-12);

    vxg_info info = *vxg_image_info(in);
    info.spacing[0] = 0.5;
    vxg_image *fine = owned_image(vxg_image_with_info(in, &info));
    assert_close(RUN("discrete_gaussian", fine), RUN("discrete_gaussian variance=4,1", in), 0);
    assert_close(RUN("discrete_gaussian use_image_spacing=0", fine), RUN("discrete_gaussian", in),
                 0);
}
END_TEST

START_TEST(flat_images_stay_flat_at_the_ends_of_each_type)
{
    static const char *const shapes[] = {"1", "9x2:3", "4x1x3", "3x2x2x3"};
    vxg_info info = shape_info(VXG_U8 + _i / 4, shapes[_i % 4]);
    const double levels[] = {fmax(vxg_type_lowest(info.type), -0x1p40),
                             fmin(vxg_type_highest(info.type), 0x1p40)};
    for (int i = 0; i < 2; i++) {
        vxg_image *flat = random_image_between(info, 1, levels[i], levels[i]);
        assert_close(RUN("discrete_gaussian variance=3", flat), flat,
                     vxg_type_is_integer(info.type) ? 0 : 0x1p20);
    }
}
END_TEST

START_TEST(integers_are_rounded_once_and_saturate)
{
    vxg_image *in = random_image(shape_info(VXG_I32, "9x8x7"), 1);
    assert_close(RUN("discrete_gaussian", in), RUN("cast f64 ! discrete_gaussian", in), 0.5);
    in = random_image(shape_info(VXG_U8, "9x8x7"), 1);
    assert_close(RUN("discrete_gaussian", in), RUN("cast f64 ! discrete_gaussian", in), 0.5001);
    assert_values_close(RUN("discrete_gaussian", IMAGE(VXG_U64, "2", 0x1p64, 0x1p64)), 0x1p13,
                        0x1p64, 0x1p64);
}
END_TEST

START_TEST(no_variance_changes_nothing)
{
    vxg_image *in = IMAGE(VXG_F32, "4", NAN, 1, INFINITY, -0.0);
    assert_values(RUN("discrete_gaussian variance=0", in), NAN, 1, INFINITY, 0);
}
END_TEST

START_TEST(a_nan_spreads_only_by_the_radius)
{
    vxg_image *in = IMAGE(VXG_F32, "9", 0, 0, 0, 0, NAN, 0, 0, 0, 0);
    assert_values(RUN("discrete_gaussian", in), 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0);
}
END_TEST

/* One for each way through the device's code. */
static const struct {
    vxg_type type;
    const char *shape, *variance;
} cases[] = {
    {VXG_F32, "132x35x30", "1"},   /* tiles that load packets */
    {VXG_U8, "131x18x7", "1"},     /* tiles that cannot */
    {VXG_I16, "36x35x9", "4"},     /* narrower tiles */
    {VXG_F32, "40x33x5", "16"},    /* a radius beyond the image */
    {VXG_F64, "67x17x3", "2,0,1"}, /* double precision */
    {VXG_U16, "45x19:3", "1"},     /* vectors */
    {VXG_I64, "9x4x3x5", "0.5"},   /* tiles, and then the fourth axis */
    {VXG_I8, "70x21x11", "60"},    /* a pass for each axis */
    {VXG_U32, "300", "30"},
};

START_TEST(a_device_gives_the_bits_of_the_cpu)
{
    vxg_image *in = random_image(shape_info(cases[_i].type, cases[_i].shape), 1);
    const char *text = formatted("discrete_gaussian variance=%s", cases[_i].variance);
    assert_same(RUN(text, in), RUN_ON("cpu", text, in));
}
END_TEST

START_TEST(a_region_has_the_bits_of_the_whole)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "132x35x30"), 1);
    assert_region_agrees(BUILD(_i ? "discrete_gaussian variance=60" : "discrete_gaussian", in),
                         ((int64_t[]){41, 1, 20}), ((int64_t[]){9, 18, 10}));
}
END_TEST

START_TEST(refuses_parameters_out_of_range)
{
    vxg_image *in = IMAGE(VXG_F32, "1x1", 0);
    assert_fails(TRY_RUN("discrete_gaussian variance=inf", in), VXG_ERROR_ARGUMENT, "variance");
    assert_fails(TRY_RUN("discrete_gaussian maximum_error=1", in), VXG_ERROR_ARGUMENT,
                 "maximum_error");
    assert_fails(TRY_RUN("discrete_gaussian variance=1e10", impulse("70000")), VXG_ERROR_ARGUMENT,
                 "above the limit");
}
END_TEST

START_TEST(the_default_width_cuts_no_wide_gaussian_short)
{
    const char *text = "change_information 0.05 ! discrete_gaussian variance=4"
                       " ! expression 'a * square((index - 500) * spacing)' ! statistics";
    ck_assert_double_eq_tol(sqrt(updated_measurement(BUILD(text, impulse("1001")), "sum")), 2,
                            0.08);
}
END_TEST

START_TEST(taps_beyond_the_image_meet_its_edges)
{
    vxg_image *in = random_image(shape_info(VXG_F64, "5x2x1"), 1);
    assert_close(RUN("discrete_gaussian variance=30", in),
                 RUN("zero_flux_neumann_pad 20 pad_upper_bound=20 ! discrete_gaussian variance=30"
                     " ! crop 20 upper_boundary_crop_size=20",
                     in),
                 1e-10);
    assert_values_close(
        RUN("change_information 1e-7 ! discrete_gaussian", IMAGE(VXG_F32, "3", 2, 9, 4)), 1e-4, 3,
        3, 3);
}
END_TEST

TESTS(discrete_gaussian)
{
    ADD(the_taps_are_normalised_bessel_values);
    ADD_LOOP(the_taps_have_the_variance_asked_for, 5);
    ADD(variances_add_up_and_follow_the_spacing);
    ADD_LOOP(flat_images_stay_flat_at_the_ends_of_each_type, 40);
    ADD(integers_are_rounded_once_and_saturate);
    ADD_FOR_DEVICES(no_variance_changes_nothing);
    ADD_FOR_DEVICES(a_nan_spreads_only_by_the_radius);
    ADD_ON("sim cuda", a_device_gives_the_bits_of_the_cpu, COUNT(cases));
    ADD_ON("cpu sim cuda", a_region_has_the_bits_of_the_whole, 2);
    ADD(refuses_parameters_out_of_range);
    ADD(the_default_width_cuts_no_wide_gaussian_short);
    ADD(taps_beyond_the_image_meet_its_edges);
}
