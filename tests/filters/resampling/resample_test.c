#include "support/oblique.h"

#include <math.h>
#include <string.h>

static const char *const interpolators[] = {"nearest_neighbor", "linear", "bspline"};

/* Takes over the transform. */
static vxg_filter *resampler(const char *words, vxg_image *in, vxg_object *transform)
{
    vxg_filter *filter = BUILD(formatted("resample %s", words), in);
    assert_ok(vxg_set_object(filter, "transform", transform));
    vxg_object_unref(transform);
    return filter;
}

START_TEST(interpolates_up_to_half_a_voxel_outside)
{
    vxg_image *in = IMAGE(VXG_F32, "3", 10, 20, 40);
    const char *text = "resample size=9 output_spacing=0.5 output_origin=-1 default_pixel_value=-3";
    assert_values(RUN(text, in), -3, 10, 10, 15, 20, 30, 40, -3, -3);
    assert_values(RUN(formatted("%s interpolator=nearest_neighbor", text), in), -3, 10, 10, 20, 20,
                  40, 40, -3, -3);
    assert_values(RUN(formatted("%s use_nearest_neighbor_extrapolator=1", text), in), 10, 10, 10,
                  15, 20, 30, 40, 40, 40);
}

START_TEST(saturates_and_rounds)
{
    vxg_image *in = IMAGE(VXG_I16, "3", -7, 0, 301);
    const char *text = "resample size=6 output_spacing=0.5 output_pixel_type=i8";
    assert_values(RUN(text, in), -7, -4, 0, 127, 127, 0);
    assert_values(
        RUN(formatted("%s interpolator=nearest_neighbor use_nearest_neighbor_extrapolator=1", text),
            in),
        -7, 0, 0, 127, 127, 127);
}

START_TEST(keeps_64_bit_labels_exact)
{
    vxg_image *in = image_of_samples(shape_info(VXG_I64, "1"), &(int64_t){INT64_MAX - 2});
    assert_samples(RUN("resample size=2 interpolator=nearest_neighbor "
                       "default_pixel_value=-9007199254740993",
                       in),
                   int64_t, INT64_MAX - 2, -9007199254740993);
    assert_samples(
        RUN_ON("cpu", "resample interpolator=nearest_neighbor output_pixel_type=u64", in), uint64_t,
        INT64_MAX - 2);
}

START_TEST(copies_onto_the_same_grid)
{
    vxg_image *in = random_image(oblique_info(VXG_F32, "37x19x18:2"), 1);
    float *samples = vxg_image_edit(in, VXG_F32);
    samples[100] = NAN;
    samples[200] = INFINITY;
    assert_same(RUN("resample", in), in);
}

/* Halfway between voxels, the spline through an impulse is (10 - 3 sqrt(3)) / 8. */
START_TEST(passes_a_spline_through_the_samples)
{
    double impulse[81] = {[40] = 1};
    vxg_image *line = image_of_values(shape_info(VXG_F64, "81"), 81, impulse);
    assert_values_close(
        RUN("resample interpolator=bspline size=3 output_origin=40 output_spacing=0.5", line),
        1e-15, 1, (10 - 3 * sqrt(3)) / 8, 0);
    vxg_image *in = random_image(oblique_info(VXG_F32, "300x2x5:2"), 1);
    assert_close(RUN("resample interpolator=bspline", in), in, 2e-3);
    in = random_image(oblique_info(VXG_F64, "1x9"), 1);
    assert_close(RUN("resample interpolator=bspline", in), in, 1e-11);
}

START_TEST(maps_output_points_to_input_points)
{
    vxg_image *in = IMAGE(VXG_F32, "3x3", 1, 2, 3, 4, 5, 6, 7, 8, 9);
    const double centre[] = {1, 1}, quarter = M_PI / 2;
    assert_values(updated_output(resampler("", in, vxg_transform_translation(2, (double[]){1, 0}))),
                  2, 3, 0, 5, 6, 0, 8, 9, 0);
    assert_values(updated_output(resampler("", in, vxg_transform_euler(2, &quarter, NULL, centre))),
                  3, 6, 9, 2, 5, 8, 1, 4, 7);
    vxg_object *zoom = vxg_transform_similarity(2, 0.5, NULL, NULL, centre);
    assert_values(updated_output(resampler("", in, zoom)), 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7);
    vxg_object *shear = vxg_transform_affine(2, (double[]){1, 1, 0, 1}, NULL, NULL);
    assert_values(updated_output(resampler("", in, shear)), 1, 2, 3, 5, 6, 0, 9, 0, 0);
}

