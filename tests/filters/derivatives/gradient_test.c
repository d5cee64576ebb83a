/* Gradients and their lengths. */
#include "support/images.h"

#include <math.h>
#include <string.h>

static vxg_info spaced(vxg_type type, const char *shape)
{
    vxg_info info = shape_info(type, shape);
    memcpy(info.spacing, (double[]){0.5, 2, 0.7, 3}, (size_t)info.dimension * sizeof(double));
    return info;
}

START_TEST(gives_known_answers)
{
    vxg_image *in = image_of_values(spaced(VXG_U8, "3x2"), VALUES(9, 6, 0, 1, 22, 255));
    assert_values(RUN("forward_difference_gradient", in), -6, -4, -12, 8, 0, 127.5, 42, 0, 466, 0,
                  0, 0);
    assert_values(RUN("forward_difference_gradient use_image_spacing=0", in), -3, -8, -6, 16, 0,
                  255, 21, 0, 233, 0, 0, 0);
    ck_assert(sample_at(RUN("gradient_magnitude use_image_spacing=0", in), 0) ==
              sqrtf(1.5F * 1.5F + 4 * 4));
    assert_values_close(RUN("gradient_magnitude", in), 1e-4, hypot(3, 2), hypot(9, 4),
                        hypot(6, 63.75), hypot(21, 2), hypot(254, 4), hypot(233, 63.75));
}
END_TEST

START_TEST(the_last_sample_is_zero_even_beside_an_infinity)
{
    vxg_image *in = IMAGE(VXG_F32, "5", 1, NAN, 2, 3, INFINITY);
    assert_values(RUN("forward_difference_gradient", in), NAN, NAN, 1, INFINITY, 0);
    assert_values(RUN("gradient_magnitude", in), NAN, 0.5, NAN, INFINITY, INFINITY);
}
END_TEST

START_TEST(wide_integers_neither_wrap_nor_lose_small_steps)
{
    assert_values(
        RUN("forward_difference_gradient", IMAGE(VXG_U32, "3", 4000000001, 4000000000, 0)), -1,
        -4e9, 0);
    assert_values(RUN("forward_difference_gradient", IMAGE(VXG_I64, "2", -0x1p63, 0x1p63)), 0x1p64,
                  0);
}
END_TEST

/* The difference between two voxels along an axis, each clamped to the image. */
static double difference(vxg_image *in, int64_t voxel, int axis, int back)
{
    const vxg_info *info = vxg_image_info(in);
    int64_t stride = 1;
    for (int lower = 0; lower < axis; lower++)
        stride *= info->size[lower];
    int64_t index = voxel / stride % info->size[axis];
    return (sample_at(in, voxel + (index + 1 < info->size[axis] ? stride : 0)) -
            sample_at(in, voxel - (back && index > 0 ? stride : 0))) /
           info->spacing[axis];
}

START_TEST(follows_the_definition_for_every_type_and_dimension)
{
    static const char *const shapes[] = {"9", "1x6", "4x1x3", "3x2x2x3"};
    vxg_image *in = random_image_between(spaced(VXG_U8 + _i / 4, shapes[_i % 4]), 1, 0, 120);
    vxg_image *forward = RUN("forward_difference_gradient", in),
              *length = RUN("gradient_magnitude", in);
    const vxg_info *info = vxg_image_info(in);
    ck_assert_int_eq(vxg_image_info(forward)->type, info->type == VXG_F64 ? VXG_F64 : VXG_F32);
    ck_assert_int_eq(vxg_image_info(forward)->components, info->dimension);
    for (int64_t voxel = 0; voxel < vxg_info_samples(info); voxel++) {
        double squares = 0;
        for (int axis = 0; axis < info->dimension; axis++) {
            ck_assert_double_eq_tol(sample_at(forward, voxel * info->dimension + axis),
                                    difference(in, voxel, axis, 0),
                                    info->type == VXG_F64 ? 1e-12 : 1e-4);
            squares += pow(difference(in, voxel, axis, 1) / 2, 2);
        }
        ck_assert_double_eq_tol(sample_at(length, voxel), sqrt(squares), 1e-4);
    }
}
END_TEST

