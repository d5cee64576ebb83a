#include "support/images.h"

#include <float.h>

#define FAR (DBL_MAX / 2)

static vxg_image *drawn(const char *grid, const char *formula)
{
    return RUN_ON("cpu", formatted("constant size=%s ! expression '%s'", grid, formula));
}

/* A voxel with two neighbours at t is reached at t + 1 / sqrt(2). */
START_TEST(solves_the_upwind_equation)
{
    const double corner = 1 + sqrt(0.5);
    assert_values_close(RUN("fast_marching trial_points=1,1", drawn("3,3", "1")), 1e-6, corner, 1,
                        corner, 1, 0, 1, corner, 1, corner);
    /* (t - 4)^2 / 9 + (t - 3)^2 / 16 = 1 */
    assert_values_close(
        RUN("fast_marching trial_points=0,0 normalization_factor=5", drawn("2,2 spacing=3,4", "5")),
        1e-5, 0, 3, 4, (91 + sqrt(3456)) / 25);
}
END_TEST

START_TEST(is_exact_for_a_plane_in_f64)
{
    vxg_image *plane =
        drawn("9,8,7 output_pixel_type=f64 spacing=1,2,0.5", "1e6 * (index[2] - 2.25)");
    assert_close(RUN("reinitialize_level_set", plane), RUN_ON("cpu", "expression a/2e6", plane),
                 1e-14);
}
END_TEST

/* A seed keeps its time although the front comes earlier, and the last mention counts. */
START_TEST(seeds_keep_their_times)
{
    assert_values(RUN("fast_marching trial_points=0,0,2,0,2,0 initial_trial_values=-1,3,9",
                      drawn("5,1", "1")),
                  -1, 0, 9, 10, 11);
}
END_TEST

/* The voxels just beyond the stop have their times too. */
START_TEST(stops_at_a_time_or_a_wall)
{
    vxg_image *even = drawn("5,1", "1");
    assert_values(RUN("fast_marching trial_points=0,0 stopping_value=2", even), 0, 1, 2, 3, FAR);
    assert_values(RUN("fast_marching_base trial_points=0,0 stopping_value=2", even), 0, 1, 2,
                  FLT_MAX, FLT_MAX);
    assert_values(
        RUN("fast_marching trial_points=2,0", IMAGE(VXG_F32, "7x1", 1, 0, 0, -2, 4, NAN, 1)), FAR,
        FAR, 0, 0.5, 0.75, FAR, FAR);
    assert_values_close(
        RUN("fast_marching trial_points=0,0 ! expression 'a < 1e-20 ? 0 : a / 1e30'",
            IMAGE(VXG_F32, "3x1", 1, INFINITY, 1e-30)),
        1e-6, 0, 0, 1);
}
END_TEST

/* The corridor winds through every second row, across many tiles. */
START_TEST(follows_a_serpentine)
{
    vxg_image *corridor =
        drawn("70,69", "y = i64(index[1]) & 3; !(y & 1) || index[0] == (y == 1 ? 69 : 0)");
    ck_assert_double_eq(sample_at(RUN("fast_marching trial_points=0,0", corridor), 69 * 70 - 1),
                        35 * 69 + 68);
}
END_TEST

/* Tiles are taken in another order for a mirrored image, and the bits must not tell. */
START_TEST(does_not_depend_on_the_order)
{
    vxg_info info = shape_info(VXG_F32, "40x30x20");
    info.spacing[2] = 3;
    vxg_image *speed = RUN_ON("cpu", "exp", random_image_between(info, 1, -4, 4));
    assert_close(
        RUN("flip flip_axes=1 ! fast_marching trial_points=36,25,14 ! flip flip_axes=1", speed),
        RUN_ON("cpu", "fast_marching trial_points=3,4,5", speed), 0);
}
END_TEST

#define TO_TARGETS                                                                                 \
    "fast_marching_upwind_gradient name=march trial_points=2,0 target_points=7,0,4,0,4,0,1,0 "

