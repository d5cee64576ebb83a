/* Filtered back-projection and its steps. */
#include "support/images.h"

#include <math.h>

static vxg_info centred(const char *shape, double spacing)
{
    vxg_info info = shape_info(VXG_F32, shape);
    for (int axis = 0; axis < info.dimension; axis++) {
        info.spacing[axis] = axis < 2 ? spacing : 1;
        info.origin[axis] = -0.5 * (double)(info.size[axis] - 1) * info.spacing[axis];
    }
    return info;
}

static vxg_image *ones(const char *shape, double spacing)
{
    return random_image_between(centred(shape, spacing), 0, 1, 1);
}

START_TEST(fdk_is_the_chain_of_its_steps)
{
    const char *orbit = "geometry=orbit:views=53,arc=230,proj_iso_x=9",
               *grid = "size=9,35,7 spacing=1.5";
    const char *ramp = "hann_cut_frequency=0.7 hann_cut_frequency_y=0.8 truncation_correction=0.2";
    vxg_image *stack = random_image_between(centred("20x13x53", 2), 1, 0, 1);
    assert_close(
        RUN(formatted("fdk %s %s %s", orbit, grid, ramp), stack),
        RUN_ON("cpu",
               formatted("displaced_detector %s ! parker_short_scan %s ! fdk_weight_projection %s "
                         "! fft_ramp %s ! back_projection method=fdk %s %s",
                         orbit, orbit, orbit, ramp, orbit, grid),
               stack),
        2e-6);
}
END_TEST

START_TEST(the_ramp_has_the_band_limited_kernel)
{
    vxg_info info = centred("7x1", 0.5);
    const double odd = -1 / (M_PI * M_PI * 0.5);
    assert_values_close(RUN("fft_ramp", image_of_values(info, VALUES(0, 0, 0, 1, 0, 0, 0))), 1e-6,
                        odd / 9, 0, odd, 0.5, odd, 0, odd / 9);
}
END_TEST

START_TEST(windows_lower_the_peak_in_order)
{
    static const char *const windows[] = {"ram_lak_cut_frequency", "shepp_logan_cut_frequency",
                                          "cosine_cut_frequency", "hamming_frequency",
                                          "hann_cut_frequency"};
    /* The integrals of 2 f w(f) over the band, as a share of the plain ramp's. */
    const double shares[] = {1, 8 / (M_PI * M_PI), 4 / M_PI - 8 / (M_PI * M_PI),
                             0.54 - 1.84 / (M_PI * M_PI), 0.5 - 2 / (M_PI * M_PI)};
    vxg_info info = centred("500x1", 1);
    vxg_image *impulse = owned_image(vxg_image_new(&info));
    ((float *)vxg_image_edit(impulse, VXG_F32))[250] = 4;
    for (int i = 0; i < COUNT(windows); i++)
        ck_assert_double_eq_tol(
            sample_at(RUN(formatted("fft_ramp %s=1", windows[i]), impulse), 250), shares[i], 3e-3);
}
END_TEST

static void assert_finite(vxg_image *image)
{
    for (int64_t i = 0; i < vxg_info_samples(vxg_image_info(image)); i++)
        ck_assert(isfinite(sample_at(image, i)));
}

START_TEST(odd_scans_give_finite_results)
{
    static const int view_counts[] = {1, 2, 23}, widths[] = {1, 2, 13};
    for (int i = 0; i < 9; i++) {
        int views = view_counts[i / 3];
        vxg_image *stack = random_image(centred(formatted("%dx3x%d", widths[i % 3], views), 1), 2);
        assert_finite(RUN(formatted("fdk geometry=orbit:views=%d size=5", views), stack));
    }
    vxg_image *stack = random_image(centred("17x2x3", 1), 3);
    for (int extent = 0; extent <= 17; extent++)
        assert_finite(RUN(
            formatted("fft_ramp truncation_correction=%g", fmin((extent + 0.5) / 17, 1)), stack));
}
END_TEST

START_TEST(scans_that_cannot_be_reconstructed_are_refused_before_any_work)
{
    vxg_image *stack = ones("8x4x30", 1);
    vxg_filter *fdk = BUILD("shift_scale ! fdk geometry=orbit:views=30,arc=170 size=4", stack);
    assert_fails(vxg_update(fdk), VXG_ERROR_ARGUMENT, "too short");
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(fdk), VXG_FILTERS_RUN), 0);
    assert_ok(vxg_set_text(fdk, "geometry", "orbit:views=30"));
    assert_ok(vxg_update(fdk));

    assert_fails(TRY_RUN("fdk geometry=orbit:views=30,arc=90,sdd=0 size=4", stack),
                 VXG_ERROR_ARGUMENT, "too short");
    assert_fails(TRY_RUN("fdk geometry=orbit:views=31 size=4", stack), VXG_ERROR_MISMATCH,
                 "30 views");
    assert_fails(TRY_RUN("fdk geometry=orbit:views=30,proj_iso_x=50 size=4", stack),
                 VXG_ERROR_MISMATCH, "axis of rotation");
    assert_fails(TRY_RUN("fdk geometry=orbit:views=30,rad_cyl=1536 size=4", stack),
                 VXG_ERROR_UNSUPPORTED, "cylindrical");
    assert_fails(
        TRY_RUN("change_information output_origin=0 ! fdk geometry=orbit:views=30 size=4", stack),
        VXG_ERROR_MISMATCH, "origin");
    assert_fails(TRY_RUN("fdk geometry=orbit:views=30,proj_iso_x=50,sdd=0 size=4", stack),
                 VXG_ERROR_MISMATCH, "axis of rotation");
    assert_fails(TRY_RUN("fdk geometry=orbit:views=30,in_angle=90 size=4", stack),
                 VXG_ERROR_UNSUPPORTED, "90 degrees from the orbit");
    assert_fails(TRY_RUN("sart geometry=orbit:views=30,sid=50,sdd=50 size=4", stack),
                 VXG_ERROR_ARGUMENT, "not before the detector");
    assert_fails(TRY_RUN("fdk geometry=orbit:views=30", stack), VXG_ERROR_ARGUMENT, "size");
}
END_TEST