/* Larger than a block's tile, with rows that do and do not divide into packets. */
static const struct {
    vxg_type type;
    const char *shape;
} volumes[] = {
    {VXG_F32, "132x19x10"}, {VXG_I16, "131x10x6"}, {VXG_U8, "260x37"}, {VXG_F64, "34x9x5x2"}};

START_TEST(a_device_gives_the_bits_of_the_cpu)
{
    vxg_image *in = random_image(spaced(volumes[_i].type, volumes[_i].shape), 1);
    assert_same(RUN("forward_difference_gradient", in),
                RUN_ON("cpu", "forward_difference_gradient", in));
    assert_same(RUN("gradient_magnitude", in), RUN_ON("cpu", "gradient_magnitude", in));
}
END_TEST

/* A power of two changes no other bit. The spread covers the whole range of the square root. */
START_TEST(lengths_neither_overflow_nor_vanish)
{
    vxg_image *in = random_image(spaced(volumes[0].type, volumes[0].shape), 1);
    for (int exponent = -100; exponent <= 100; exponent += 20) {
        const char *scaled = formatted("multiply constant=%.17g", ldexp(1, exponent));
        vxg_image *far = RUN_ON("cpu", scaled, in);
        assert_same(RUN("gradient_magnitude", far),
                    RUN_ON("cpu", formatted("gradient_magnitude ! %s", scaled), in));
        for (int i = 0; i < 2; i++) {
            const char *length =
                i ? "gradient ! vector_magnitude" : "gradient_magnitude_recursive_gaussian";
            assert_close(RUN_ON("cpu", length, far),
                         RUN_ON("cpu", formatted("%s ! %s", length, scaled), in),
                         ldexp(1e-3, exponent));
        }
    }
}
END_TEST

/* In space, the first image is 3x + 4y + 12z, and the second x^2 + y^2 + z^2. */
START_TEST(a_sheared_grid_gives_derivatives_in_space)
{
    const char *grid =
        "constant size=21,21,21 spacing=0.5,1,2 direction=1,0,0.6,0,0.8,0,0,-0.6,0.8 "
        "output_pixel_type=f64"
        " ! expression 'p = to_physical(index * spacing); %s' ! %s ! region_of_interest 1 index=10";
    const char *ramp = "sum(p * [3, 4, 12])";
    assert_values_close(RUN(formatted(grid, ramp, "gradient use_image_direction=1")), 1e-5, 3, 4,
                        12);
    assert_values_close(
        RUN(formatted(grid, ramp, "gradient_recursive_gaussian use_image_direction=1")), 1e-2, 3, 4,
        12);
    assert_values_close(RUN(formatted(grid, ramp, "gradient_magnitude")), 1e-5, 13);
    assert_values_close(RUN(formatted(grid, ramp, "gradient_magnitude_recursive_gaussian")), 1e-2,
                        13);
    assert_values_close(RUN(formatted(grid, "sum(square(p))", "laplacian")), 1e-9, 6);
}
END_TEST

TESTS(gradient)
{
    ADD_FOR_DEVICES(lengths_neither_overflow_nor_vanish);
    ADD(a_sheared_grid_gives_derivatives_in_space);
    ADD_FOR_DEVICES(gives_known_answers);
    ADD_FOR_DEVICES(the_last_sample_is_zero_even_beside_an_infinity);
    ADD(wide_integers_neither_wrap_nor_lose_small_steps);
    ADD_LOOP(follows_the_definition_for_every_type_and_dimension, 40);
    ADD_ON("sim cuda", a_device_gives_the_bits_of_the_cpu, COUNT(volumes));
}