START_TEST(takes_the_grid_of_a_reference)
{
    vxg_image *in = random_image(oblique_info(VXG_F32, "9x8"), 1);
    vxg_image *part = RUN("crop 2,1", in), *reference = RUN("cast u8", part);
    assert_same(RUN("resample in1=@in1", in, reference), part);
    assert_info(RUN("resample in1=@in1 size=3,4", in, reference), size, 3, 4);
}

START_TEST(gives_the_same_bits_in_pieces)
{
    vxg_image *in = random_image(oblique_info(VXG_F32, "90x70x40"), 1);
    const char *words = formatted("interpolator=%s size=40,30,20 output_spacing=2.3,4.9,6.1 "
                                  "use_nearest_neighbor_extrapolator=%d",
                                  interpolators[_i], _i == 2);
    vxg_object *turn =
        vxg_transform_euler(3, (double[]){0.2, -0.3, 0.4}, NULL, (double[]){0, 90, 90});
    vxg_image *whole = updated_output(resampler(words, in, vxg_object_ref(turn)));
    uint64_t state = 1;
    for (int piece = 0; piece < 12; piece++) {
        int64_t index[3], size[3] = {5, 3, 2};
        for (int axis = 0; axis < 3; axis++)
            index[axis] = (int64_t)(random_next(&state) % (uint64_t)(36 - 9 * axis));
        vxg_filter *filter = resampler(words, in, vxg_object_ref(turn));
        assert_ok(vxg_update_region(filter, index, size));
        assert_close(vxg_output(filter, 0), region_of(whole, index, size), 0);
    }
    vxg_object_unref(turn);
}

/* A device reads the coefficients by columns, from a box in shared memory, or tap by tap. */
static const struct {
    const char *size, *matrix;
} SPLINE_MAPS[] = {
    {"37x35x50", "0.9,0.3,0,-0.3,0.9,0,0,0.1,0.7"},
    {"37x35x50", "0.5,0,0,0,1.1,0,0,0,5.3"},
    {"37x35x50", "0.9,-0.3,0.1,0.3,0.9,-0.3,0.1,0.3,0.9"},
    {"150x35x33", "0.1,0,-1.7,-1.2,0.4,0,0,-0.9,0.2"},
    {"37x35x50", "3,1,0.1,-1,3,0,0,0,3"},
    {"2x1x3", "0.1,0,0.01,0,0.04,0.01,0.02,0,-0.1"},
};

START_TEST(a_spline_is_the_same_however_it_is_read)
{
    vxg_info info = shape_info(VXG_F32, SPLINE_MAPS[_i].size);
    for (int axis = 0; axis < 3; axis++)
        info.origin[axis] = (double)(1 - info.size[axis]) / 2;
    vxg_image *in = random_image_between(info, 1, 0, 1);
    const char *text = formatted(
        "abs name=in , make_transform affine name=map parameters=%s,0,0,0 , @in ! resample "
        "interpolator=bspline transform=@map size=35,33,41 output_origin=-17,-16,-20",
        SPLINE_MAPS[_i].matrix);
    assert_close(RUN(text, in), RUN_ON("cpu", text, in), 2e-6);
    assert_region_agrees(BUILD(text, in), ((int64_t[]){13, 5, 18}), ((int64_t[]){19, 18, 7}));
    in = RUN_ON("cpu", "multiply 1000 ! cast i16", in);
    assert_same(RUN(text, in), RUN_ON("cpu", text, in));
}

/* Whole marches lie between voxels, others leave the input, and others miss it. */
START_TEST(interpolates_a_ramp_exactly)
{
    const char *ramp = "expression formula='index[0] + 64 * index[1] + 4096 * index[2]'";
    vxg_image *in = RUN_ON("cpu", formatted("constant size=40,20,37 ! %s", ramp));
    vxg_image *got = RUN("resample size=64,20,50 output_origin=0.25,0.5,0.75", in);
    for (int i = 0; i < 64 * 20 * 50; i++) {
        double x = i % 64 + 0.25, y = i / 64 % 20 + 0.5, z = floor(i / 1280.0) + 0.75;
        double wanted = x < 39.5 && y < 19.5 && z < 36.5 ? fmin(x, 39) + 64 * y + 4096 * z : 0;
        if (sample_at(got, i) != wanted)
            ck_abort_msg("sample %d is %g, not %g", i, sample_at(got, i), wanted);
    }
}

