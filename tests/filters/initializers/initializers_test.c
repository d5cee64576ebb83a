#include "support/images.h"

#include <voxgraft/transform.h>

#include <math.h>

static void require_mapping(vxg_filter *maker, const double from[3], const double to[3],
                            double tolerance)
{
    double got[3] = {0};
    assert_ok(vxg_update(maker));
    assert_ok(vxg_transform_points(vxg_output_object(maker, "transform"), 1, from, got));
    for (int axis = 0; axis < 3; axis++)
        ck_assert_double_eq_tol(got[axis], to[axis], tolerance);
}

#define POINT(...) ((const double[3]){__VA_ARGS__})

/* The second image is a CT's: its background is far below 0. */
START_TEST(centres_grids_and_masses)
{
    vxg_image *fixed = IMAGE(VXG_F32, "3x1", 0, 1, 3);
    vxg_image *moving = IMAGE(VXG_F32, "2x2", -1000, -1000, 50, -1000);
    const char *call = "centered_transform_initializer in1=@in1 operation_mode=%s";
    require_mapping(BUILD(formatted(call, "geometry"), fixed, moving), POINT(1, 0), POINT(0.5, 0.5),
                    1e-14);
    require_mapping(BUILD(formatted(call, "moments"), fixed, moving), POINT(1.75, 0), POINT(0, 1),
                    1e-14);
    assert_fails(TRY_RUN(formatted(call, "moments"), fixed, IMAGE(VXG_F32, "2x1", 0, 0)),
                 VXG_ERROR_ARGUMENT, "in1 has no centre of mass, since it is empty");
    assert_fails(TRY_RUN(formatted(call, "moments"), IMAGE(VXG_F32, "2x1", 0, NAN), moving),
                 VXG_ERROR_ARGUMENT, "in0 has no centre of mass, since it holds a NaN");
}
END_TEST

START_TEST(matches_principal_axes)
{
    vxg_image *box = RUN("constant size=7,5,3 ! expression 1");
    vxg_image *turned =
        RUN("change_information output_direction=0.8,-0.6,0,0.6,0.8,0,0,0,1 output_origin=9", box);
    require_mapping(
        BUILD("centered_versor_transform_initializer in1=@in1 compute_rotation=1", box, turned),
        POINT(10, 0, 1), POINT(17, 15, 10), 1e-12);
}
END_TEST

/* A quarter turn about z and a shift by 5, and for the last two a scale of 2. */
START_TEST(fits_landmarks)
{
    static const char *const kinds[] = {"euler", "versor_rigid", "similarity", "affine"};
    const int scale = _i < 2 ? 1 : 2;
    require_mapping(
        BUILD(formatted("landmark_based_transform_initializer %s landmark_weight=1,1,2,1,0 "
                        "fixed_landmarks=0,0,0,1,0,0,0,1,0,0,0,1,3,3,3 "
                        "moving_landmarks=5,0,0,5,%d,0,%d,0,0,5,0,%d,9,9,9",
                        kinds[_i], scale, 5 - scale, scale)),
        POINT(1, 2, 3), POINT(5 - 2 * scale, scale, 3 * scale), 1e-12);
}
END_TEST

START_TEST(bends_through_a_landmark)
{
    require_mapping(BUILD("landmark_based_transform_initializer bspline fixed_landmarks=-2,3 "
                          "moving_landmarks=-1,5",
                          RUN("constant size=9,8 direction=0,-1,1,0")),
                    POINT(-2, 3), POINT(-1, 5), 1e-12);
}
END_TEST

START_TEST(refuses_landmarks_that_leave_it_open)
{
    const char *call = "landmark_based_transform_initializer %s fixed_landmarks=0,0,0,1,1,1,2,2,%d "
                       "moving_landmarks=0,0,0,1,1,1,2,2,2";
    assert_fails(TRY_RUN(formatted(call, "euler", 2)), VXG_ERROR_ARGUMENT, "lie on one line");
    assert_fails(TRY_RUN(formatted(call, "affine", 3)), VXG_ERROR_ARGUMENT, "lie in one plane");
    assert_fails(TRY_RUN(formatted(call, "bspline", 3)), VXG_ERROR_ARGUMENT, "needs the fixed");
    assert_fails(TRY_RUN(formatted(call, "euler dimension=2", 3)), VXG_ERROR_ARGUMENT,
                 "both need 2 for each point");
}
END_TEST

START_TEST(lays_a_mesh_over_a_mirrored_image)
{
    vxg_filter *maker = BUILD("bspline_transform_initializer transform_domain_mesh_size=2,1",
                              RUN("constant size=4,2 direction=-1,0,0,1"));
    double grid[10];
    assert_ok(vxg_update(maker));
    ck_assert_int_eq(vxg_transform_fixed_parameters(vxg_output_object(maker, "transform"), grid),
                     10);
    assert_values(image_of_samples(shape_info(VXG_F64, "10"), grid), 5, 4, -5.75, -2.875, 2.125,
                  2.25, 1, 0, 0, 1);
}
END_TEST

TESTS(initializers)
{
    ADD_ON("cpu cuda", centres_grids_and_masses, 1);
    ADD_ON("cpu cuda", matches_principal_axes, 1);
    ADD_ON("cpu", fits_landmarks, 4);
    ADD_ON("cpu", bends_through_a_landmark, 1);
    ADD_ON("cpu", refuses_landmarks_that_leave_it_open, 1);
    ADD_ON("cpu", lays_a_mesh_over_a_mirrored_image, 1);
}
