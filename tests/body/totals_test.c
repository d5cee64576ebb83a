/* Bodies that add to totals and to bins. */
#include "body/bodies.h"

VXG_BODY(gather, (vxg_sum sum, vxg_minimum lowest, vxg_maximum highest, vxg_sums x), {
    SUM(sum, IN(0));
    MINIMUM(lowest, IN(0));
    MAXIMUM(highest, IN(0));
    for (int axis = 0; axis < 2; axis++)
        SUM(x + axis, (double)INDEX(axis));
});
REGISTER(toy_totals, .inputs = 1, MEASUREMENTS("lowest", "highest", "sum", "x", "y"),
         .traversal = VXG_TRAVERSAL(&gather, .sums = 2), .tolerance = 1e-12)

static const char *const shapes[] = {"1", "70001", "516x67", "33x5x41", "8x4x3x5"};

START_TEST(counts_each_voxel_once)
{
    vxg_image *image = small_numbers(_i % 2 ? VXG_I32 : VXG_F32, shapes[_i], 1);
    const vxg_info *info = vxg_image_info(image);
    vxg_filter *totals = BUILD("shift_scale shift=3 ! toy_totals", image),
               *statistics = BUILD("shift_scale shift=3 ! statistics", image);
    ck_assert_double_eq(updated_measurement(totals, "sum"), updated_measurement(statistics, "sum"));
    ck_assert_double_eq(updated_measurement(totals, "lowest"),
                        updated_measurement(statistics, "minimum"));
    ck_assert_double_eq(updated_measurement(totals, "highest"),
                        updated_measurement(statistics, "maximum"));
    ck_assert_double_eq(updated_measurement(totals, "x"),
                        (double)(vxg_info_samples(info) * (info->size[0] - 1)) / 2);
    ck_assert_double_eq(updated_measurement(totals, "y"),
                        (double)(vxg_info_samples(info) * (info->size[1] - 1)) / 2);
}
END_TEST

REGISTER(toy_list, .inputs = 1, .outputs = 1,
         .traversal = VXG_TRAVERSAL(&gather, .sums = 2, .bins = 5, .output_type = VXG_F64))

START_TEST(an_output_can_list_the_totals)
{
    assert_values(RUN("toy_list ! shift_scale scale=2", IMAGE(VXG_F32, "4", 1, -2, 5, 3)), -4, 10,
                  14, 12, 0);
}
END_TEST

START_TEST(extremes_skip_nan)
{
    vxg_filter *totals = BUILD("toy_totals", IMAGE(VXG_F32, "4", NAN, -2, 5, NAN));
    ck_assert_double_eq(updated_measurement(totals, "lowest"), -2);
    ck_assert_double_eq(updated_measurement(totals, "highest"), 5);
    ck_assert(isnan(updated_measurement(totals, "sum")));
}
END_TEST

VXG_BODY(spread, (vxg_sum sum, vxg_moments count, vxg_maximum highest), {
    SUM(sum, IN(0));
    MAXIMUM(highest, IN(0));
    if (IN(0) > 0)
        MOMENTS(count, IN(0));
});
REGISTER(toy_moments, .inputs = 1, MEASUREMENTS("count", "mean", "squares", "highest", "sum"),
         .traversal = VXG_TRAVERSAL(&spread), .tolerance = 1e-12)

START_TEST(moments_lose_nothing_to_a_large_mean)
{
    vxg_filter *moments =
        BUILD("toy_moments", IMAGE(VXG_F64, "5", 0, 1e15 + 2, -1, 1e15 - 1, 1e15 + 5));
    ck_assert_double_eq(updated_measurement(moments, "count"), 3);
    ck_assert_double_eq(updated_measurement(moments, "mean"), 1e15 + 2);
    ck_assert_double_eq(updated_measurement(moments, "squares"), 18);
    ck_assert_double_eq(updated_measurement(moments, "highest"), 1e15 + 5);

    moments = BUILD("toy_moments",
                    RUN_ON("cpu", "constant size=601,400 output_pixel_type=f64 ! "
                                  "expression 'index[1] < 100 ? 0 : 1e12 + index[1] % 2'"));
    ck_assert_double_eq(updated_measurement(moments, "count"), 601 * 300);
    ck_assert_double_eq_tol(updated_measurement(moments, "squares"), 601 * 300 * 0.25, 1e-8);
}
END_TEST

VXG_BODY(difference, (real offset, vxg_sum squares, vxg_sum voxels), {
    const real change = IN(0, STEP(DIMENSION - 1)) - IN(0) + offset;
    OUT(0, change);
    SUM(squares, change * change);
    SUM(voxels, 1);
});
VXG_FINISH(root_of_mean, (double squares, double voxels, double unit, double *rms),
           { *rms = sqrt(squares / voxels) / unit; });
REGISTER(toy_change, .inputs = 1, .outputs = 1, .output_type = VXG_F32, MEASUREMENTS("rms"),
         PARAMETERS({"offset", VXG_REAL, .initial = "0"}, {"unit", VXG_REAL, .initial = "1"}),
         .traversal = VXG_TRAVERSAL(&difference, &root_of_mean, .radius = {1, 1, 1, 1}),
         .tolerance = 1e-12)