/* The input has 10^16 voxels, so it cannot be computed whole. */
START_TEST(asks_only_for_what_it_reads)
{
    vxg_image *in = IMAGE(VXG_F32, "2x1", 10, 20);
    assert_values(RUN("wrap_pad pad_upper_bound=1e9,1e7 ! resample size=3,1 output_spacing=0.25 "
                      "output_origin=999999000,9999000",
                      in),
                  10, 12.5, 15);
}

START_TEST(displaces_by_a_field)
{
    vxg_image *in = IMAGE(VXG_F32, "5x1", 10, 20, 30, 40, 50);
    vxg_image *field = IMAGE(VXG_F64, "5x1:2", 0.5, 0, -1, 0, 0, 1, NAN, 0, -1e300, 0);
    assert_values(RUN("warp in1=@in1 edge_padding_value=9", in, field), 15, 10, 9, 9, 9);

    /* Beyond a smaller field, warp repeats its edge and a transform takes 0. */
    vxg_info coarse = VXG_INFO(.type = VXG_F64, .dimension = 2, .components = 2, .size = {2, 1},
                               .spacing = {2, 1});
    field = image_of_values(coarse, VALUES(0, 0, -1, 0));
    assert_values(RUN("warp in1=@in1", in, field), 10, 15, 20, 30, 40);
    vxg_object *displaced = vxg_transform_displacement_field(field);
    vxg_object *shift = vxg_transform_translation(2, (double[]){1, 0});
    assert_values(updated_output(resampler("", in, vxg_transform_compose(shift, displaced))), 20,
                  25, 30, 50, 0);
    assert_values(updated_output(resampler("", in, vxg_transform_compose(displaced, shift))), 15,
                  20, 40, 50, 0);
    assert_values(updated_output(resampler("", in, displaced)), 10, 15, 20, 40, 50);
    vxg_object_unref(shift);
}

/* A B-spline, a turn and a field, all on grids of their own. */
static vxg_object *new_chain(void)
{
    vxg_info knots = oblique_info(VXG_F64, "6x6x6:3"), grid = oblique_info(VXG_F32, "9x8x7:3");
    for (int axis = 0; axis < 3; axis++) {
        knots.spacing[axis] = 40;
        knots.origin[axis] -= 45;
        grid.spacing[axis] = 11;
    }
    vxg_object *parts[] = {
        vxg_transform_bspline(random_image_between(knots, 2, -9, 9)),
        vxg_transform_euler(3, (double[]){0.1, -0.1, 0.2}, NULL, (double[]){0, 90, 90}),
        vxg_transform_displacement_field(random_image_between(grid, 3, -4, 4))};
    vxg_object *chain = vxg_transform_chain(COUNT(parts), parts);
    for (int i = 0; i < COUNT(parts); i++)
        vxg_object_unref(parts[i]);
    return chain;
}

/* Linear interpolation of an image of its own points gives the mapped points. */
START_TEST(follows_any_chain)
{
    vxg_info info = shape_info(VXG_F64, "2x2x2:3");
    double corners[24], wanted[3];
    for (int i = 0; i < 24; i++) {
        info.origin[i % 3] = -500;
        info.spacing[i % 3] = 1000;
        corners[i] = (i / 3 >> i % 3 & 1) * 1000 - 500;
    }
    vxg_object *chain = new_chain();
    vxg_image *got =
        updated_output(resampler("size=7,6,5 output_origin=-20,10,20 output_spacing=17",
                                 image_of_samples(info, corners), vxg_object_ref(chain)));
    for (int voxel = 0; voxel < 7 * 6 * 5; voxel++) {
        int index[3] = {voxel % 7, voxel / 7 % 6, voxel / 42};
        double point[3] = {17 * index[0] - 20, 17 * index[1] + 10, 17 * index[2] + 20};
        assert_ok(vxg_transform_points(chain, 1, point, wanted));
        for (int axis = 0; axis < 3; axis++)
            ck_assert_double_eq_tol(sample_at(got, 3 * voxel + axis), wanted[axis], 1e-6);
    }
    vxg_object_unref(chain);
}

