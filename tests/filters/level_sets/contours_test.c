#include "support/images.h"

#define RADIUS "norm(index - [15, 14])"

static vxg_image *drawn(const char *grid, const char *formula)
{
    return RUN_ON("cpu", formatted("constant size=%s ! expression '%s'", grid, formula));
}

/* Where a level set that rises along its first row passes 0. */
static double front_in(vxg_image *level_set)
{
    int x = 0;
    while (sample_at(level_set, x + 1) < 0)
        x++;
    return x + sample_at(level_set, x) / (sample_at(level_set, x) - sample_at(level_set, x + 1));
}

static double front_after(const char *call, const char *grid, double start, const char *feature)
{
    return front_in(RUN(formatted("%s in1=@in1 maximum_rms_error=0", call),
                        drawn(grid, formatted("index[0] - %g", start)), drawn(grid, feature)));
}

/* An iteration moves the front by a quarter of a voxel. Neither term acts where the potential is 0.
 */
START_TEST(shape_detection_rests_where_the_potential_is_0)
{
    const char *call = "shape_detection_level_set number_of_iterations=";
    ck_assert_double_eq_tol(front_after(formatted("%s8", call), "20,1", 3.125, "0.3"), 5.125, 1e-5);
    ck_assert_double_eq_tol(front_after(formatted("%s99", call), "20,1", 3.125, "index[0] < 9"),
                            8.625, 1e-5);
    vxg_image *circle = drawn("31,29", RADIUS " - 9");
    assert_close(RUN(formatted("%s20 in1=@in1", call), circle, drawn("31,29", "0")),
                 RUN(formatted("%s0 in1=@in1", call), circle, circle), 0);
}
END_TEST

#define VALLEY "square(index[0] - 12.5) / 99"
#define CONTOUR "geodesic_active_contour_level_set propagation_scaling=0 number_of_iterations=60 "

/* From either side. With a flipped direction, ITK's drift goes the wrong way. */
START_TEST(an_active_contour_slides_into_a_valley)
{
    const char *flipped = "25,1 direction=-1,0,0,1";
    ck_assert_double_eq_tol(front_after(CONTOUR, "25,1", 8.2, VALLEY), 12.5, 0.26);
    ck_assert_double_eq_tol(front_after(CONTOUR, "25,1", 15.2, VALLEY), 12.5, 0.26);
    ck_assert_double_eq_tol(front_after(CONTOUR, flipped, 8.2, VALLEY), 12.5, 0.26);
    ck_assert_double_eq_tol(front_after(CONTOUR, "25,1 direction=0,-1,1,0", 8.2, VALLEY), 12.5,
                            0.26);
    ck_assert_double_lt(front_after(CONTOUR "match_itk=1", flipped, 8.2, VALLEY), 3);
}
END_TEST

#define RISE "100 * tanh((index[0] - 12) / 3)"

START_TEST(fronts_find_an_edge)
{
    const char *canny = "canny_segmentation_level_set threshold=10 propagation_scaling=0 "
                        "advection_scaling=-1 number_of_iterations=60";
    for (int side = -1; side <= 1; side += 2) {
        ck_assert_double_eq_tol(
            front_after("laplacian_segmentation_level_set number_of_iterations=60", "25,1",
                        12 + 3.2 * side, RISE),
            12, 0.26);
        ck_assert_double_eq_tol(front_after(canny, "25,1", 12 + 3.2 * side, RISE), 12, 0.26);
        ck_assert_double_eq_tol(
            front_after(canny, "25,1 direction=-1,0,0,1", 12 + 3.2 * side, RISE), 12, 0.26);
        ck_assert_double_eq_tol(
            front_after(canny, "25,1 direction=0,-1,1,0", 12 + 3.2 * side, RISE), 12, 0.26);
    }
    ck_assert_double_eq_tol(
        front_after("canny_segmentation_level_set iso_surface_value=2 number_of_iterations=0",
                    "25,1", 3.25, RISE),
        5.25, 1e-5);
}
END_TEST

#define HEIGHT "(7.0625 + index[0] / 8 - index[1])"

/* Steps of 8 by 1 voxels become the straight line between them, whatever the spacing. */
START_TEST(anti_aliasing_straightens_a_staircase)
{
    vxg_image *mask = drawn("61,21 output_pixel_type=u8 spacing=1,5", "7 + 2 * (" HEIGHT " > 0)");
    assert_close(RUN("anti_alias_binary number_of_iterations=100 maximum_rms_error=0 ! expression "
                     "'abs(" HEIGHT ") < 1 && abs(index[0] - 30) < 20 ? a - " HEIGHT " : 0'",
                     mask),
                 drawn("61,21", "0"), 0.02);
}
END_TEST

/* As in ITK, the result lacks the region's outermost voxels. */
START_TEST(chan_and_vese_part_two_values)
{
    const char *call = "scalar_chan_and_vese_dense_level_set in1=@in1 number_of_iterations=3";
    vxg_image *start = drawn("12,1", "index[0] - 2.5");
    assert_values(RUN(call, start, drawn("12,1", "index[0] < 7 ? 200 : 10")), 1, 1, 1, 1, 1, 1, 0,
                  0, 0, 0, 0, 0);
    assert_values(RUN(call, drawn("2,1", "5"), drawn("2,1", "7")), 0, 0);
    assert_fails(TRY_RUN(call, start, drawn("12,1", "nan")), VXG_ERROR_ARGUMENT, "in1 holds a NaN");
}
END_TEST

/* Fronts everywhere, and on the border: lists are full, and a device fills them in any order. */
START_TEST(noise_gives_the_same_bits_everywhere)
{
    const char *call = "shape_detection_level_set in1=@in1 number_of_iterations=9";
    vxg_image *start = random_image(shape_info(VXG_F32, "70x61"), 1);
    vxg_image *speed = random_image(shape_info(VXG_F32, "70x61"), 2);
    vxg_filter *there = BUILD(call, start, speed);
    vxg_filter *here = build_pipeline("cpu", call, start, speed, NULL);
    assert_same(updated_output(there), updated_output(here));
    ck_assert_double_eq(updated_measurement(there, "rms_change"),
                        updated_measurement(here, "rms_change"));
}
END_TEST

TESTS(level_set_contours)
{
    ADD_ON("cpu cuda", shape_detection_rests_where_the_potential_is_0, 1);
    ADD_ON("cpu cuda", an_active_contour_slides_into_a_valley, 1);
    ADD_ON("cpu cuda", fronts_find_an_edge, 1);
    ADD_ON("cpu cuda", anti_aliasing_straightens_a_staircase, 1);
    ADD_ON("cpu cuda", chan_and_vese_part_two_values, 1);
    ADD_ON("sim cuda", noise_gives_the_same_bits_everywhere, 1);
}
