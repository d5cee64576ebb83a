#include "support/images.h"

#define SEGMENT "threshold_segmentation_level_set in1=@in1 lower_threshold=50 upper_threshold=150 "
#define RADIUS "norm(index - [15, 14])"

static vxg_image *drawn(const char *grid, const char *formula)
{
    return RUN_ON("cpu", formatted("constant size=%s ! expression '%s'", grid, formula));
}

/* At any speed, an iteration moves it by a quarter of a voxel. Two layers lie on each side. */
START_TEST(a_straight_front_moves_evenly)
{
    const char *grid = "12,1 spacing=2";
    vxg_image *start = drawn(grid, "7 * (index[0] - 5.125)"), *feature = drawn(grid, "60");
    vxg_filter *last = BUILD(SEGMENT "number_of_iterations=5", start, feature);
    assert_values_close(updated_output(last), 1e-5, -6, -6, -6, -6, -4.75, -2.75, -0.75, 1.25, 3.25,
                        6, 6, 6);
    ck_assert_double_eq_tol(updated_measurement(last, "rms_change"), 0.5, 1e-6);
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 5);
    assert_values_close(
        RUN(SEGMENT "number_of_iterations=5 reverse_expansion_direction=1", start, feature), 1e-5,
        -6, -6, -3.75, -1.75, 0.25, 2.25, 4.25, 6, 6, 6, 6, 6);
}
END_TEST

/* From inside and outside, from masks, and in any unit of length. */
static const char *const starts[][2] = {{"31,29", RADIUS " - 3"},
                                        {"31,29", RADIUS " - 12"},
                                        {"31,29", "real(" RADIUS " > 3)"},
                                        {"31,29", "-real(" RADIUS " < 3)"},
                                        {"31,29 spacing=0.01", RADIUS " - 3"}};

START_TEST(settles_on_the_threshold)
{
    const char *grid = starts[_i][0];
    vxg_filter *last = BUILD(SEGMENT "curvature_scaling=0", drawn(grid, starts[_i][1]),
                             drawn(grid, "clamp(50 + 20 * (8.3 - " RADIUS "), 0, 100)"));
    assert_close(RUN_ON("cpu", "expression 'a < 0'", updated_output(last)),
                 drawn(grid, RADIUS " < 8.3"), 0);
}
END_TEST

/* The speed in the channel is 1, and the front there has a curvature of about 1. */
START_TEST(curvature_stops_a_leak)
{
    vxg_image *feature = drawn("31,29", RADIUS " < 6 ? 100 : abs(index[1] - 14) < 2 ? 51 : 0");
    for (int curvature = 0; curvature <= 10; curvature += 10) {
        vxg_image *result =
            RUN(formatted(SEGMENT "curvature_scaling=%d maximum_rms_error=0", curvature),
                drawn("31,29", RADIUS " - 3"), feature);
        ck_assert_double_lt(sample_at(result, 14 * 31 + 19), 0);
        ck_assert_int_eq(sample_at(result, 14 * 31 + 23) < 0, curvature == 0);
    }
}
END_TEST

START_TEST(without_a_front_nothing_moves)
{
    vxg_filter *last = BUILD(SEGMENT, drawn("2,2", "5"), drawn("2,2", "100"));
    assert_values(updated_output(last), 3, 3, 3, 3);
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 1);
}
END_TEST

START_TEST(does_not_wait_for_each_iteration)
{
    vxg_filter *last = BUILD(SEGMENT "number_of_iterations=100", drawn("64,1", "index[0] - 5.125"),
                             drawn("64,1", "60"));
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 100);
    ck_assert_int_le(vxg_pipeline_count(pipeline_of(last), VXG_WAITS), 12);
    ck_assert_int_le(vxg_pipeline_count(pipeline_of(last), VXG_FILTERS_RUN), 70);
}
END_TEST

START_TEST(a_nan_counts_only_where_the_front_meets_it)
{
    vxg_image *start = drawn("12,1", "index[0] - 2.125");
    vxg_image *feature = drawn("12,1", "index[0] == 8 ? nan : 60");
    assert_ok(TRY_RUN(SEGMENT "number_of_iterations=4", start, feature));
    assert_fails(TRY_RUN(SEGMENT, start, feature), VXG_ERROR_ARGUMENT, "the front has met a NaN");
    assert_fails(TRY_RUN(SEGMENT, feature, start), VXG_ERROR_ARGUMENT, "in0 holds a NaN");
    assert_fails(
        TRY_RUN("threshold_segmentation_level_set in1=@in1 upper_threshold=-9", start, start),
        VXG_ERROR_ARGUMENT, "lower_threshold=0 is above upper_threshold=-9");
}
END_TEST

TESTS(threshold_level_set)
{
    ADD_FOR_DEVICES(a_straight_front_moves_evenly);
    ADD_ON("cpu cuda", settles_on_the_threshold, COUNT(starts));
    ADD_ON("cpu cuda", curvature_stops_a_leak, 1);
    ADD_ON("cpu cuda", without_a_front_nothing_moves, 1);
    ADD_ON("sim cuda", does_not_wait_for_each_iteration, 1);
    ADD_FOR_DEVICES(a_nan_counts_only_where_the_front_meets_it);
}
