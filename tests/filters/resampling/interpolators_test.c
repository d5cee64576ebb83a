#include "support/oblique.h"

#include <math.h>

#define PI 3.14159265358979323846

/* What an impulse gives half a voxel away. */
START_TEST(windows_have_their_shapes)
{
    const double sinc = 2 / PI, angle = PI / 10;
    const struct {
        const char *name;
        double value;
    } cases[] = {
        {"bspline1", 0.5},
        {"bspline_resampler_order2", 0.5},
        {"bspline_resampler", 23.0 / 48},
        {"bspline_resampler_order4", 11.0 / 24},
        {"bspline_resampler_order5", 841.0 / 1920},
        {"gaussian", erf(1.25 / sqrt(2)) / 2 / erf(5 / sqrt(2))},
        {"hamming_windowed_sinc", sinc * (0.54 + 0.46 * cos(angle))},
        {"cosine_windowed_sinc", sinc * cos(angle / 2)},
        {"welch_windowed_sinc", sinc * 0.99},
        {"lanczos_windowed_sinc", sinc * sin(angle) / angle},
        {"blackman_windowed_sinc", sinc * (0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle))}};
    vxg_image *impulse = IMAGE(VXG_F64, "11", 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0);
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_values_close(
            RUN(formatted("resample size=2 output_origin=4.5 interpolator=%s", cases[i].name),
                impulse),
            1e-14, cases[i].value, cases[i].value);
}
END_TEST

START_TEST(splines_go_through_the_voxels)
{
    vxg_image *in = random_image(oblique_info(VXG_F64, "7x2x40"), 1);
    assert_close(RUN(formatted("resample interpolator=bspline%d", _i + 1), in), in, 1e-6);
    assert_close(RUN(formatted("bspline_decomposition %d ! resample "
                               "interpolator=bspline_resampler_order%d",
                               _i + 1, _i + 1),
                     in),
                 in, 1e-6);
}
END_TEST

START_TEST(lists_the_poles)
{
    assert_values_close(
        updated_column(BUILD("bspline_decomposition 5", IMAGE(VXG_U8, "1", 0)), "spline_poles"),
        1e-12, -0.430575347099973, -0.043096288203264);
}
END_TEST

/* At (0.4, 0.4), the nearest voxel weighs 0.36, and the two sevens 0.48. */
START_TEST(labels_vote)
{
    vxg_image *in = IMAGE(VXG_I16, "2x2", 1, 7, 7, -3);
    const char *call = "resample size=1 output_origin=%s interpolator=label_%s";
    assert_values(RUN(formatted(call, "0.4", "linear"), in), 7);
    assert_values(RUN(formatted(call, "0.1", "linear"), in), 1);
    assert_values(RUN(formatted(call, "1,0.5", "linear"), in), -3);
    assert_values(RUN_ON("cpu", formatted(call, "0.1", "gaussian"), in), 7);
    vxg_image *wide =
        image_of_samples(shape_info(VXG_I64, "2"), (int64_t[]){INT64_MAX - 2, INT64_MAX - 1});
    assert_samples(RUN_ON("cpu", formatted(call, "0.7", "linear"), wide), int64_t, INT64_MAX - 1);
    assert_fails(TRY_RUN(formatted(call, "0", "linear"), IMAGE(VXG_U8, "1:2", 0, 0)),
                 VXG_ERROR_ARGUMENT, "takes scalar images");
}
END_TEST

START_TEST(antialiasing_removes_what_the_grid_cannot_hold)
{
    vxg_image *stripes = RUN("constant size=45,2 ! expression 'index[0] % 2 * 100 + index[1]' "
                             "output_pixel_type=u8");
    const char *call = "resample output_spacing=5,1 size=2 output_origin=20,0 antialias=%d";
    assert_values(RUN(formatted(call, 0), stripes), 0, 100, 1, 101);
    assert_values(RUN(formatted(call, 1), stripes), 50, 50, 51, 51);
}
END_TEST

