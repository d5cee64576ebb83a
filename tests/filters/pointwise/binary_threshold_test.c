#include "support/images.h"

#include <math.h>

START_TEST(includes_both_ends_and_no_nan)
{
    vxg_image *in = IMAGE(VXG_F32, "6", 0.09, 0.1, 0.3, 0.31, NAN, INFINITY);
    vxg_image *out =
        RUN("binary_threshold 0.1 upper_threshold=0.3 inside_value=200 outside_value=7", in);
    ck_assert_int_eq(vxg_image_info(out)->type, VXG_U8);
    assert_values(out, 7, 200, 200, 7, 7, 7);
    assert_values(RUN("binary_threshold -inf upper_threshold=inf", in), 1, 1, 1, 1, 0, 1);
}
END_TEST

START_TEST(compares_integers_by_value)
{
    vxg_image *in = IMAGE(VXG_U8, "4", 0, 2, 3, 255);
    assert_values(RUN("binary_threshold 2.9 upper_threshold=3.9", in), 0, 0, 1, 0);
    assert_values(RUN("binary_threshold 0.5", in), 0, 1, 1, 1);
    assert_values(RUN("binary_threshold 2.1 upper_threshold=2.9", in), 0, 0, 0, 0);
    assert_values(
        RUN("binary_threshold -2.5 upper_threshold=-0.5", IMAGE(VXG_I8, "4", -3, -2, -1, 0)), 0, 1,
        1, 0);
    assert_values(RUN("binary_threshold -1000 upper_threshold=1000", in), 1, 1, 1, 1);
    assert_values(RUN("binary_threshold 256 upper_threshold=1000", in), 0, 0, 0, 0);
    assert_values(RUN("binary_threshold -9 upper_threshold=-1", in), 0, 0, 0, 0);
}
END_TEST

START_TEST(tells_neighbouring_64_bit_integers_apart)
{
    vxg_image *in = image_of_samples(shape_info(VXG_U64, "3"),
                                     (uint64_t[]){UINT64_MAX - 2, UINT64_MAX - 1, UINT64_MAX});
    assert_values(
        RUN("binary_threshold 18446744073709551614 upper_threshold=18446744073709551614", in), 0, 1,
        0);
}
END_TEST

START_TEST(serves_every_type)
{
    assert_values(RUN("binary_threshold 5 upper_threshold=100",
                      IMAGE(VXG_U8 + _i, "2x1x1x2", 4, 5, 100, 101)),
                  0, 1, 1, 0);
}
END_TEST

START_TEST(refuses_an_empty_interval_and_vectors)
{
    assert_fails(TRY_RUN("binary_threshold 300", IMAGE(VXG_I16, "1", 0)), VXG_ERROR_ARGUMENT,
                 "is above");
    assert_fails(TRY_RUN("binary_threshold nan", IMAGE(VXG_I16, "1", 0)), VXG_ERROR_ARGUMENT,
                 "nan");
    assert_fails(TRY_RUN("binary_threshold", IMAGE(VXG_I16, "1:2", 0, 0)), VXG_ERROR_MISMATCH,
                 "2 components");
}
END_TEST

TESTS(binary_threshold)
{
    ADD_FOR_DEVICES(includes_both_ends_and_no_nan);
    ADD_FOR_DEVICES(compares_integers_by_value);
    ADD_FOR_DEVICES(tells_neighbouring_64_bit_integers_apart);
    ADD_LOOP(serves_every_type, 10);
    ADD(refuses_an_empty_interval_and_vectors);
}
