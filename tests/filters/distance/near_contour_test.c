#include "support/images.h"

static vxg_image *drawn(const char *grid, const char *formula)
{
    return RUN_ON("cpu", formatted("constant size=%s ! expression '%s'", grid, formula));
}

/* The level is the line 3 x + 4 y = 19.5, which is 0.5 from the voxel at (2, 4). */
START_TEST(measures_across_an_oblique_level)
{
    vxg_image *ramp = drawn("7,9", "1e20 * (3 * index[0] + 4 * index[1])");
    vxg_image *near = RUN("iso_contour_distance 19.5e20 far_value=6", ramp);
    ck_assert_double_eq_tol(sample_at(near, 4 * 7 + 2), 0.5, 1e-5);
    ck_assert_double_eq_tol(sample_at(near, 3 * 7 + 2), -0.3, 1e-5);
    ck_assert_double_eq(sample_at(near, 0), -6);
    ck_assert_double_eq(sample_at(near, 7 * 9 - 1), 6);
}
END_TEST

START_TEST(stripes_and_nan_have_a_result)
{
    assert_values(RUN("iso_contour_distance", IMAGE(VXG_F32, "6x1", -1, 1, -1, 1, -1, 1)), -0.5,
                  0.5, -0.5, 0.5, -0.5, 0.5);
    assert_values(RUN("iso_contour_distance", IMAGE(VXG_F32, "5x1", 1, NAN, -1, -1, 0)), 10, NAN,
                  -10, -10, 0);
}
END_TEST

START_TEST(a_chamfer_distance_adds_steps)
{
    const double step = 0.92644;
    vxg_image *edge = IMAGE(VXG_U8, "5x1", 9, 9, 3, 3, 3);
    assert_values_close(RUN("approximate_signed_distance_map inside_value=9 outside_value=3", edge),
                        1e-6, -2 * step + 0.5, -step + 0.5, step - 0.5, 2 * step - 0.5,
                        3 * step - 0.5);
    assert_values(RUN("approximate_signed_distance_map", drawn("2,1", "0")), 3, 3);
    vxg_image *map = RUN("approximate_signed_distance_map", drawn("9,9,9", "sum(index) == 0"));
    ck_assert_double_eq_tol(sample_at(map, 728) - sample_at(map, 728 - 91), 1.65849, 1e-5);
    ck_assert_double_eq_tol(sample_at(map, 80) - sample_at(map, 80 - 10), 1.34065, 1e-5);
    assert_fails(TRY_RUN("approximate_signed_distance_map inside_value=0", edge),
                 VXG_ERROR_ARGUMENT, "both 0");
    assert_fails(TRY_RUN("approximate_signed_distance_map", drawn("2,1", "nan")),
                 VXG_ERROR_ARGUMENT, "in0 holds a NaN");
}
END_TEST

TESTS(near_contour)
{
    ADD_ON("cpu cuda", measures_across_an_oblique_level, 1);
    ADD_ON("cpu cuda", stripes_and_nan_have_a_result, 1);
    ADD_ON("cpu cuda", a_chamfer_distance_adds_steps, 1);
}