START_TEST(a_series_is_resampled_volume_by_volume)
{
    static const char *const calls[] = {
        "resample output_spacing=0.7", "resample output_spacing=2 antialias=1 interpolator=bspline",
        "resample transform=@bend interpolator=gaussian use_nearest_neighbor_extrapolator=1",
        "warp in1=@in1 interpolator=label_linear", "dicom_orient SRA"};
    const char *call = calls[_i], *bend = "@in1 ! bspline_transform name=bend , @in0 !";
    const char *volume = "extract size=9,8,7,0 index=0,0,0,2";
    vxg_image *series = random_image(shape_info(VXG_F32, "9x8x7x3"), 1);
    vxg_image *field = random_image_between(shape_info(VXG_F32, "9x8x7:3"), 2, -1, 1);
    vxg_image *wanted = RUN(formatted("%s %s ! %s", bend, volume, call), series, field);
    const int64_t *size = vxg_image_info(wanted)->size;
    vxg_filter *whole = BUILD(formatted("%s %s", bend, call), series, field);
    ck_assert_int_eq(vxg_image_info(updated_output(whole))->size[3], 3);
    assert_same(RUN_ON("cpu",
                       formatted("extract size=%d,%d,%d,0 index=0,0,0,2", (int)size[0],
                                 (int)size[1], (int)size[2]),
                       updated_output(whole)),
                wanted);
    assert_fails(TRY_RUN("resample output_spacing=1,1,1,2", series), VXG_ERROR_ARGUMENT,
                 "output_spacing must end with 1, since the time axis stays");
}
END_TEST

START_TEST(expands_about_the_same_corner)
{
    vxg_image *finer = RUN("expand expand_factors=2", IMAGE(VXG_F32, "2", 0, 8));
    assert_values(finer, 0, 2, 6, 8);
    ck_assert_double_eq(vxg_image_info(finer)->origin[0], -0.25);
    ck_assert_double_eq(vxg_image_info(finer)->spacing[0], 0.5);
}
END_TEST

START_TEST(moves_the_grid_as_resample_moves_the_image)
{
    vxg_image *in = random_image(oblique_info(VXG_F64, "9x8"), 1);
    const char *make =
        "cast f64 , make_transform affine dimension=2 parameters=1,0.2,0,0.8,1,0 name=t";
    assert_close(
        RUN(formatted("%s , @in0 ! transform_geometry transform=@t ! resample in1=@in0", make), in),
        RUN(formatted("%s , @in0 ! resample transform=@t", make), in), 1e-9);
}
END_TEST

/* The field doubles x, which the chain then shifts by 1. */
START_TEST(points_go_forth_and_back)
{
    const char *call = "displacement_field_transform name=f , make_transform translation "
                       "dimension=2 parameters=1,0 name=t , compose_transforms outer=@t inner=@f "
                       "name=both , transform_points transform=@both points=%s";
    vxg_image *field = RUN("constant size=9,3 ! expression '[index[0], 0]'");
    assert_values(updated_column(BUILD(formatted(call, "2.5,1,4,2"), field), "x"), 6, 9);
    assert_values_close(updated_column(BUILD(formatted(call, "6,1,9,2 inverse=1"), field), "x"),
                        1e-9, 2.5, 4);
    assert_fails(TRY_RUN(formatted(call, "1,2,3"), field), VXG_ERROR_ARGUMENT,
                 "points has 3 values, and needs 2 for each point");
}
END_TEST

TESTS(interpolators)
{
    ADD_ON("cpu cuda", windows_have_their_shapes, 1);
    ADD_ON("cpu cuda", splines_go_through_the_voxels, 5);
    ADD_ON("cpu", lists_the_poles, 1);
    ADD_FOR_DEVICES(labels_vote);
    ADD_ON("cpu cuda", antialiasing_removes_what_the_grid_cannot_hold, 1);
    ADD_ON("cpu cuda", a_series_is_resampled_volume_by_volume, 5);
    ADD_ON("sim", a_series_is_resampled_volume_by_volume, 1);
    ADD_ON("cpu cuda", expands_about_the_same_corner, 1);
    ADD_ON("cpu", moves_the_grid_as_resample_moves_the_image, 1);
    ADD_ON("cpu", points_go_forth_and_back, 1);
}
