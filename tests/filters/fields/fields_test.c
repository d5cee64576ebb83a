#include "support/images.h"

#include <math.h>

#define MIDDLE " ! region_of_interest index=5,4 size=1"

/* The field (a x, b y) in space, on a grid of 11 x 9 whose middle lies at (2, 1). */
static vxg_image *stretch(const char *direction, double a, double b)
{
    return RUN_ON("cpu",
                  formatted("constant size=11,9 spacing=2,3 direction=%s ! expression "
                            "'[%g, %g] * (to_physical((index - [5, 4]) * spacing) + [2, 1])' "
                            "output_pixel_type=f64",
                            direction, a, b));
}

START_TEST(the_jacobian_is_the_change_of_area)
{
    const char *call = "displacement_field_jacobian_determinant %s" MIDDLE;
    vxg_image *field = stretch("1,0,0,1", 0.1, -1.5);
    assert_values_close(RUN(formatted(call, ""), field), 1e-14, 1.1 * -0.5);
    assert_values_close(RUN(formatted(call, "use_image_spacing=0"), field), 1e-14, 1.2 * -3.5);
    assert_values_close(RUN(formatted(call, "derivative_weights=2,0"), field), 1e-14, 1.4);
    field = stretch("0.6,0.8,0.8,-0.6", 0.1, -1.5);
    assert_values_close(RUN(formatted(call, ""), field), 1e-14, 1.1 * -0.5);
    field = stretch("-1,0,0,1", 0.1, -1.5);
    assert_values_close(RUN(formatted(call, ""), field), 1e-14, 1.1 * -0.5);
    assert_values_close(RUN(formatted(call, "match_itk=1"), field), 1e-14, 0.9 * -0.5);
}
END_TEST

/* The inverse of x -> (1 + a) x displaces by -a / (1 + a) x. */
START_TEST(the_fixed_point_undoes_a_stretch)
{
    vxg_filter *last = BUILD("invert_displacement_field maximum_number_of_iterations=99 "
                             "max_error_tolerance_threshold=1e-9 mean_error_tolerance_threshold=0 "
                             "enforce_boundary_condition=0",
                             stretch("0.6,0.8,0.8,-0.6", 0.25, 0.25));
    assert_close(updated_output(last), stretch("0.6,0.8,0.8,-0.6", -0.2, -0.2), 1e-8);
    ck_assert_double_le(updated_measurement(last, "max_error_norm"), 1e-9);
    ck_assert_double_lt(updated_measurement(last, "elapsed_iterations"), 99);
}
END_TEST

START_TEST(the_fixed_point_stays_at_a_start_that_fits)
{
    vxg_image *inverse = stretch("1,0,0,1", -0.2, -0.2);
    vxg_filter *last = BUILD("invert_displacement_field in1=@in1 enforce_boundary_condition=0",
                             stretch("1,0,0,1", 0.25, 0.25), inverse);
    assert_close(updated_output(last), inverse, 1e-14);
    ck_assert_double_eq(updated_measurement(last, "elapsed_iterations"), 1);
}
END_TEST

START_TEST(the_search_undoes_a_stretch)
{
    assert_values_close(RUN("iterative_inverse_displacement_field number_of_iterations=30" MIDDLE,
                            stretch("1,0,0,1", 0.25, 0.25)),
                        1e-3, -0.4, -0.2);
}
END_TEST

/* A thin-plate spline holds an affine map exactly. */
START_TEST(the_spline_undoes_a_stretch)
{
    vxg_image *field = stretch("0.6,0.8,0.8,-0.6", 0.25, -0.5);
    assert_close(RUN("inverse_displacement_field subsampling_factor=1", field),
                 stretch("0.6,0.8,0.8,-0.6", -0.2, 1), 1e-11);
    assert_close(
        RUN("inverse_displacement_field subsampling_factor=2 size=11,9 output_spacing=2,3", field),
        stretch("0.6,0.8,0.8,-0.6", -0.2, 1), 1e-11);
    assert_fails(TRY_RUN("inverse_displacement_field subsampling_factor=5", field),
                 VXG_ERROR_ARGUMENT, "leaves under 2 landmarks along axis 1");
    assert_fails(
        TRY_RUN("inverse_displacement_field subsampling_factor=3", stretch("1,0,0,1", 0, -1)),
        VXG_ERROR_ARGUMENT, "in0 has no inverse");
}
END_TEST

START_TEST(a_transform_becomes_a_field)
{
    assert_values(RUN("make_transform affine dimension=2 parameters=2,0,1,1,0,5 name=t , "
                      "transform_to_displacement_field transform=@t size=2,1 output_origin=3,0"),
                  3, 8, 4, 9);
    vxg_image *field = stretch("0.6,0.8,0.8,-0.6", 0.1, -1.5);
    assert_close(RUN("displacement_field_transform name=t , "
                     "@in0 ! transform_to_displacement_field transform=@t",
                     field),
                 field, 1e-13);
}
END_TEST

START_TEST(refuses_what_is_no_field)
{
    assert_fails(TRY_RUN("displacement_field_jacobian_determinant", IMAGE(VXG_F32, "1x1", 0)),
                 VXG_ERROR_MISMATCH, "in0 must have a component for each of its 2 axes, and has 1");
    assert_fails(TRY_RUN("invert_displacement_field", IMAGE(VXG_F64, "1x1:2", 0, NAN)),
                 VXG_ERROR_ARGUMENT, "an input holds a NaN");
    assert_fails(TRY_RUN("cast f32 , make_transform euler name=t , @in0 ! "
                         "transform_to_displacement_field transform=@t",
                         IMAGE(VXG_U8, "1x1", 0)),
                 VXG_ERROR_MISMATCH, "transform has the dimension 3 and in0 has 2");
}
END_TEST

TESTS(fields)
{
    ADD_FOR_DEVICES(the_jacobian_is_the_change_of_area);
    ADD_FOR_DEVICES(the_fixed_point_undoes_a_stretch);
    ADD_ON("cpu cuda", the_fixed_point_stays_at_a_start_that_fits, 1);
    ADD_ON("cpu cuda", the_search_undoes_a_stretch, 1);
    ADD_ON("cpu cuda", the_spline_undoes_a_stretch, 1);
    ADD_FOR_DEVICES(a_transform_becomes_a_field);
    ADD_ON("cpu", refuses_what_is_no_field, 1);
}