/* A stack whose pixels hold their own u tells each voxel where it falls. */
START_TEST(a_voxel_samples_where_its_ray_meets_the_detector)
{
    vxg_info info = centred("200x40x1", 1);
    vxg_image *stack = owned_image(vxg_image_new(&info));
    float *pixels = vxg_image_edit(stack, VXG_F32);
    for (int i = 0; i < 200 * 40; i++)
        pixels[i] = (float)(info.origin[0] + i % 200);
    const char *text =
        "back_projection geometry=orbit:views=1,sid=100,sdd=150%s size=1 origin=30,2,25";
    assert_values_close(RUN(formatted(text, ""), stack), 1e-4, 60);
    assert_values_close(RUN(formatted(text, " method=fdk"), stack), 1e-4, 60 / 0.75 / 0.75);
    assert_values_close(RUN(formatted(text, ",rad_cyl=150"), stack), 1e-4, 150 * atan(0.4));
    assert_values(
        RUN("back_projection geometry=orbit:views=1,sid=100,sdd=150 size=1 origin=1,0,120", stack),
        0);
}
END_TEST

/* Fine and coarse voxels, upright and tilted views, and a volume that reaches past the source. */
START_TEST(devices_back_project_as_the_cpu_does)
{
    static const char *const cases[] = {"views=5 spacing=0.9", "views=5 spacing=4",
                                        "views=5,out_angle=9,in_angle=20", "views=5,sid=12,sdd=30",
                                        "views=5,rad_cyl=1536"};
    vxg_image *stack = random_image_between(centred(_i ? "61x47x5" : "60x47x5", 0.7), 4, 0, 1);
    const char *text = formatted("back_projection geometry=orbit:%s size=37,41,19", cases[_i]);
    assert_close(RUN(text, stack), RUN_ON("cpu", text, stack), 2e-4);
}
END_TEST

START_TEST(back_projection_adds_to_its_second_input)
{
    vxg_image *stack = ones("30x30x50", 1), *volume = ones("3x3x3", 1);
    vxg_image *sum = RUN("back_projection geometry=orbit:views=50 in1=@in1", stack, volume);
    assert_close(sum, RUN("shift_scale shift=50", volume), 1e-4);
    ck_assert(sample_at(volume, 0) == 1);
}
END_TEST

static int64_t memory_beyond_the_stack(int views)
{
    vxg_image *stack = ones(formatted("16x8x%d", views), 1);
    vxg_filter *fdk = BUILD(formatted("fdk geometry=orbit:views=%d size=8", views), stack);
    assert_ok(vxg_update(fdk));
    int64_t bytes = (int64_t)vxg_info_bytes(vxg_image_info(stack));
    int64_t peak = vxg_pipeline_count(pipeline_of(fdk), VXG_PEAK_DEVICE_BYTES);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(fdk), VXG_UPLOADED_BYTES), bytes);

    assert_ok(vxg_modified(fdk));
    assert_ok(vxg_update(fdk));
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(fdk), VXG_UPLOADS), 0);
    ck_assert_int_eq(vxg_pipeline_count(pipeline_of(fdk), VXG_DEVICE_ALLOCATIONS), 0);
    free_test_images();
    return peak - bytes;
}

START_TEST(the_memory_of_fdk_does_not_grow_with_the_views)
{
    int64_t few = memory_beyond_the_stack(100);
    ck_assert_int_eq(memory_beyond_the_stack(401), few);
}
END_TEST

TESTS(fdk)
{
    ADD_FOR_DEVICES(fdk_is_the_chain_of_its_steps);
    ADD_FOR_DEVICES(the_ramp_has_the_band_limited_kernel);
    ADD(windows_lower_the_peak_in_order);
    ADD_FOR_DEVICES(odd_scans_give_finite_results);
    ADD(scans_that_cannot_be_reconstructed_are_refused_before_any_work);
    ADD_FOR_DEVICES(a_voxel_samples_where_its_ray_meets_the_detector);
    ADD_ON("sim cuda", devices_back_project_as_the_cpu_does, 5);
    ADD_FOR_DEVICES(back_projection_adds_to_its_second_input);
    ADD_ON("sim cuda", the_memory_of_fdk_does_not_grow_with_the_views, 1);
}
