#include "filters/rank/windows.h"

#include <math.h>

START_TEST(gives_known_answers)
{
    assert_values(RUN("median", IMAGE(VXG_I16, "6", 9, -1, 5, 5, -300, 2)), 9, 5, 5, 5, 2, 2);
    assert_values(RUN("median", IMAGE(VXG_U8, "3x3", 1, 2, 3, 4, 200, 6, 7, 8, 9)), 2, 3, 3, 4, 6,
                  6, 7, 8, 9);
}
END_TEST

START_TEST(keeps_all_64_bits)
{
    const int64_t values[] = {INT64_MAX, INT64_MAX - 2, INT64_MAX - 1, INT64_MIN, INT64_MIN + 1};
    assert_samples(RUN("median", image_of_samples(shape_info(VXG_I64, "5"), values)), int64_t,
                   INT64_MAX, INT64_MAX - 1, INT64_MAX - 2, INT64_MIN + 1, INT64_MIN + 1);
}
END_TEST

START_TEST(ranks_nan_highest_and_minus_zero_below_zero)
{
    vxg_type type = _i ? VXG_F64 : VXG_F32;
    vxg_image *in = IMAGE(type, "9", 1, -NAN, INFINITY, NAN, -INFINITY, -0.0, 0.0, -0.0, 5);
    assert_same(RUN("median", in),
                IMAGE(type, "9", 1, INFINITY, NAN, INFINITY, -0.0, -0.0, -0.0, 0.0, 5));
}
END_TEST

static const window_case CASES[] = {
    /* Networks. */
    {VXG_F32, "70x19x18", {1, 1, 1}, NULL},
    {VXG_U16, "67x9x6", {2, 2, 2}, NULL},
    {VXG_I8, "131x37:3", {2, 1}, NULL},
    {VXG_I64, "5x4x3x3", {1, 0, 1, 1}, NULL},
    {VXG_U8, "2100", {3}, NULL},
    {VXG_I32, "1x9x1", {4, 4, 4}, NULL},
    {VXG_F64, "33x3x2", {0, 0, 0}, NULL},
    /* Bit planes on a device, and networks or sorted tiles on the host. */
    {VXG_I16, "41x9x7", {3, 3, 3}, NULL},
    {VXG_F64, "9x7x3x2:2", {1, 2, 1, 1}, NULL},
    {VXG_U8, "5x21", {8, 7}, NULL},
    /* Sorted tiles. */
    {VXG_I16, "19x6x5", {17, 2, 2}, NULL},
    {VXG_F32, "35x34:2", {16, 11}, NULL},
    {VXG_U64, "4x3x5x4", {1, 2, 2, 3}, NULL},
    {VXG_U8, "150", {400}, NULL},
    /* Weighted tiles. */
    {VXG_F64, "3x4x2", {12, 10, 11}, NULL},
    {VXG_U8, "70x2", {1, 700}, NULL},
};

START_TEST(equals_the_middle_of_the_sorted_window)
{
    const window_case *one = &CASES[_i];
    vxg_image *in = case_input(one);
    vxg_filter *median = BUILD(formatted("median radius=%s", case_radius(one)), in);
    assert_same(updated_output(median), plain_median(one, in));
}
END_TEST

/* Both rows count almost equally often, and the voxel's own row once more. */
START_TEST(takes_a_radius_of_millions)
{
    assert_values(RUN("median radius=0,9000000", IMAGE(VXG_U8, "2x2", 1, 8, 5, 3)), 1, 8, 5, 3);
}
END_TEST

START_TEST(gives_a_piece_the_same_bits)
{
    vxg_image *in = random_image(shape_info(VXG_I16, "19x10x9"), 1);
    const int64_t index[] = {9, 0, 1}, size[] = {10, 9, 7};
    static const char *const radii[] = {"1", "3", "17,2,2"};
    assert_region_agrees(BUILD(formatted("median radius=%s", radii[_i]), in), index, size);
}
END_TEST

START_TEST(follows_a_new_radius)
{
    vxg_filter *median = BUILD("median", IMAGE(VXG_I16, "6", 0, 0, 7, 7, 0, 0));
    assert_values(updated_output(median), 0, 0, 7, 7, 0, 0);
    assert_ok(vxg_set_integer(median, "radius", 2));
    assert_values(updated_output(median), 0, 0, 0, 0, 0, 0);
}
END_TEST

START_TEST(refuses_bad_radii)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "3x3x3"), 1);
    assert_fails(TRY_RUN("median radius=-1", in), VXG_ERROR_ARGUMENT, "radius=-1");
    assert_fails(TRY_RUN("median radius=1,2", in), VXG_ERROR_ARGUMENT, "radius");
    assert_fails(TRY_RUN("median radius=9000000", in), VXG_ERROR_ARGUMENT, "radius=9000000");
}
END_TEST

TESTS(median)
{
    ADD_FOR_DEVICES(gives_known_answers);
    ADD_FOR_DEVICES(keeps_all_64_bits);
    ADD_ON("cpu sim cuda", ranks_nan_highest_and_minus_zero_below_zero, 2);
    ADD_ON("cpu sim cuda", equals_the_middle_of_the_sorted_window, COUNT(CASES));
    ADD_FOR_DEVICES(takes_a_radius_of_millions);
    ADD_ON("cpu sim cuda", gives_a_piece_the_same_bits, 3);
    ADD_FOR_DEVICES(follows_a_new_radius);
    ADD(refuses_bad_radii);
}