START_TEST(a_finish_makes_the_measurements)
{
    vxg_filter *change = BUILD("toy_change unit=0.5", IMAGE(VXG_U8, "4", 1, 7, 7, 15));
    assert_values(updated_output(change), 6, 0, 8, 0);
    ck_assert_double_eq(updated_measurement(change, "rms"), 10);
}
END_TEST

START_TEST(a_measurement_reaches_a_body_without_the_host)
{
    vxg_image *frame = IMAGE(VXG_F32, "2", 0, 0);
    vxg_filter *last =
        BUILD("toy_totals name=t , @in0 ! toy_change offset=@t.highest ! abs", frame);
    for (int i = 1; i < 5; i++) {
        ((float *)vxg_image_edit(frame, VXG_F32))[1] = (float)i;
        assert_ok(vxg_update(last));
        ck_assert_int_eq(counted(last, VXG_DOWNLOADS), 0);
        assert_values(vxg_output(last, 0), 2 * i, i);
    }
}
END_TEST

/* A linear splat, as in a joint histogram. */
VXG_BODY(splat, (real width), {
    const real place = IN(0) / width, low = floor(place);
    ADD_TO_BIN((int64_t)low, 1 - (place - low));
    ADD_TO_BIN((int64_t)low + 1, place - low);
});

static vxg_status take_bins(vxg_job *job)
{
    vxg_job_output_info(job, 0)->size[0] = vxg_job_integer(job, "bins");
    return VXG_OK;
}
REGISTER(toy_splat, .inputs = 1, .outputs = 1, .output_type = VXG_F64,
         PARAMETERS({"width", VXG_REAL, .initial = "4"},
                    {"bins", VXG_INTEGER, .initial = "20", .range = "[1, 100000]"}),
         .generate_output_information = take_bins, .traversal = VXG_TRAVERSAL(&splat, .bins = 1),
         .example = "bins=20\nbins=5000 width=0.03")

START_TEST(adds_to_bins_and_skips_those_that_it_lacks)
{
    assert_values(RUN("toy_splat bins=3", IMAGE(VXG_I16, "5", 1, 4, 10, -3, 500)), 1, 1.25, 0.5);
}
END_TEST

START_TEST(no_weight_is_lost)
{
    vxg_image *image = random_image_between(shape_info(VXG_F32, "130x70x9"), 4, 0, 100);
    const char *text = _i ? "toy_splat bins=5000 width=0.03" : "toy_splat bins=4 width=50";
    assert_same(RUN(text, image), RUN_ON("cpu", text, image));
    ck_assert_double_eq_tol(
        updated_measurement(BUILD(formatted("%s ! statistics", text), image), "sum"), 130 * 70 * 9,
        1e-2);
}
END_TEST

START_TEST(pieces_give_the_same_bits)
{
    static const char *const texts[] = {
        "toy_change name=c ! shift_scale scale=@c.rms",
        "name=a ! toy_splat bins=300 ! toy_totals name=t , @a ! shift_scale scale=@t.highest"};
    vxg_image *source = random_image(shape_info(VXG_F32, "131x129x48"), 1);
    const char *in = test_path("in.mha"), *out = test_path("out.mha");
    assert_ok(vxg_file_write(in, vxg_image_info(source), vxg_image_read(source, VXG_F32), 0));
    set_limit(2 << 20);
    vxg_filter *write =
        BUILD(formatted("read %s ! abs %s%s ! write %s", in, _i ? "" : "! ", texts[_i], out));
    assert_ok(vxg_update(write));
    ck_assert(explains(write, " pieces of "));
    assert_close(image_in(out),
                 whole_result(formatted("abs %s%s", _i ? "" : "! ", texts[_i]), source), 0);
}
END_TEST

START_TEST(totals_are_streamed_slice_by_slice)
{
    vxg_image *image = random_image(shape_info(VXG_F32, "700x301x6"), 1);
    const char *text =
        "abs ! toy_moments name=m , constant size=1 constant=@m.squares output_pixel_type=f64";
    const char *path = test_path("in.mha");
    assert_ok(vxg_file_write(path, vxg_image_info(image), vxg_image_read(image, VXG_F32), 0));
    set_limit(3 << 20);
    assert_same(RUN(formatted("read %s ! %s", path, text)), whole_result(text, image));
}
END_TEST

START_TEST(passes_the_battery)
{
    assert_conforms(((const char *[]){"toy_totals", "toy_change", "toy_splat"})[_i]);
}
END_TEST

TESTS(totals)
{
    ADD_ON("cpu sim cuda", counts_each_voxel_once, COUNT(shapes));
    ADD_FOR_DEVICES(an_output_can_list_the_totals);
    ADD_FOR_DEVICES(extremes_skip_nan);
    ADD_FOR_DEVICES(moments_lose_nothing_to_a_large_mean);
    ADD_FOR_DEVICES(a_finish_makes_the_measurements);
    ADD_FOR_DEVICES(a_measurement_reaches_a_body_without_the_host);
    ADD_FOR_DEVICES(adds_to_bins_and_skips_those_that_it_lacks);
    ADD_ON("cpu sim cuda", no_weight_is_lost, 2);
    ADD_ON("cpu sim cuda", pieces_give_the_same_bits, 2);
    ADD_FOR_DEVICES(totals_are_streamed_slice_by_slice);
    ADD_ON("cpu sim cuda", passes_the_battery, 3);
}
