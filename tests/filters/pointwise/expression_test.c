#include "support/images.h"

#include <math.h>
#include <string.h>

START_TEST(computes_with_reals)
{
    vxg_image *a = IMAGE(VXG_U8, "3", 200, 3, 0), *b = IMAGE(VXG_I32, "3", 2e9, 4, 0);
    assert_values(RUN("expression '(a + in1 + b) / a' in1=@in1", a, b), 20000001, 11.0 / 3, NAN);
    assert_values(RUN("expression 'sqrt(a*a + b*b) > 4.9' in1=@in1 output_pixel_type=u8", a, b), 1,
                  1, 0);
}
END_TEST

START_TEST(gives_a_type_that_holds_the_inputs)
{
    for (vxg_type type = VXG_U8; type <= VXG_F64; type++) {
        vxg_filter *last =
            BUILD("expression a in2=@in1", IMAGE(VXG_U8, "1", 1), IMAGE(type, "1", 1));
        bool is_narrow = type <= VXG_I16 || type == VXG_F32;
        ck_assert_int_eq(vxg_output_info(last, 0)->type, is_narrow ? VXG_F32 : VXG_F64);
    }
}
END_TEST

START_TEST(knows_vectors_neighbours_and_integers)
{
    vxg_image *in = IMAGE(VXG_U8, "2:2", 1, 2, 30, 40);
    assert_values(RUN("expression '[a[1], -a[0], sum(a)]'", in), 2, -1, 3, 40, -30, 70);
    assert_values(RUN("expression 'a(1) - a + index'", in), 29, 38, 1, 1);
    assert_values(RUN("expression 'u8(a) & 15'", in), 1, 2, 14, 8);
}
END_TEST

START_TEST(keeps_labels_of_64_bits_apart_unless_they_were_cast)
{
    const uint64_t first = 1ULL << 60;
    vxg_image *in =
        image_of_samples(shape_info(VXG_U64, "3"), (uint64_t[]){first, first + 1, first + 2});
    assert_samples(
        RUN("expression formula='a == 1152921504606846977 ? 0 : a' output_pixel_type=u64", in),
        uint64_t, first, 0, first + 2);
    assert_values(RUN("expression formula='a(1) != a'", in), 1, 1, 0);
    assert_values(RUN("expression a ! expression formula='a == 1152921504606846976'", in), 1, 1, 1);
}
END_TEST

START_TEST(fuses)
{
    vxg_filter *last = BUILD("abs ! expression 'a / 2' ! square", IMAGE(VXG_I8, "2", -3, 4));
    assert_values(updated_output(last), 2.25, 4);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(last), VXG_LAUNCHES), 1);
}
END_TEST

START_TEST(errors_quote_only_the_formula)
{
    static const char *const cases[][2] = {
        {"a +", "after \"a +\""},   {"* 2", "at \"* 2\""},       {"", "a value is missing"},
        {"b", "not connected"},     {"x1", "x1 is unknown"},     {"a; }", "after \"a\""},
        {"exit(1)", "no function"}, {"a ^ 2", "write pow(x, y)"}};
    for (int i = 0; i < COUNT(cases); i++) {
        assert_fails(
            TRY_RUN(formatted("expression formula='%s'", cases[i][0]), IMAGE(VXG_U8, "1", 1)),
            VXG_ERROR_ARGUMENT, cases[i][1]);
        ck_assert_msg(!strstr(vxg_last_error(), "in0"), "%s", vxg_last_error());
    }
}
END_TEST

TESTS(expression_filter)
{
    ADD_FOR_DEVICES(computes_with_reals);
    ADD(gives_a_type_that_holds_the_inputs);
    ADD_ON("cpu cuda", knows_vectors_neighbours_and_integers, 1);
    ADD_ON("sim cuda", fuses, 1);
    ADD(keeps_labels_of_64_bits_apart_unless_they_were_cast);
    ADD(errors_quote_only_the_formula);
}