/* The input alone is larger than the limit. */
START_TEST(streams_through_a_chain)
{
    vxg_image *in = random_image_between(oblique_info(VXG_F32, "64x48x400"), 1, 0, 100);
    const char *words =
        _i ? "interpolator=bspline size=64,48,40 use_nearest_neighbor_extrapolator=1"
           : "size=64,48,40";
    vxg_image *whole = updated_output(resampler(words, in, new_chain()));
    whole = image_of_samples(*vxg_image_info(whole), vxg_image_read(whole, VXG_F32));
    vxg_context *context = vxg_context_new(test_device());
    bool is_cpu = strcmp(test_device(), "cpu") == 0;
    vxg_context_set(context, VXG_OPTION_THREADS, 2);
    vxg_context_set(context, is_cpu ? VXG_OPTION_MEMORY : VXG_OPTION_DEVICE_MEMORY, 4 << 20);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_set_name(vxg_add_image(pipeline, in), "in");
    vxg_parse(pipeline, formatted("@in ! abs ! resample name=last %s", words));
    vxg_object *chain = new_chain();
    vxg_set_object(vxg_find(pipeline, "last"), "transform", chain);
    vxg_object_unref(chain);
    assert_same(updated_output(vxg_find(pipeline, "last")), whole);
    ck_assert_ptr_nonnull(strstr(vxg_explain(pipeline), "pieces"));
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
}

START_TEST(a_new_transform_alone_needs_no_new_coefficients)
{
    vxg_image *in = random_image(oblique_info(VXG_F32, "12x11x10"), 1);
    vxg_object *transforms[] = {vxg_transform_translation(3, (double[]){0, 0, 7}),
                                vxg_transform_translation(3, (double[]){0, 0, -9}), new_chain(),
                                NULL, vxg_transform_euler(3, (double[]){0, 0, 0.1}, NULL, NULL)};
    transforms[3] = vxg_object_ref(vxg_transform_part(transforms[2], 2));
    vxg_filter *filter = BUILD("resample interpolator=bspline", in);
    for (int i = 0; i < COUNT(transforms); i++) {
        assert_ok(vxg_set_object(filter, "transform", transforms[i]));
        assert_same(updated_output(filter),
                    updated_output(resampler("interpolator=bspline", in, transforms[i])));
        ck_assert_int_eq(vxg_pipeline_count(pipeline_of(filter), VXG_FILTERS_RUN), i ? 1 : 3);
    }
}

/* The input has 10^16 voxels, so only those near the output can be filtered. */
START_TEST(a_small_window_moves_over_a_vast_image)
{
    vxg_filter *filter = BUILD(formatted("wrap_pad pad_upper_bound=1e9,1e7 ! resample size=%s "
                                         "interpolator=bspline",
                                         _i ? "1,1" : "2,3"),
                               IMAGE(VXG_F32, "2x1", 10, 20));
    for (int step = 0; step < 3; step++) {
        vxg_object *shift = vxg_transform_translation(2, (double[]){1001 * step + 100, 100});
        assert_ok(vxg_set_object(filter, "transform", shift));
        vxg_object_unref(shift);
        ck_assert_double_eq_tol(sample_at(updated_output(filter), 0), step % 2 ? 20 : 10, 1e-4);
    }
}

START_TEST(follows_a_transform_that_a_filter_gives)
{
    vxg_filter *last =
        BUILD("multiply 2 ! displacement_field_transform name=field , "
              "make_transform translation dimension=2 parameters=-1,0 name=shift , "
              "invert_transform transform=@shift name=back , "
              "compose_transforms outer=@back.transform inner=@field name=both , "
              "@in1 ! resample transform=@both",
              IMAGE(VXG_F32, "2x1:2", 0.25, 0, 0.5, 0), IMAGE(VXG_F32, "4x1", 10, 20, 30, 40));
    assert_ok(vxg_update(last));
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(last), VXG_DOWNLOADS), 0);
    assert_values(vxg_output(last, 0), 25, 40, 40, 0);
}

START_TEST(warps_as_a_translation_does)
{
    vxg_image *in = random_image(oblique_info(VXG_F64, "9x8x7"), 1);
    const double shift[] = {0.7, -1.9, 2.3};
    vxg_image *field = image_of_values(oblique_info(VXG_F64, "1x1x1:3"), 3, shift);
    vxg_image *moved = updated_output(resampler("", in, vxg_transform_translation(3, shift)));
    assert_close(RUN("warp in1=@in1", in, field), moved, 1e-9);
    assert_region_agrees(BUILD("warp in1=@in1", in, field), ((int64_t[]){1, 2, 3}),
                         ((int64_t[]){4, 3, 2}));
}

