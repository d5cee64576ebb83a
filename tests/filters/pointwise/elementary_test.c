#include "support/images.h"

#include <math.h>

START_TEST(knows_angles)
{
    vxg_image *angles = IMAGE(VXG_F64, "3", 0, M_PI / 6, M_PI / 4),
              *ratios = IMAGE(VXG_F64, "3", -1, 0.5, 1);
    assert_values_close(RUN("sin", angles), 1e-15, 0, 0.5, M_SQRT1_2);
    assert_values_close(RUN("cos", angles), 1e-15, 1, sqrt(0.75), M_SQRT1_2);
    assert_values_close(RUN("tan", angles), 1e-15, 0, 1 / sqrt(3), 1);
    assert_values_close(RUN("asin", ratios), 1e-15, -M_PI / 2, M_PI / 6, M_PI / 2);
    assert_values_close(RUN("acos", ratios), 1e-15, M_PI, M_PI / 3, 0);
    assert_values_close(RUN("atan", IMAGE(VXG_F64, "2", -1, INFINITY)), 1e-15, -M_PI / 4, M_PI / 2);
    assert_values_close(RUN("atan2 constant=-1", IMAGE(VXG_F64, "2", 1, -1)), 1e-15, 0.75 * M_PI,
                        -0.75 * M_PI);
}
END_TEST

START_TEST(keeps_whole_powers_whole)
{
    assert_values(RUN("log10", IMAGE(VXG_I32, "4", 999, 1000, 1000000, 1)), 2, 3, 6, 0);
    vxg_image *bases = IMAGE(VXG_I16, "5", 3, -7, 10, 2, 200);
    assert_values(RUN("pow in1=@in1", bases, IMAGE(VXG_I16, "5", 9, 5, 4, -1, 2)), 19683, -16807,
                  10000, 0, 32767);
    assert_values(RUN("pow constant=3", bases), 27, -343, 1000, 8, 32767);
    assert_values(RUN("pow constant=0.5", bases), 2, 0, 3, 1, 14);
    assert_values_close(RUN("pow constant=-1.5", IMAGE(VXG_F32, "2", 4, 0.25)), 1e-6, 0.125, 8);
    assert_values(RUN("compose in1=@in0 kind=complex ! pow constant=2", IMAGE(VXG_F32, "1", 3)), 0,
                  18);
}
END_TEST

START_TEST(maps_onto_the_unit_interval)
{
    assert_values_close(RUN("exp_negative", IMAGE(VXG_F32, "2", 0, M_LN2)), 1e-7, 1, 0.5);
    assert_samples(RUN("bounded_reciprocal", IMAGE(VXG_U8, "3", 0, 3, 255)), double, 1, 0.25,
                   1.0 / 256);
    assert_values_close(RUN("edge_potential", IMAGE(VXG_I8, "2:2", 0, 0, -3, 4)), 1e-15, 1,
                        exp(-5));
    assert_values(RUN("normalize_to_constant 10", IMAGE(VXG_U8, "2:2", 1, 4, 3, 4)), 2.5, 5, 7.5,
                  5);
    assert_fails(TRY_RUN("normalize_to_constant", IMAGE(VXG_I8, "2", 1, -1)), VXG_ERROR_ARGUMENT,
                 "add up to 0");
}
END_TEST

START_TEST(rounds_and_negates)
{
    assert_values(
        RUN("round", IMAGE(VXG_F32, "7", -2.5, 0.5, 0.49999997, 8388609, 3e9, -INFINITY, NAN)), -2,
        1, 0, 8388609, 3e9, -INFINITY, NAN);
    assert_values(RUN("unary_minus", IMAGE(VXG_I8, "3", 5, -127, -128)), -5, 127, -128);
    assert_values(RUN("bitwise_not", IMAGE(VXG_I8, "2", 5, -128)), -6, 127);
    assert_samples(RUN("bitwise_not", IMAGE(VXG_U64, "1", 1)), uint64_t, UINT64_MAX - 1);
    assert_values(RUN("binary_not 2 background_value=7", IMAGE(VXG_U8, "3", 0, 1, 2)), 2, 2, 7);
}
END_TEST