START_TEST(stops_after_targets)
{
    vxg_image *speed = drawn("9,1", "0.5");
    vxg_filter *last = BUILD(TO_TARGETS "number_of_targets=2 target_offset=2", speed);
    assert_values(updated_output(last), 4, 2, 0, 2, 4, 6, 8, FAR, FAR);
    ck_assert_double_eq(updated_measurement(last, "target_value"), 4);
    assert_values(RUN(TO_TARGETS "number_of_targets=1 , @march.1 ! cast f64", speed), 0, 0, -2, 0,
                  0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    ck_assert_double_eq(
        updated_measurement(BUILD(TO_TARGETS "number_of_targets=9", speed), "target_value"), 10);
    ck_assert_double_eq(updated_measurement(BUILD(TO_TARGETS, speed), "target_value"), 12);
    ck_assert_double_eq(
        updated_measurement(BUILD(TO_TARGETS "number_of_targets=1", drawn("9,1", "0")),
                            "target_value"),
        INFINITY);
}
END_TEST

/* The host takes these few voxels from a heap, and fast_marching propagates. */
START_TEST(near_targets_give_the_bits_of_a_march_to_that_time)
{
    static const vxg_type types[] = {VXG_F32, VXG_F64, VXG_U8, VXG_I32};
    const bool is_flat = _i % 2;
    const char *seeds =
        formatted("trial_points=%s initial_trial_values=0.1,0.02 normalization_factor=1.3",
                  is_flat ? "9,0,11,2,9,0" : "9,0,5,11,2,5,9,0,5");
    vxg_image *speed =
        random_image_between(shape_info(types[_i], is_flat ? "150x130" : "50x40x30"), 1, 0, 20);
    vxg_filter *near = BUILD(formatted("fast_marching_upwind_gradient %s target_points=%s "
                                       "number_of_targets=2 target_offset=0.125",
                                       seeds, is_flat ? "7,1,7,1,13,3" : "7,1,5,7,1,5,13,3,6"),
                             speed);
    const double time = updated_measurement(near, "target_value");
    vxg_image *wanted =
        RUN(formatted("fast_marching %s stopping_value=%.17g", seeds, time + 0.125), speed);
    assert_same(vxg_output(near, 0), wanted);
    ck_assert_double_eq(time, fmax(sample_at(wanted, is_flat ? 157 : 10057),
                                   sample_at(wanted, is_flat ? 463 : 12163)));
}
END_TEST

START_TEST(fronts_collide_between_their_seeds)
{
    vxg_image *speed = drawn("7,1", "0.5");
    const char *call = "colliding_fronts seed_points1=1,0 seed_points2=4,0 negative_epsilon=-0.5";
    assert_values(RUN(call, speed), 0, -0.5, -4, -4, -0.5, 0, 0);
    assert_values(RUN(formatted("%s apply_connectivity=0", call), speed), 4, -0.5, -4, -4, -0.5, 4,
                  4);
    assert_values(RUN(formatted("%s apply_connectivity=0 stop_on_targets=1", call), speed), 0, -0.5,
                  -4, -4, -0.5, 0, 0);
}
END_TEST

static double count_unreached(const char *call, vxg_image *speed)
{
    return updated_measurement(
        BUILD(formatted("fast_marching_base %s ! expression 'a > 1e30' ! statistics", call), speed),
        "sum");
}

START_TEST(keeps_the_topology)
{
    vxg_image *line = drawn("7,1", "1"), *ring = drawn("5,5", "sum(abs(index - 2) == 2) > 0");
    ck_assert_double_eq(count_unreached("trial_points=2,0", ring), 9);
    ck_assert_double_eq(count_unreached("trial_points=2,0 topology_check=no_handles", ring), 10);
    assert_values(RUN("fast_marching_base trial_points=0,0,6,0 topology_check=no_handles", line), 0,
                  1, 2, 3, 2, 1, 0);
    assert_values(RUN("fast_marching_base trial_points=0,0,6,0 topology_check=strict", line), 0, 1,
                  2, FLT_MAX, 2, 1, 0);
    /* The middle voxel would meet the last seed at a corner alone. */
    vxg_image *cube = drawn("3,2,2", "sum(index) == 1 && index[0] == 1");
    ck_assert_double_eq(count_unreached("trial_points=0,0,0,2,1,1", cube), 9);
    ck_assert_double_eq(count_unreached("trial_points=0,0,0,2,1,1 topology_check=strict", cube),
                        10);
}
END_TEST

START_TEST(reinitializes_a_level_set)
{
    vxg_image *steep = IMAGE(VXG_F32, "6x1", 0, 9, 13, 99, 50, 70);
    assert_values(RUN("reinitialize_level_set 10", steep), -1.25, -0.25, 0.75, 1.75, 2.75, 3.75);
    assert_values(
        RUN("reinitialize_level_set 10 narrow_banding=1 output_narrow_bandwidth=0", steep), -1.25,
        -0.25, 0.75, 1.75, FLT_MAX, FLT_MAX);
    assert_values(RUN("reinitialize_level_set", IMAGE(VXG_U8, "4x1", 0, 0, 1, 1)), 0, 0, 1, 2);
    assert_values(RUN("reinitialize_level_set 5", drawn("2,1", "1")), -FLT_MAX / 2, -FLT_MAX / 2);
}
END_TEST

static const char *const refusals[][2] = {
    {"fast_marching", "trial_points has no seed"},
    {"fast_marching trial_points=1,4", "seed 1 of trial_points lies outside"},
    {"fast_marching trial_points=1,1,1", "each seed needs 2"},
    {"fast_marching trial_points=1,1 initial_trial_values=1,2", "2 values for 1 trial point"},
    {"fast_marching_base trial_points=1,1 normalization_factor=0", "normalization_factor"},
    {"fast_marching_upwind_gradient trial_points=1,1 number_of_targets=1", "target_points has no"},
    {"colliding_fronts seed_points1=1,1", "seed_points2 has no seed"},
    {"expression nan ! reinitialize_level_set", "in0 holds a NaN"}};

START_TEST(refuses)
{
    assert_fails(TRY_RUN(refusals[_i][0], drawn("4,4", "1")), VXG_ERROR_ARGUMENT, refusals[_i][1]);
}
END_TEST

TESTS(fast_marching)
{
    ADD_FOR_DEVICES(solves_the_upwind_equation);
    ADD_FOR_DEVICES(seeds_keep_their_times);
    ADD_ON("cpu cuda", is_exact_for_a_plane_in_f64, 1);
    ADD_ON("cpu cuda", stops_at_a_time_or_a_wall, 1);
    ADD_ON("cpu cuda", follows_a_serpentine, 1);
    ADD_ON("cpu cuda", does_not_depend_on_the_order, 1);
    ADD_ON("cpu cuda", stops_after_targets, 1);
    ADD_ON("cpu cuda", near_targets_give_the_bits_of_a_march_to_that_time, 4);
    ADD_ON("cpu cuda", fronts_collide_between_their_seeds, 1);
    ADD_ON("cpu cuda", keeps_the_topology, 1);
    ADD_ON("cpu cuda", reinitializes_a_level_set, 1);
    ADD_ON("cpu", refuses, COUNT(refusals));
}
