#include "inner_product.h"

#include <math.h>

static vxg_info centred(const char *shape, double x, double y, double z)
{
    vxg_info info = shape_info(VXG_F32, shape);
    for (int axis = 0; axis < 3; axis++) {
        info.spacing[axis] = (double[]){x, y, z}[axis];
        info.origin[axis] = -0.5 * (double)(info.size[axis] - 1) * info.spacing[axis];
    }
    return info;
}

/* The phantom's middle holds only the skull and the brain along x. */
START_TEST(the_phantom_has_known_chords)
{
    const char *ray = "project_shepp_logan size=1 scale=100 geometry=orbit:views=1,first_angle=90";
    double whole = 2 * 138 - 0.98 * 132.48;
    assert_values_close(RUN(formatted("%s,source_y=0", ray)), 1e-4, whole);
    assert_values_close(RUN(formatted("%s,sdd=0", ray)), 1e-4, whole);
    assert_values_close(RUN(formatted("%s,sdd=0,sid=1", ray)), 1e-4, whole);
    assert_values_close(RUN(formatted("%s,sdd=1000", ray)), 1e-4, whole / 2);
    assert_values(RUN(formatted("%s,proj_iso_y=200", ray)), 0);
    assert_values_close(RUN("project_shepp_logan scale=100 geometry=orbit:views=1,first_angle=90",
                            IMAGE(VXG_F32, "1x1x1", 5)),
                        1e-4, whole + 5);
}
END_TEST

START_TEST(a_volume_ends_at_its_outer_centres)
{
    vxg_image *ones = random_image_between(centred("5x6x7", 2, 3, 4), 0, 1, 1);
    const char *ray = "forward_projection size=1 geometry=orbit:";
    assert_values_close(RUN(formatted("%sviews=4", ray), ones), 1e-5, 24, 8, 24, 8);
    assert_values_close(RUN(formatted("%sviews=1,out_angle=90", ray), ones), 1e-5, 15);
    assert_values_close(RUN(formatted("%sviews=1,first_angle=45", ray), ones), 1e-5, 8 * sqrt(2));
    assert_values_close(RUN(formatted("%sviews=2,sdd=0,sid=1", ray), ones), 1e-5, 24, 24);
    /* The source and the detector lie inside. */
    assert_values_close(RUN(formatted("%sviews=1,sid=3,sdd=10", ray), ones), 1e-5, 10);
    assert_values_close(RUN(formatted("%sviews=1,sid=0.5,sdd=1", ray), ones), 1e-5, 1);
    assert_values(RUN(formatted("%sviews=1,sdd=0,proj_iso_x=4.01", ray), ones), 0);

    vxg_image *slice = random_image_between(centred("5x1x7", 2, 3, 4), 0, 1, 1);
    assert_values_close(RUN(formatted("%sviews=4", ray), slice), 1e-5, 24, 8, 24, 8);
}
END_TEST

START_TEST(a_detector_may_have_more_bands_than_a_grid_has_rows)
{
    vxg_image *ones = random_image_between(centred("5x6x7", 2, 3, 4), 0, 1, 1);
    vxg_image *column =
        RUN("forward_projection size=1,1048600 spacing=1e-6 geometry=orbit:views=1", ones);
    for (int64_t row = 1048599; row >= 0; row -= 9973)
        ck_assert_double_eq_tol(sample_at(column, row), 24, 1e-4);
}
END_TEST

static const char *const orbits[] = {
    "views=23,sid=90,sdd=140",
    "views=1,sid=90,sdd=140,first_angle=45",
    "views=5,sid=90,sdd=0,arc=180",
    "views=5,sid=90,sdd=140,rad_cyl=70",
    "views=5,sid=8,sdd=14",
    "views=5,sid=-90,sdd=-140,out_angle=50,in_angle=20,source_x=3,source_y=-2,proj_iso_x=4",
};

START_TEST(the_back_projector_is_the_adjoint)
{
    vxg_info grid = centred("17x40x13", 1.5, 0.7, 2.1);
    if (_i % 2) {
        double turn[3][3] = {{0.6, 0.8, 0}, {0, 0, 1}, {0.8, -0.6, 0}};
        for (int i = 0; i < 9; i++)
            grid.direction[i / 3][i % 3] = turn[i / 3][i % 3];
        grid.origin[0] = -18, grid.origin[2] = 1;
    }
    vxg_image *x = random_image_between(grid, 1, -1, 1);
    vxg_image *ax = RUN(
        formatted("forward_projection geometry=orbit:%s size=37,41 spacing=1.3,1.1", orbits[_i]),
        x);
    vxg_image *y = random_image_between(*vxg_image_info(ax), 2, -1, 1);
    vxg_image *aty =
        RUN(formatted("back_projection method=joseph geometry=orbit:%s in1=@in1", orbits[_i]), y,
            random_image_between(grid, 0, 0, 0));
    double norm = sqrt(inner_product(ax, ax));
    ck_assert_double_gt(norm, 10);
    ck_assert_double_eq_tol(inner_product(ax, y), inner_product(x, aty), 1e-5 * norm);
}
END_TEST

