#include "support/images.h"

#include <float.h>
#include <math.h>

START_TEST(combines_two_integer_images)
{
    vxg_image *a = IMAGE(VXG_I8, "4", 127, -128, -7, 12), *b = IMAGE(VXG_I8, "4", 1, -1, 2, 0);
    assert_values(RUN("add in1=@in1", a, b), -128, 127, -5, 12);
    assert_values(RUN("multiply in1=@in1", a, b), 127, -128, -14, 0);
    assert_values(RUN("divide in1=@in1", a, b), 127, -128, -3, 127);
    assert_values(RUN("minimum in1=@in1", a, b), 1, -128, -7, 0);
    assert_values(RUN("maximum in1=@in1", a, b), 127, -1, 2, 12);
    assert_values(RUN("squared_difference in1=@in1", a, b), 127, 127, 81, 127);
    assert_values(RUN("and in1=@in1", a, b), 1, -128, 0, 0);
    assert_values(RUN("or in1=@in1", a, b), 127, -1, -5, 12);
    assert_values(RUN("xor in1=@in1", a, b), 126, 127, -5, 12);
}
END_TEST

START_TEST(only_0_is_a_zero_divisor)
{
    vxg_image *a = IMAGE(VXG_F32, "5", -1, 0, 1, 1, 1),
              *b = IMAGE(VXG_F32, "5", 0, -0.0, 0x1p-100, 0x1p-20, NAN);
    assert_values(RUN("divide in1=@in1", a, b), FLT_MAX, FLT_MAX, 0x1p100, 0x1p20, NAN);
}
END_TEST

START_TEST(keeps_all_64_bits_of_a_constant)
{
    vxg_image *a = image_of_samples(shape_info(VXG_U64, "2"), (uint64_t[]){0, UINT64_MAX});
    assert_samples(RUN("add constant=18446744073709551613", a), uint64_t, UINT64_MAX - 2,
                   UINT64_MAX - 3);
    assert_samples(RUN("add constant=-1", a), uint64_t, UINT64_MAX, UINT64_MAX - 1);
}
END_TEST

START_TEST(a_whole_constant_acts_like_an_image_of_it)
{
    static const char *const names[] = {
        "add",     "subtract", "multiply", "divide", "minimum", "squared_difference",
        "maximum", "and",      "or",       "xor"};
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++) {
        vxg_image *a = random_image(shape_info(type, "7x3:2"), type);
        vxg_image *b = RUN("constant 21 size=7,3 output_pixel_type=f64");
        b = RUN(formatted("cast %s", vxg_type_name(type)), b);
        for (int i = 0; i < (vxg_type_is_integer(type) ? COUNT(names) : 7); i++)
            assert_same(RUN(formatted("%s constant=21", names[i]), a),
                        RUN(formatted("%s in1=@in1", names[i]), a, b));
        free_test_images();
    }
}
END_TEST

START_TEST(constants_beyond_the_type_wrap_only_where_results_do)
{
    vxg_image *a = IMAGE(VXG_U8, "2", 1, 200);
    assert_values(RUN("add constant=-3", a), 254, 197);
    assert_values(RUN("and constant=-2", a), 0, 200);
    assert_values(RUN("minimum constant=300", a), 1, 200);
    assert_values(RUN("maximum constant=-3", a), 1, 200);
}
END_TEST

START_TEST(refuses_bad_operands)
{
    vxg_image *a = IMAGE(VXG_U8, "2", 1, 2);
    assert_fails(TRY_RUN("add constant=4 in1=@in1", a, a), VXG_ERROR_ARGUMENT, "add: constant=4");
    assert_fails(TRY_RUN("divide constant=0", a), VXG_ERROR_ARGUMENT, "constant=0 is no divisor");
    assert_fails(TRY_RUN("add constant=1e30", a), VXG_ERROR_ARGUMENT, "fits no integer type");
    assert_fails(TRY_RUN("and constant=1.5", a), VXG_ERROR_ARGUMENT, "not a whole number");
    assert_fails(TRY_RUN("cast f32 ! or constant=1", a), VXG_ERROR_MISMATCH, "f32");
    assert_fails(TRY_RUN("add in1=@in1", IMAGE(VXG_U8, "1:2", 1, 2), IMAGE(VXG_U8, "1:3", 1, 2, 3)),
                 VXG_ERROR_MISMATCH, "in1 has 3");
}
END_TEST

TESTS(arithmetic)
{
    ADD_FOR_DEVICES(combines_two_integer_images);
    ADD_FOR_DEVICES(only_0_is_a_zero_divisor);
    ADD_FOR_DEVICES(keeps_all_64_bits_of_a_constant);
    ADD(a_whole_constant_acts_like_an_image_of_it);
    ADD(constants_beyond_the_type_wrap_only_where_results_do);
    ADD(refuses_bad_operands);
}