START_TEST(divides_in_three_ways)
{
    vxg_image *a = IMAGE(VXG_I8, "5", 7, -7, 7, -7, 0), *b = IMAGE(VXG_I8, "5", 2, 2, 0, 0, 0);
    assert_values(RUN("divide_real in1=@in1", a, b), 3.5, -3.5, INFINITY, -INFINITY, NAN);
    assert_values(RUN("divide_floor in1=@in1", a, b), 3, -4, 127, -128, 0);
    assert_values(RUN("divide_floor 0.5", a), 14, -14, 14, -14, 0);
    assert_values(RUN("modulus in1=@in1", a, b), 1, -1, 127, 127, 127);
    assert_values(RUN("modulus 200", a), 7, -7, 7, -7, 0);
    vxg_image *bytes = RUN("physical_point_source size=256 dimension=1 ! cast i16 ! cast i8");
    for (int divisor = -128; divisor < 128; divisor += divisor == -1 ? 2 : 1)
        assert_same(RUN(formatted("modulus %d", divisor), bytes),
                    RUN(formatted("cast i16 ! modulus %d ! cast i8", divisor), bytes));
    vxg_image *wide =
        image_of_samples(shape_info(VXG_I64, "2"), (int64_t[]){INT64_MAX, -INT64_MAX});
    assert_samples(RUN("divide_floor 2", wide), int64_t, INT64_MAX / 2, INT64_MIN / 2);
    assert_fails(TRY_RUN("divide_floor 0", a), VXG_ERROR_ARGUMENT, "no divisor");
    assert_fails(TRY_RUN("modulus 2.5", a), VXG_ERROR_ARGUMENT, "not a whole number");
}
END_TEST

START_TEST(joins_several_images)
{
    vxg_image *a = IMAGE(VXG_I8, "2", 3, 100), *b = IMAGE(VXG_I8, "2", -4, -100),
              *c = IMAGE(VXG_I8, "2", 12, 127);
    assert_values(RUN("absolute_value_difference in1=@in1", a, b), 7, 127);
    assert_values(RUN("weighted_add 0.75 in1=@in1", a, b), 1, 50);
    assert_values(RUN("binary_magnitude in1=@in1", a, b), 5, 127);
    assert_values(RUN("ternary_magnitude in1=@in1 in2=@in2", a, b, c), 13, 127);
    assert_values(RUN("ternary_magnitude_squared in1=@in1 in2=@in2", a, b, c), 169 - 256, 33);
    assert_values(RUN("ternary_add in1=@in1 in2=@in2", a, b, c), 11, 127);
    assert_values(RUN("nary_add in1=@in1 in2=@in2 in3=@in0", a, b, c), 14, -29);
    assert_values(RUN("nary_maximum in1=@in1", IMAGE(VXG_F32, "3", NAN, 1, -3),
                      IMAGE(VXG_F32, "3", -5, NAN, -2)),
                  -5, 1, -2);
}
END_TEST

START_TEST(compares_by_value)
{
    static const struct {
        const char *name;
        bool below, level, above;
    } comparisons[] = {{"equal", 0, 1, 0},      {"not_equal", 1, 0, 1}, {"less", 1, 0, 0},
                       {"less_equal", 1, 1, 0}, {"greater", 0, 0, 1},   {"greater_equal", 0, 1, 1}};
    vxg_image *in = IMAGE(VXG_U8, "3", 0, 1, 255);
    for (int i = 0; i < COUNT(comparisons); i++) {
        const char *name = comparisons[i].name;
        double below = comparisons[i].below, level = comparisons[i].level,
               above = comparisons[i].above;
        assert_values(RUN(formatted("%s 1", name), in), below, level, above);
        assert_values(RUN(formatted("%s 0.5", name), in), below, above, above);
        assert_values(RUN(formatted("%s -0.5", name), in), above, above, above);
        assert_values(RUN(formatted("%s 256", name), in), below, below, below);
        assert_values(RUN(formatted("%s in1=@in1", name), in, IMAGE(VXG_U8, "3", 1, 1, 1)), below,
                      level, above);
    }
    assert_values(
        RUN("equal 0.1 foreground_value=9 background_value=4", IMAGE(VXG_F32, "2", 0.1, NAN)), 9,
        4);
    vxg_image *wide =
        image_of_samples(shape_info(VXG_U64, "2"), (uint64_t[]){UINT64_MAX - 1, UINT64_MAX - 2});
    assert_values(RUN("equal 18446744073709551614", wide), 1, 0);
}
END_TEST