START_TEST(projecting_the_drawn_phantom_approaches_the_exact_result)
{
    const char *scan = formatted("geometry=orbit:%s size=11,7 spacing=3", orbits[_i]);
    vxg_image *exact = RUN(formatted("project_shepp_logan scale=20 %s", scan));
    vxg_image *drawn =
        RUN_ON("cpu", "draw_shepp_logan scale=20 size=61,81,101 spacing=0.5,0.5,0.4");
    vxg_image *got = RUN(formatted("forward_projection %s", scan), drawn);
    double squares = inner_product(exact, exact);
    double error = inner_product(got, got) - 2 * inner_product(got, exact) + squares;
    ck_assert_double_lt(sqrt(error / squares), 0.03);
}
END_TEST

START_TEST(the_order_of_the_axes_in_memory_does_not_matter)
{
    vxg_image *volume = random_image_between(centred("9x8x7", 1, 1.5, 2), 3, 0, 1);
    const char *project = "forward_projection geometry=orbit:views=7,first_angle=3 size=29,23";
    vxg_image *wanted = RUN(project, volume);
    for (int i = 0; i < 2; i++) {
        const char *order = i ? "order=1,2,0" : "order=2,0,1";
        vxg_image *turned = RUN_ON("cpu", formatted("permute_axes %s", order), volume);
        assert_close(RUN(project, turned), wanted, 1e-4);
    }
}
END_TEST

START_TEST(both_add_into_a_further_input)
{
    vxg_image *volume = random_image_between(centred("5x4x3", 1, 1, 1), 4, 0, 1);
    vxg_image *stack = random_image_between(centred("7x5x3", 1, 1, 1), 5, 0, 1);
    const char *forward = "forward_projection geometry=orbit:views=3";
    const char *back = "back_projection method=joseph geometry=orbit:views=3";
    assert_close(RUN(formatted("%s in1=@in1", forward), volume, stack),
                 RUN(formatted("%s size=7,5 ! add in1=@in1", forward), volume, stack), 1e-5);
    assert_close(RUN(formatted("%s in1=@in1", back), stack, volume),
                 RUN(formatted("%s size=5,4,3 ! add in1=@in1", back), stack, volume), 1e-5);
}
END_TEST

START_TEST(absurd_numbers_read_nothing)
{
    vxg_info grid = centred("3x3x3", 0.1, 0.1, 0.1);
    grid.direction[0][0] = grid.direction[1][1] = 0.6;
    grid.direction[0][1] = -(grid.direction[1][0] = 0.8);
    grid.direction[2][2] = 1;
    grid.origin[0] = grid.origin[1] = 1e308;
    assert_values(RUN("forward_projection size=1 geometry=orbit:views=3", random_image(grid, 0)), 0,
                  0, 0);
}
END_TEST

START_TEST(bad_grids_are_refused)
{
    vxg_image *volume = random_image(shape_info(VXG_F32, "3x3x3"), 0);
    assert_fails(TRY_RUN("forward_projection geometry=orbit:views=4 in1=@in1", volume, volume),
                 VXG_ERROR_MISMATCH, "the stack has 3 views, but the geometry has 4");
    assert_fails(TRY_RUN("forward_projection geometry=orbit:views=4", volume), VXG_ERROR_ARGUMENT,
                 "set size");
    assert_fails(
        TRY_RUN("constant size=32769,1,1 ! forward_projection geometry=orbit:views=1 size=1"),
        VXG_ERROR_UNSUPPORTED, "at most 32768");
}
END_TEST

TESTS(projectors)
{
    ADD_FOR_DEVICES(the_phantom_has_known_chords);
    ADD_FOR_DEVICES(a_volume_ends_at_its_outer_centres);
    ADD_ON("sim cuda", a_detector_may_have_more_bands_than_a_grid_has_rows, 1);
    ADD_ON("cpu sim cuda", the_back_projector_is_the_adjoint, COUNT(orbits));
    ADD_ON("cpu cuda", projecting_the_drawn_phantom_approaches_the_exact_result, COUNT(orbits));
    ADD_FOR_DEVICES(the_order_of_the_axes_in_memory_does_not_matter);
    ADD_FOR_DEVICES(both_add_into_a_further_input);
    ADD_FOR_DEVICES(absurd_numbers_read_nothing);
    ADD(bad_grids_are_refused);
}