START_TEST(refuses_what_does_not_fit)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "3x2"), 1);
    vxg_image *volume = random_image(shape_info(VXG_F32, "3x2x2:3"), 1);
    assert_fails(vxg_update(resampler("", in, vxg_transform_translation(3, (double[]){1, 2, 3}))),
                 VXG_ERROR_MISMATCH, "transform has the dimension 3");
    assert_fails(TRY_RUN("resample in1=@in1", in, volume), VXG_ERROR_MISMATCH, "in1 has 3");
    assert_fails(TRY_RUN("resample size=0", in), VXG_ERROR_ARGUMENT, "size=0");
    assert_fails(TRY_RUN("resample size=1e9", in), VXG_ERROR_ARGUMENT, "too large");
    assert_fails(TRY_RUN("wrap_pad 2e9,0 ! resample", in), VXG_ERROR_UNSUPPORTED, "limit is 2^30");
    assert_fails(TRY_RUN("warp in1=@in0", in), VXG_ERROR_MISMATCH, "a component for each of its 2");
    assert_fails(TRY_RUN("warp in1=@in1", in, volume), VXG_ERROR_MISMATCH, "dimension");
}

START_TEST(a_flat_image_stays_flat_up_to_its_borders)
{
    vxg_image *in =
        RUN_ON("cpu", "constant 100 size=7,6,5 spacing=1.5,1.5,4 output_pixel_type=i16");
    static const char *const spacings[] = {"1", "0.7", "3", "1.13,9,50"};
    for (int i = 0; i < COUNT(spacings); i++) {
        vxg_image *got = RUN(
            formatted("resample output_spacing=%s interpolator=%s", spacings[i], interpolators[_i]),
            in);
        assert_same(got, random_image_between(*vxg_image_info(got), 1, 100, 100));
    }
}
END_TEST

START_TEST(an_unset_size_covers_the_extent)
{
    vxg_image *in = RUN("change_information 2,3 output_origin=10,20", IMAGE(VXG_F32, "2x1", 1, 5));
    vxg_image *got = RUN("resample output_spacing=1,3", in);
    assert_values(got, 1, 2, 4, 5);
    assert_info(got, origin, 9.5, 20);
    got = RUN("resample output_spacing=1,3 output_origin=10,20", in);
    assert_values(got, 1, 3, 5, 0);
    got = RUN("resample output_spacing=3,1 output_direction=0,-1,1,0", in);
    assert_values(got, 5, 4, 2, 1);
    assert_info(got, origin, 12.5, 20);
    assert_values(RUN("warp in1=@in1 output_spacing=1,3", in, IMAGE(VXG_F32, "1x1:2", 0, 0)), 1, 2,
                  4, 5);
    assert_values(RUN("resample output_spacing=1,3 in1=@in1", in, RUN("region_of_interest 1", in)),
                  1, 2);
    assert_fails(TRY_RUN("resample output_spacing=1e-300", in), VXG_ERROR_UNSUPPORTED, "2^30");
    assert_fails(TRY_RUN("cast u8 ! resample default_pixel_value=-1000", in), VXG_ERROR_ARGUMENT,
                 "outside the range of u8");
}
END_TEST

TESTS(resample)
{
    ADD_FOR_DEVICES(interpolates_up_to_half_a_voxel_outside);
    ADD_FOR_DEVICES(saturates_and_rounds);
    ADD_FOR_DEVICES(keeps_64_bit_labels_exact);
    ADD_FOR_DEVICES(copies_onto_the_same_grid);
    ADD_FOR_DEVICES(passes_a_spline_through_the_samples);
    ADD_FOR_DEVICES(maps_output_points_to_input_points);
    ADD_FOR_DEVICES(takes_the_grid_of_a_reference);
    ADD_ON("cpu sim cuda", gives_the_same_bits_in_pieces, COUNT(interpolators));
    ADD_ON("sim cuda", a_spline_is_the_same_however_it_is_read, COUNT(SPLINE_MAPS));
    ADD_FOR_DEVICES(interpolates_a_ramp_exactly);
    ADD_FOR_DEVICES(asks_only_for_what_it_reads);
    ADD_FOR_DEVICES(displaces_by_a_field);
    ADD_FOR_DEVICES(follows_any_chain);
    ADD_ON("cpu sim cuda", streams_through_a_chain, 2);
    ADD_FOR_DEVICES(a_new_transform_alone_needs_no_new_coefficients);
    ADD_LOOP(a_small_window_moves_over_a_vast_image, 2);
    ADD_FOR_DEVICES(follows_a_transform_that_a_filter_gives);
    ADD_FOR_DEVICES(warps_as_a_translation_does);
    ADD(refuses_what_does_not_fit);
    ADD_ON("cpu sim cuda", a_flat_image_stays_flat_up_to_its_borders, COUNT(interpolators));
    ADD(an_unset_size_covers_the_extent);
}
