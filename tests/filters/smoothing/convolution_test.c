#include "direct.h"

#include <math.h>

static const char *const borders[] = {"zero_pad", "zero_flux_neumann_pad", "periodic_pad"};

START_TEST(flips_the_kernel_about_its_middle_tap)
{
    vxg_image *in = IMAGE(VXG_I16, "4", 1, 2, 3, 4),
              *kernel = IMAGE(VXG_I16, "4", 1, 10, 100, 1000);
    assert_values(RUN("convolution in1=@in1", in, kernel), 1123, 1234, 2344, 3444);
    assert_values(RUN("convolution in1=@in1 boundary_condition=zero_pad", in, kernel), 123, 1234,
                  2340, 3400);
    assert_values(RUN("convolution in1=@in1 boundary_condition=periodic_pad", in, kernel), 4123,
                  1234, 2341, 3412);
    vxg_image *valid = RUN("convolution in1=@in1 output_region_mode=valid", in, kernel);
    assert_values(valid, 1234);
    ck_assert_double_eq(vxg_image_info(valid)->origin[0], 1);
}
END_TEST

START_TEST(rounds_and_saturates_integers)
{
    vxg_image *in = IMAGE(VXG_U8, "5", 100, 100, 100, 2, 0), *kernel = IMAGE(VXG_U8, "3", 1, 1, 1);
    assert_values(RUN("convolution in1=@in1", in, kernel), 255, 255, 202, 102, 2);
    assert_values(RUN("convolution in1=@in1 normalize=1", in, kernel), 100, 100, 67, 34, 1);
    assert_values(RUN("convolution in1=@in1", in, IMAGE(VXG_F32, "3", 0.333, 0.333, 0.333)), 100,
                  100, 67, 34, 1);
}
END_TEST

START_TEST(keeps_a_constant_integer_image_when_normalizing)
{
    vxg_image *in = random_image_between(shape_info(VXG_U16, "9x3"), 1, 65533, 65533);
    for (uint64_t seed = 0; seed < 8; seed++) {
        vxg_image *kernel = random_image_between(shape_info(VXG_U16, "5x5"), seed, 1, 999);
        assert_same(RUN("convolution in1=@in1 normalize=1", in, kernel), in);
    }
}
END_TEST

START_TEST(spreads_a_nan_no_further_than_the_kernel)
{
    assert_values(RUN("convolution in1=@in1", IMAGE(VXG_F32, "6", 1, 1, 1, NAN, 1, 1),
                      IMAGE(VXG_F32, "2", 1, 1)),
                  2, 2, NAN, NAN, 2, 2);
}
END_TEST

/* Several tiles; parts along each axis; kernels larger than the image; components. */
static const struct {
    vxg_type type;
    const char *image, *kernel;
    int border;
} shapes[] = {
    {VXG_F32, "68x35x12", "3x2x3", EDGE}, {VXG_F32, "9x5x6", "18x3x6", PERIODIC},
    {VXG_F64, "23x19:3", "4x18", ZEROS},  {VXG_I32, "5x4x3x3", "2x1x2x3", ZEROS},
    {VXG_F32, "600x3:4", "5", PERIODIC},  {VXG_F32, "1x7x1:20", "2x3x1", EDGE},
};

START_TEST(equals_the_definition)
{
    vxg_info info = shape_info(shapes[_i].type, shapes[_i].image);
    vxg_image *in = random_image_between(info, 1, -9, 9);
    vxg_image *kernel = random_image_between(shape_info(VXG_I8, shapes[_i].kernel), 2, -3, 3);
    const char *text =
        formatted("convolution in1=@in1 boundary_condition=%s", borders[shapes[_i].border]);
    vxg_image *got = RUN(text, in, kernel);
    assert_close(got, direct_convolution(in, kernel, shapes[_i].border), 1e-3);
    assert_same(got, RUN_ON("cpu", text, in, kernel));
}
END_TEST

START_TEST(computes_pieces_at_each_border)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "14x9x8"), 1);
    vxg_image *kernel = random_image(shape_info(VXG_F32, "4x3x2"), 2);
    const char *text = formatted("convolution in1=@in1 boundary_condition=%s", borders[_i]);
    static const int64_t corners[][3] = {{0, 7, 0}, {4, 3, 2}, {11, 0, 6}};
    for (int i = 0; i < COUNT(corners); i++)
        assert_region_agrees(BUILD(text, in, kernel), corners[i], ((int64_t[]){3, 2, 2}));
}
END_TEST

START_TEST(refuses_kernels_that_do_not_fit)
{
    vxg_image *in = IMAGE(VXG_F32, "2", 1, 2);
    assert_fails(TRY_RUN("convolution in1=@in1", in, IMAGE(VXG_F32, "1:2", 1, 2)),
                 VXG_ERROR_MISMATCH, "2 components");
    assert_fails(TRY_RUN("convolution in1=@in1", in, IMAGE(VXG_F32, "1x2", 1, 2)),
                 VXG_ERROR_MISMATCH, "dimension 2");
    assert_fails(
        TRY_RUN("convolution in1=@in1 output_region_mode=valid", in, IMAGE(VXG_F32, "3", 1, 2, 3)),
        VXG_ERROR_MISMATCH, "output_region_mode=valid");
}
END_TEST

START_TEST(refuses_to_normalize_by_a_sum_of_zero)
{
    vxg_image *in = IMAGE(VXG_F32, "3", 1, 2, 4), *kernel = IMAGE(VXG_F32, "3", 1, 0, -1);
    vxg_filter *built = BUILD("convolution in1=@in1 normalize=1", in, kernel);
    assert_fails(vxg_update(built), VXG_ERROR_ARGUMENT, "convolution: normalize=1 cannot divide");
    float *taps = vxg_image_edit(kernel, VXG_F32);
    taps[0] = 0.1F, taps[1] = 0.2F, taps[2] = -0.3F;
    assert_fails(vxg_update(built), VXG_ERROR_ARGUMENT, "sum of the kernel");
    taps = vxg_image_edit(kernel, VXG_F32);
    taps[0] = taps[2] = 0, taps[1] = 0x1p-70F;
    assert_same(updated_output(built), in);
}
END_TEST

TESTS(convolution)
{
    ADD_FOR_DEVICES(flips_the_kernel_about_its_middle_tap);
    ADD_FOR_DEVICES(rounds_and_saturates_integers);
    ADD_FOR_DEVICES(keeps_a_constant_integer_image_when_normalizing);
    ADD_FOR_DEVICES(spreads_a_nan_no_further_than_the_kernel);
    ADD_ON("cpu sim cuda", equals_the_definition, COUNT(shapes));
    ADD_ON("cpu sim cuda", computes_pieces_at_each_border, COUNT(borders));
    ADD(refuses_kernels_that_do_not_fit);
    ADD_FOR_DEVICES(refuses_to_normalize_by_a_sum_of_zero);
}