START_TEST(assigns_under_a_mask)
{
    vxg_image *in = IMAGE(VXG_I16, "3", 1, 2, 3), *mask = IMAGE(VXG_U8, "3", 0, 1, 2);
    assert_values(RUN("mask_negated in1=@in1 outside_value=-4", in, mask), 1, -4, -4);
    assert_values(RUN("masked_assign in1=@in1 assign_constant=7", in, mask), 1, 7, 7);
    assert_values(RUN("masked_assign in1=@in1 in2=@in2", in, mask, IMAGE(VXG_I16, "3", 7, 8, 9)), 1,
                  8, 9);
    assert_fails(TRY_RUN("masked_assign in1=@in1 in2=@in1", in, mask), VXG_ERROR_MISMATCH,
                 "in2 has u8");
}
END_TEST

START_TEST(changes_near_and_far_labels)
{
    vxg_image *in = IMAGE(VXG_I32, "6", -3, 0, 1, 2, 5, 1000000);
    assert_values(RUN("change_label 1,2,2,1,-3,7,1,4", in), 7, 0, 4, 1, 5, 1000000);
    assert_values(RUN("change_label_label_map 1000000,-1,-3,7,1,2,1,4", in), 7, 0, 4, 2, 5, -1);
    assert_same(RUN("change_label", in), in);
    assert_values(RUN_ON("cpu", "change_label -3,7,1,-2", IMAGE(VXG_I8, "3", -3, 1, -4)), 7, -2,
                  -4);
    assert_fails(TRY_RUN("change_label 1,2,3", in), VXG_ERROR_ARGUMENT, "a change takes 2");
    assert_fails(TRY_RUN("change_label 1,3e9", in), VXG_ERROR_ARGUMENT, "no value of i32");
}
END_TEST

START_TEST(speckles_have_a_gamma_distribution)
{
    for (int halves = 1; halves <= 3; halves++) {
        vxg_filter *found = BUILD(
            formatted("constant 10 size=300,300 ! speckle_noise %g ! statistics", halves / 2.0));
        ck_assert_double_eq_tol(updated_measurement(found, "mean"), 10, 0.2);
        ck_assert_double_eq_tol(updated_measurement(found, "sigma") / halves, 5, 0.2);
        ck_assert_double_ge(updated_measurement(found, "minimum"), 0);
    }
    assert_values(RUN("speckle_noise 0", IMAGE(VXG_F32, "2", 1.5, -2)), 1.5, -2);
}
END_TEST

START_TEST(strews_as_much_salt_as_pepper)
{
    vxg_image *noisy =
        RUN("constant 5 size=200,200 output_pixel_type=i8 ! salt_and_pepper_noise 0.3");
    int salt = 0, pepper = 0, kept = 0;
    for (int i = 0; i < 40000; i++) {
        double value = sample_at(noisy, i);
        salt += value == 127, pepper += value == -128, kept += value == 5;
    }
    ck_assert_double_eq_tol(salt, 6000, 300);
    ck_assert_double_eq_tol(pepper, 6000, 300);
    ck_assert_int_eq(salt + pepper + kept, 40000);
}
END_TEST

START_TEST(a_formula_takes_named_values)
{
    vxg_image *in = IMAGE(VXG_F32, "3", 1, 2, 6);
    vxg_filter *last = BUILD(
        "statistics name=found , @in0 ! expression '(a - middle) * k' middle=@found.mean k=2", in);
    assert_values(updated_output(last), -4, -2, 6);
    assert_ok(vxg_set_real(last, "k", 0.5));
    assert_values(updated_output(last), -1, -0.5, 1.5);
    assert_ok(vxg_set_text(last, "formula", "a + other"));
    assert_fails(vxg_update(last), VXG_ERROR_ARGUMENT, "other is unknown");
    assert_ok(vxg_set_real(last, "other", 10));
    assert_values(updated_output(last), 11, 12, 16);
    assert_fails(TRY_RUN("expression a*gain gian=2", in), VXG_ERROR_ARGUMENT, "unknown parameter");
    assert_fails(TRY_RUN("expression a*b b=2 in1=@in0", in), VXG_ERROR_ARGUMENT,
                 "b stands for in1");
}
END_TEST

TESTS(elementary)
{
    ADD(knows_angles);
    ADD(keeps_whole_powers_whole);
    ADD(maps_onto_the_unit_interval);
    ADD(rounds_and_negates);
    ADD(divides_in_three_ways);
    ADD(joins_several_images);
    ADD(compares_by_value);
    ADD(assigns_under_a_mask);
    ADD_FOR_DEVICES(changes_near_and_far_labels);
    ADD(speckles_have_a_gamma_distribution);
    ADD(strews_as_much_salt_as_pepper);
    ADD_FOR_DEVICES(a_formula_takes_named_values);
}
